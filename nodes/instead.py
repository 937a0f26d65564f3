"""What the user gets when no draft passed: what was found, and what could not be confirmed."""

from ..core.evidence import Source
from ..core.report import Status
from .checks.pointers import pointers
from .checks.reading import NEGATION, Reading
from .checks.support import mentions
from .closest import closest, other_reading
from .known import ABSENT_AFTER_FAILING, Known, absence
from .second_opinion import DOUBT
from .sources import sources_of_findings, unique

CLOSEST_LINES = 3
IN_DOUBT = "I could not confirm that this is what you asked about."
NO_MORE = "I could confirm nothing more."

Given = tuple[str, Status, list[Source]]


def found_instead(readings: list[Reading]) -> Given:
    reading, case = readings[-1], readings[-1].case
    quoted = closest(readings)
    # A draft in doubt has passed the checks. One that may go along with a premise is still too risky.
    last_feedback = [review["feedback"] for review in case.state["reviews"][-1:]]
    is_doubted = last_feedback == [DOUBT] and not case.question.presumes
    if case.findings and not (case.beside_trace and (quoted or is_doubted)):
        return "", "grounded", unique(sources_of_findings(case))
    if absent := _absence(readings):
        return absent.text, absent.status, list(absent.sources)
    if is_doubted:
        return _in_doubt(reading)
    if quoted:
        return f"{quoted.text} {NO_MORE}", "unconfirmed", unique(line.source() for line in quoted.lines)
    words = set(case.question.subject_words)
    nearest = sorted(reading.lines, key=lambda line: -line.closeness(words))[:CLOSEST_LINES]
    sources = unique(line.source() for line in nearest if line.words & words)
    advice = (
        "The sources are the closest lines that I found." if sources else "Try naming a file or a function."
    )
    return f"I could not confirm an answer. {advice}", "unconfirmed", sources


def _absence(readings: list[Reading]) -> Known | None:
    case = readings[-1].case
    has_something = case.findings or pointers(case, readings[-1].lines)
    if has_something or case.question.wants_change or not case.is_about_project:
        return None
    return absence(case, least_chance=0 if any(map(_denies, readings)) else ABSENT_AFTER_FAILING)


def _denies(reading: Reading) -> bool:
    """Whether the draft, too, says that the thing is not there."""
    opening, absent = next(iter(reading.claims), ""), reading.case.absent_subjects
    return bool(NEGATION.search(opening)) and any(mentions(opening, word) for word in absent)


def _in_doubt(reading: Reading) -> Given:
    text, sources = f"Possibly: {reading.draft}\n\n{IN_DOUBT}", reading.sources
    if other := other_reading(reading):
        text, sources = f"{text} {other.text}", [*sources, *(line.source() for line in other.lines)]
    return text, "unconfirmed", unique(sources)
