"""A finished turn as the user reads it: the answer, its sources and its status."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich.style import Style
from rich.text import Text

from ..core.evidence import Finding, Source
from ..core.findings import describe_findings
from ..core.marks import DOUBT_BEGINS, DOUBT_ENDS, SOURCE_BEGINS, SOURCE_ENDS, marked_prose, sources_to_list
from ..core.report import Status, TurnReport
from ..core.text import clip, printable
from .edit_view import PROOF_STYLES, describe_proof, print_diff, was_shown
from .output import print_markdown, print_note, print_styled, print_text, stdout
from .progress import describe_call

# The style and the meaning of each status that comes with an answer.
STATUSES: dict[Status, tuple[str, str]] = {
    "grounded": ("green", "the stated facts trace to evidence"),
    "general": ("blue", "from the conversation or general knowledge, not the project"),
    "not_found": ("yellow", "looked, and it is not there"),
    "unconfirmed": ("yellow", "not confirmed: check it against the sources"),
    "unchecked": ("yellow", "the review was off"),
}
EDIT_NODES = frozenset({"reproduce", "locate"})
DOUBTED = " (doubted)"
PIPE_WIDTH = 160
MIN_QUOTE_CHARS = 10


def print_answer(report: TurnReport, root: Path, printed: Sequence[Finding] = ()) -> None:
    """`printed` are the findings that were shown while the turn ran."""
    print_stopped_calls(report)
    if (edit := report["edit"]) and report["status"] in STATUSES:
        if was_shown(edit):
            # All but what became of it is on the screen.
            print_markdown(report["answer"].rpartition("\n\n")[2])
            return
        print_diff(edit["diff"])
        print_text("")
    findings = describe_findings([found for found in report["findings"] if found not in printed])
    has_answer = report["status"] in STATUSES
    prose = with_markers(marked_prose(report), styled=stdout().is_terminal) if has_answer else ""
    if text := "\n\n".join(filter(None, [findings, prose])):
        if stdout().is_terminal or printed:
            print_text("")
        print_markdown(text)
    listed = sources_to_list(report)
    if has_answer or (text and listed):
        print_text("")
    if listed:
        print_text("Sources:" if has_answer else "Found so far:", "dim")
    is_numbered = any(claim["sources"] for claim in report["claims"])
    for number in listed:
        _print_source(f"[{number + 1}] " if is_numbered else "", report["sources"][number], root)
    if edit and has_answer:
        print_text(describe_proof(edit["proof"]), PROOF_STYLES[edit["proof"]])
    elif has_answer and EDIT_NODES.intersection(report["nodes"]):
        print_text(f"Status: {report['status']} (no edit was made)", STATUSES[report["status"]][0])
    elif has_answer:
        style, meaning = STATUSES[report["status"]]
        print_text(f"Status: {report['status']} ({meaning})", style)
    else:
        print_stop(report)


def print_stop(report: TurnReport) -> None:
    """A turn that has no answer says why on stderr."""
    if report["status"] == "failed":
        print_note(f"Error: {report['answer']}", "red")
    else:
        print_note(report["answer"], "yellow")


def print_stopped_calls(report: TurnReport) -> None:
    for call in report["tool_calls"]:
        if call.get("unfinished") == "stopped":
            print_note(f"  ■ Started, then stopped: {describe_call(call)}", "yellow")


def with_markers(prose: str, *, styled: bool = False) -> str:
    """Where there are styles, the marks around a doubted claim stay for `markdown_lines`."""
    begin, end = (DOUBT_BEGINS, DOUBT_ENDS) if styled else ("", "")
    spelled = {SOURCE_BEGINS: "[", SOURCE_ENDS: "]", DOUBT_BEGINS: begin, DOUBT_ENDS: DOUBTED + end}
    return prose.translate(str.maketrans(spelled))


def _print_source(number: str, source: Source, root: Path) -> None:
    """One line stands beside its place, and several stand below it with their numbers."""
    path = printable(source["path"]).replace("\n", " ")
    heading = Text.assemble(f"  {number}", (f"{path}:{source['line']}", _link(root / source["path"])))
    lines = _highlighted(textwrap.dedent(printable(source["text"]).expandtabs(4)).rstrip(), path)
    if len(lines) == 1:
        rows = [_beside(heading, lines[0])]
    else:
        numbered = enumerate(lines, source["line"])
        rows = [heading, *(_beside(Text.assemble((f"{at:>10}", "dim")), line) for at, line in numbered)]
    for row in rows:
        print_styled(row)


def _beside(start: Text, code: Text) -> Text:
    room = (stdout().width if stdout().is_terminal else PIPE_WIDTH) - start.cell_len - 2
    if room <= MIN_QUOTE_CHARS or not code:
        return start
    code.truncate(room, overflow="ellipsis")
    return Text.assemble(start, "  ", code)


def _highlighted(code: str, path: str) -> list[Text]:
    code = "\n".join(clip(line, 1000) for line in code.split("\n"))
    if not stdout().is_terminal:
        return list(Text(code).split())
    from rich.syntax import Syntax

    return list(Syntax(code, Syntax.guess_lexer(path), theme="ansi_dark").highlight(code).split())


def _link(file: Path) -> Style:
    """Terminals without OSC 8 ignore it, except Linux's own console."""
    return Style(color="cyan", link=None if os.environ.get("TERM") == "linux" else file.as_uri())
