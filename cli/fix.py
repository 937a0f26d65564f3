"""`handrail fix`: one turn that tries to make a check pass."""

from pathlib import Path
from typing import Any

import click

from .ask import EXIT_CODES, run_turn
from .options import continue_option, json_option, setting_options, workspace_option


@click.command()
@click.argument("text", nargs=-1)
@click.option("--check", metavar="COMMAND", default="", help="What must pass. Default: the project's tests.")
@workspace_option
@continue_option
@json_option
@setting_options()
def fix(
    text: tuple[str, ...], check: str, workspace: Path | None, latest: bool, as_json: bool, **flags: Any
) -> None:
    """Make a failing check pass.

    Each attempt is checked in a throw-away view of the project, and no file changes until you apply it.
    TEXT is a hint, and piped input is the failure. Exits with 0 if the check passes, and with 1 if not.
    """
    from .piped import is_piped, read_standard_input, return_to_terminal

    piped = read_standard_input() if is_piped() else ""
    if piped:
        return_to_terminal()
    words = " ".join(word for word in text if word != "-")
    report = run_turn(
        lambda agent: agent.fix(words, check=check, piped=piped), workspace, latest, as_json, flags
    )
    edit, calls = report["edit"], report["tool_calls"]
    passes = edit["proof"] in ("proved", "passes") if edit else report["status"] == "grounded" and bool(calls)
    raise click.exceptions.Exit(EXIT_CODES.get(report["status"], 0 if passes else 1))
