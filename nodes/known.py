"""Answers that code already knows, for which the model is not called.

Above all that something is absent: a model that is shown other lines will make an answer out of them.
"""

import math
from typing import NamedTuple

from ..core.report import Status
from ..core.text import fence_for
from .case import Case
from .checks.premises import correction
from .checks.support import lines_of
from .question import Question
from .showing import POINTED, shown_excerpts

# An absent plain word may be a synonym. It counts when it is this share of the question's telling words,
SHARE_AT_ONCE = 0.5
# or this share once the model has failed to answer from the closest lines.
SHARE_AFTER_FAILING = 0.3
SEARCHED = "I searched the text and the names of its files, except ignored and secret ones."


class Known(NamedTuple):
    text: str
    status: Status


def known_answer(case: Case) -> Known | None:
    if case.state["topic"] == "tool_output":
        return _tool_output(case)
    if (
        case.findings
        and all(found["kind"] == "command" for found in case.findings)
        and not case.evidence_by_call
    ):
        return Known("", "grounded")  # A command that was not run leaves nothing to explain.
    if not case.is_about_project or case.findings or case.given or len(case.parts) > 1:
        return None
    if case.missing_files:
        return None if _is_mentioned(case) else absence(case, share=0)
    reads = [done["result"] for done in case.calls if done["call"]["tool"] == "read_file"]
    if reads and not (case.is_model_led or any(result["ok"] for result in reads)):
        return Known("\n".join(result["output"] for result in reads), "unconfirmed")
    question = case.question
    if question.wants_change or question.is_pasted or not case.absent_subjects or _can_be_corrected(case):
        return None
    # With a name that is there, or a file that was read, the model has something to go on.
    has_lead = question.names or len(case.searches) < len(case.calls) or case.is_model_led
    return absence(
        case, share=SHARE_AT_ONCE if question.asks and not (has_lead or question.wants_proposal) else math.inf
    )


def absence(case: Case, *, share: float) -> Known | None:
    """What the question hangs on and the project lacks: a file, a name, or this share of its words."""
    if case.missing_files:
        return Known("\n".join(case.missing_files.values()), "not_found")
    question, absent = case.question, case.absent_subjects
    weight = sum(_weight(word, question) for word in absent)
    names = [name for name in question.names if name in absent]
    if not (names or (absent and weight >= share * len(question.telling_words))):
        return None
    return Known(f"I found no {listed(names or absent)} in this project. {SEARCHED}", "not_found")


def listed(words: list[str]) -> str:
    return " or ".join(f"`{word}`" for word in words)


def _weight(word: str, question: Question) -> float:
    """A proper name has no synonyms, and a verb has many."""
    return 2 if word in question.proper_names else 0.5 if word.endswith("ed") else 1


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
    status = "grounded" if all(result["ok"] for result in results) else "unconfirmed"
    return Known(fenced(output), status if results else "unconfirmed")


def fenced(output: str) -> str:
    """A code block that no backticks inside it can end."""
    fence = fence_for(output, 3)
    return f"{fence}text\n{output}\n{fence}" if output else ""
