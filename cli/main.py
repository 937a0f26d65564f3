"""The `handrail` command. Subcommands load on demand, and no failure ends in a traceback."""

import io
import logging
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ..core.errors import Cancelled, HandrailError, UsageError
from ..core.text import printable

COMMANDS = (
    *("chat", "ask", "fix", "edits", "web"),
    *("sessions", "replay", "fork", "graph"),
    *("tools", "skills", "mcp"),
    *("models", "doctor", "completion"),
)
FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130


def describe_error(error: Exception) -> str:
    """What to tell the user. With `HANDRAIL_DEBUG` set, an unforeseen error is raised again instead."""
    if isinstance(error, HandrailError):
        return str(error)
    if os.environ.get("HANDRAIL_DEBUG"):
        raise error
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{place}."
    return (
        f"Unexpected {type(error).__name__}: {error}\n"
        "This is a fault in Handrail. Set HANDRAIL_DEBUG=1 to see where it happened."
    )


class Handrail(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f".{cmd_name}", __package__), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no subcommand, the options are the chat's."""
        own = {name for option in self.get_params(ctx) for name in option.opts}
        for_chat = args[0].startswith("-") and args[0] not in own if args else not ctx.resilient_parsing
        return super().parse_args(ctx, ["chat", *args] if for_chat else args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], COMMANDS, n=1)
            advice = f"Did you mean {close[0]}?" if close else 'To ask a question, use: handrail ask "…"'
            ctx.fail(f"No such command {args[0]!r}. {advice}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, Cancelled, click.Abort):
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except click.ClickException as error:
            error.message = printable(error.message)  # pyright: ignore[reportAttributeAccessIssue]
            raise
        except (click.exceptions.Exit, BrokenPipeError):
            # click ends these quietly.
            raise
        except Exception as error:
            click.echo(f"Error: {printable(describe_error(error))}", err=True)
            ctx.exit(BAD_USAGE if isinstance(error, UsageError) else FAILED)


@click.group(cls=Handrail, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="handrail", message="handrail %(version)s")
def handrail() -> None:
    """Explain and mend a code project with a small local model.

    With no command, the chat starts. Options follow the command.

    \b
      handrail
      handrail ask "Which port does the cache use?"
      npm test 2>&1 | handrail ask "Why does this fail?"
      handrail fix
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if os.environ.get("HANDRAIL_DEBUG"):
        logging.basicConfig()
        logging.getLogger("handrail").setLevel(logging.DEBUG)
    else:
        # With no handler, what a library logs goes to stderr, tracebacks included.
        logging.getLogger().addHandler(logging.NullHandler())
    # Being ended by `kill` or a closed terminal cleans up as Ctrl-C does, so that no command is left running.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end)
    handrail(prog_name="handrail")


def _end(number: int, _frame: object) -> None:
    sys.exit(128 + number)
