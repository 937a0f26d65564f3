"""Answers that code already knows, for which the model is not called.

Above all that something is absent: a model that is shown other lines will make an answer out of them.
"""

from typing import NamedTuple

from ..core.report import Status
from .case import Case
from .checks.premises import correction
from .checks.support import lines_of
from .showing import POINTED, shown_excerpts

# A question hangs on its absent words when they are this share of its telling ones.
HANGS_ON_SHARE = 0.5


class Known(NamedTuple):
    text: str
    status: Status


def known_answer(case: Case) -> Known | None:
    if case.state["topic"] == "tool_output":
        return _tool_output(case)
    if not case.is_about_project or case.findings or case.given or len(case.parts) > 1:
        return None
    if case.missing_files and not _is_mentioned(case):
        return absence(case)
    reads = [done["result"] for done in case.calls if done["call"]["tool"] == "read_file"]
    is_model_led = any(step["open_ended"] for step in case.state["steps"])
    if reads and not (case.missing_files or is_model_led or any(result["ok"] for result in reads)):
        return Known("\n".join(result["output"] for result in reads), "unconfirmed")
    return absence(case) if _subject_is_absent(case) else None


def absence(case: Case) -> Known | None:
    """What the question speaks of that is not there, if anything."""
    if case.missing_files:
        return Known("\n".join(case.missing_files.values()), "not_found")
    if not case.absent_subjects:
        return None
    listed = " or ".join(f"`{word}`" for word in case.absent_subjects)
    return Known(
        f"I found no {listed} in this project. I searched the text and names of its files.", "not_found"
    )


def _subject_is_absent(case: Case) -> bool:
    """An absent name settles it. An absent plain word may be a synonym, unless the question hangs on it."""
    question, absent = case.question, case.absent_subjects
    if question.wants_code or question.is_pasted or not absent or _can_be_corrected(case):
        return False
    if any(name in absent for name in question.names):
        return True
    if question.names or len(case.searches) < len(case.calls):
        return False
    weight = sum(2 if word in question.proper_names else 1 for word in absent)
    return weight >= HANGS_ON_SHARE * len(question.telling_words)


def _can_be_corrected(case: Case) -> bool:
    """Saying what is there instead is the better answer to a mistaken question."""
    return case.question.presumes and bool(correction(case.question, lines_of(shown_excerpts(case, POINTED))))


def _is_mentioned(case: Case) -> bool:
    """A file that is not there may still be one that the code writes or expects."""
    names = [path.rpartition("/")[2] for path in case.missing_files if "/" not in path]
    return any(
        name in evidence["text"] for group in case.evidence_by_call for evidence in group for name in names
    )


def _tool_output(case: Case) -> Known:
    results = [done["result"] for done in case.calls]
    output = "\n\n".join(result["output"] for result in results)
    fence = "`" * max(3, output.count("`") + 1 if "```" in output else 0)
    status = "grounded" if all(result["ok"] for result in results) else "unconfirmed"
    return Known(f"{fence}text\n{output}\n{fence}" if output else "", status if results else "unconfirmed")
