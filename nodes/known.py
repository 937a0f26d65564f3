"""Answers that code already knows, for which the model is not called.

Above all that something is absent: a model that is shown other lines will make an answer out of them.
"""

import math
from typing import NamedTuple

from ..core.evidence import Source
from ..core.report import Status
from ..core.text import fence_for
from .case import Case
from .showing import is_mistaken

# An absent plain word may be a synonym. It counts when the thing is this likely to be absent,
ABSENT_AT_ONCE = 0.5
# or this likely once the model has failed to answer from the closest lines.
ABSENT_AFTER_FAILING = 0.25
# From this chance on, a line is offered in the place of what was presumed.
STANDS_INSTEAD = 0.2
SEARCHED = "I searched the text and the names of its files, except ignored and secret ones."


class Known(NamedTuple):
    text: str
    status: Status
    sources: tuple[Source, ...] = ()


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
        return None if _is_mentioned(case) else absence(case, least_chance=0)
    reads = [done["result"] for done in case.calls if done["call"]["tool"] == "read_file"]
    if reads and not (case.is_model_led or any(result["ok"] for result in reads)):
        return Known("\n".join(result["output"] for result in reads), "unconfirmed")
    question = case.question
    if question.wants_change or question.is_pasted or not case.absent_subjects or is_mistaken(case):
        return None
    # With a name that is there, or a file that was read, the model has something to go on.
    has_lead = case.parts[0].names or len(case.searches) < len(case.calls) or case.is_model_led
    return absence(case, least_chance=math.inf if has_lead else ABSENT_AT_ONCE)


def absence(case: Case, *, least_chance: float) -> Known | None:
    """What the question hangs on and the project lacks: a file, a name, or plain words."""
    if case.missing_files:
        return Known("\n".join(case.missing_files.values()), "not_found")
    absent = case.absent_subjects
    names = [name for name in case.question.names if name in absent]
    if not (names or (absent and (_is_presumed_name(case) or case.topic.chance_of_absence >= least_chance))):
        return None
    text = f"I found no {listed(names or absent)} in this project."
    # Who takes a thing for granted is best told what stands in its place.
    instead = [one.statement for one in case.likely[0][:1] if one.chance >= STANDS_INSTEAD]
    if instead and case.question.has_project_premise:
        text += f" It has {instead[0].quoted()}."
        return Known(f"{text} {SEARCHED}", "not_found", tuple(filter(None, [instead[0].first.source()])))
    return Known(f"{text} {SEARCHED}", "not_found")


def _is_presumed_name(case: Case) -> bool:
    """Such as "Why does it use hatchling?", as opposed to an everyday word that the project lacks."""
    return case.question.has_project_premise and bool(case.topic.unusual_absent)


def listed(words: list[str]) -> str:
    return " or ".join(f"`{word}`" for word in words)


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
