"""A finished turn as the user reads it: the answer, its sources and its status."""

from ..core.report import Status, TurnReport
from ..core.text import clip
from .output import print_markdown, print_note, print_text, stdout

# The style and the meaning of each status that comes with an answer.
STATUSES: dict[Status, tuple[str, str]] = {
    "grounded": ("green", "the stated facts trace to evidence"),
    "general": ("blue", "from the conversation or general knowledge, not the project"),
    "not_found": ("yellow", "looked, and it is not there"),
    "unconfirmed": ("yellow", "no draft passed the review"),
    "unchecked": ("yellow", "the review was off"),
}


def print_answer(report: TurnReport) -> None:
    """A turn that has no answer says why on stderr."""
    if report["status"] == "cancelled":
        print_note(report["answer"], "yellow")
        return
    if report["status"] == "failed":
        print_note(f"Error: {report['answer']}", "red")
        return
    styled = stdout().is_terminal
    if styled:
        print_text("")
    print_markdown(report["answer"])
    print_text("")
    if report["sources"]:
        print_text("Sources:", "dim")
    for source in report["sources"]:
        place = f"  {source['path']}:{source['line']}"
        room = (stdout().width if styled else 160) - len(place) - 2
        quote = clip(" ".join(source["text"].split()), room) if room > 10 else ""
        print_text(f"{place}  {quote}".rstrip(), "dim")
    style, meaning = STATUSES[report["status"]]
    print_text(f"Status: {report['status']} ({meaning})", style)
