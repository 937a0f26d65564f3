"""Options that several commands share. Only click is imported, so that `--help` is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

workspace_option = click.option(
    "-C",
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The project's folder. Default: the current one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask for confirmation.")
continue_option = click.option(
    "-c", "--continue", "latest", is_flag=True, help="Continue this project's last session."
)


class Flag(NamedTuple):
    takes: str | list[str] | None
    """A name for the value, the values to choose from, or None for an on and off switch."""
    help: str
    default: object = None
    """Shown in the help. `core.settings` applies it."""


# The API key has no flag, because every user of a machine can read a command line.
FLAGS = {
    "model": Flag(
        "NAME", "An Ollama tag, hf:OWNER/REPO[:QUANT] or starter. Default: the best one installed."
    ),
    "base_url": Flag("URL", "The model server. Default: Ollama on this machine."),
    "session": Flag("ID", "The session to use. A name that does not exist yet starts one."),
    "commands": Flag(
        ["ask", "never", "sandbox", "always"], "Whether commands run. With no terminal, ask means no.", "ask"
    ),
    "edits": Flag(
        ["ask", "never", "always"], "Whether edits are applied. With no terminal, ask means no.", "ask"
    ),
    "review": Flag(["auto", "model", "checks", "off"], "How drafts are reviewed.", "auto"),
    "think": Flag(
        ["auto", "on", "off"], "When a model that can think does. auto: to retry a doubted draft.", "auto"
    ),
    "rules": Flag(None, "With --no-rules, the model plans and selects every call itself."),
    "max_reviews": Flag("N", "Reviews in one turn.", 7),
    "max_attempts": Flag("N", "The model's attempts at one fix.", 6),
    "swap_seconds": Flag("SECONDS", "Time for trying one-word fixes by code. 0 turns that off.", 15),
    "max_tool_calls": Flag("N", "Calls that the model may choose for each plan step.", 3),
    "max_turn_calls": Flag("N", "Calls in one turn.", 12),
    "max_seconds": Flag("SECONDS", "Time allowed for one turn, or 0 for no limit.", 180),
    "temperature": Flag("NUMBER", "For drafts. Decisions use 0.", 0),
    "seed": Flag("N", "Makes runs repeatable."),
    "context_tokens": Flag("N", "The budget for evidence in one prompt.", "by model and machine"),
    "window": Flag("N", "The model's window, in tokens.", "by model and machine"),
    "max_file_chars": Flag("N", "For one read. Longer files are read by line range.", 8000),
    "timeout": Flag("SECONDS", "Silence allowed once a reply has begun.", 30),
    "command_timeout": Flag("SECONDS", "Time allowed for one command.", 120),
    "database": Flag("URL", "A PostgreSQL URL or a SQLite file. Default: SQLite in the data folder."),
}


def setting_options(*names: str) -> Callable[[Command], Command]:
    """Flags for the named settings, or for all. They arrive as keywords for `load_settings`."""

    def decorate(command: Command) -> Command:
        for name in reversed(names or list(FLAGS)):
            if name in FLAGS:
                command = _setting_option(name, FLAGS[name])(command)
        return command

    return decorate


def _setting_option(name: str, flag: Flag) -> Callable[[Command], Command]:
    dashed = name.replace("_", "-")
    text = flag.help if flag.default is None else f"{flag.help} Default: {flag.default}."
    if flag.takes is None:
        return click.option(f"--{dashed}/--no-{dashed}", default=None, help=text)
    if isinstance(flag.takes, list):
        return click.option(f"--{dashed}", type=click.Choice(flag.takes), help=text)
    return click.option(f"--{dashed}", metavar=flag.takes, help=text)
