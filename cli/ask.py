"""`handrail ask`: one turn."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import continue_option, json_option, setting_options, workspace_option

if TYPE_CHECKING:
    from ..core.report import TurnReport
    from ..graph.agent import Agent

EXIT_CODES = {"failed": 1, "cancelled": 130}


@click.command()
@click.argument("text", nargs=-1)
@workspace_option
@continue_option
@json_option
@setting_options()
def ask(text: tuple[str, ...], workspace: Path | None, latest: bool, as_json: bool, **flags: Any) -> None:
    """Answer one question.

    With - as TEXT, the question is read from standard input. Beside a question, piped input is evidence.
    The answer goes to stdout and progress to stderr.
    """
    from ..graph.slash import run_message
    from .piped import is_piped, read_standard_input

    question, piped = " ".join(text), ""
    if question == "-":
        question = read_standard_input()
    elif is_piped():
        question, piped = (question, read_standard_input()) if text else (read_standard_input(), "")
    if not question.strip():
        raise click.UsageError('There is no question. Give one, as in: handrail ask "What does this do?"')
    report = run_turn(
        lambda agent: run_message(agent, question, piped=piped), workspace, latest, as_json, flags
    )
    raise click.exceptions.Exit(EXIT_CODES.get(report["status"], 0))


def run_turn(
    turn: "Callable[[Agent], TurnReport]",
    workspace: Path | None,
    latest: bool,
    as_json: bool,
    flags: dict[str, Any],
) -> "TurnReport":
    """With its progress on stderr, and its answer printed."""
    from .answer import print_answer, print_stop
    from .output import print_json
    from .progress import Display
    from .starting import open_agent

    display = Display(prints_findings=not as_json)
    with display.showing(), open_agent(workspace, display.emit, latest, flags) as agent:
        report = turn(agent)
    if not as_json:
        print_answer(report, agent.workspace.root, display.findings)
    else:
        print_json(report)
        if report["status"] in EXIT_CODES:
            print_stop(report)
    return report
