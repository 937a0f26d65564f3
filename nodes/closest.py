"""Lines that code quotes in an answer: where a draft stops at a name, and where no draft passed."""

from typing import NamedTuple

from .checks.leads import SURE, Likely, Statement, states
from .checks.pointers import pointer
from .checks.reading import Reading
from .checks.support import Line
from .question import Question

MAX_QUOTED = 2
# A line that is less likely than this, and that no draft took up, is not worth the reader's time.
WORTH_QUOTING = 0.05


class Quotation(NamedTuple):
    text: str
    lines: list[Line]


def completion(reading: Reading) -> Quotation | None:
    """The values behind a sound answer that gives only a name, such as a constant's."""
    case = reading.case
    left_out: list[Statement] = []
    for number, part in enumerate(case.parts if case.is_look_up else ()):
        told, likely = reading.told[number], case.likely[number]
        meant = next((one for one in likely[:1] if one.chance >= SURE), told)
        if meant is None or part.presumes or meant.statement.first.is_prose:
            continue
        if further := _worth_following(meant, part):
            left_out += [] if _is_given(further[-1], reading.draft, part) else further
        elif not (part.wants_place or meant.statement.opens_function):
            left_out += [] if _is_given(meant.statement, reading.draft, part) else [meant.statement]
    return _quoting("The code has", left_out[:MAX_QUOTED])


def closest(readings: list[Reading]) -> Quotation | None:
    """For each part what code reads off, or else the best lines."""
    case = readings[0].case
    found = [pointer(case, number, readings[0].lines) for number in range(len(case.parts))]
    best = [
        statement
        for number, part in enumerate(case.parts)
        if not (found[number] or (part.wants_explanation and not part.takes_for_granted))
        for statement in _best_lines(readings, number)[:MAX_QUOTED]
    ]
    said = list(filter(None, [*found, _quoting("The closest that I found is", best)]))
    text = " ".join(dict.fromkeys(one.text for one in said))
    return Quotation(text, [line for one in said for line in one.lines]) if said else None


def _best_lines(readings: list[Reading], number: int) -> list[Statement]:
    """A sure line and what it refers to. Else the line that a draft took its answer from, else the likeliest."""
    part, likely = readings[0].case.parts[number], readings[0].case.likely[number]
    taken_up = [one for reading in readings if (one := _taken_up(reading, number))]
    sure = [one for one in likely[:1] if one.chance >= SURE]
    ranked = [*sure, *taken_up, *(one for one in likely[:1] if one.chance >= WORTH_QUOTING)]
    return [ranked[0].statement, *_worth_following(ranked[0], part)[-1:]] if ranked else []


def _taken_up(reading: Reading, number: int) -> Likely | None:
    part, told = reading.case.parts[number], reading.told[number]
    if len(reading.case.parts) > 1 or (told and told.has_value_in(reading.draft, part)):
        return told
    opening = next(iter(reading.claims), "")
    shown = (Statement((line,)) for line in reading.lines if line.path and not line.is_prose)
    others = (Likely(0, statement, ()) for statement in shown)
    return next((one for one in others if one.has_value_in(opening, part)), told)


def _asks_beyond(part: Question) -> bool:
    return "parent" in part.wishes


def _worth_following(likely: Likely, part: Question) -> list[Statement]:
    """A line that has a value of its own needs nothing more, unless a package is asked for."""
    if part.wants_place and not _asks_beyond(part):
        return []
    is_enough = likely.statement.values(part) and not part.wishes & {"package", "version"}
    return [] if is_enough else list(likely.trail[:MAX_QUOTED])


def _is_given(statement: Statement, draft: str, part: Question) -> bool:
    if part.wants_place:
        return (statement.first.path or "") in draft
    if values := statement.values(part):
        return any(states(draft, value) for value in values)
    return part.wishes.isdisjoint({"parent", "package"})


def _quoting(opening: str, statements: list[Statement]) -> Quotation | None:
    quoted = " and ".join(one.quoted() for one in dict.fromkeys(statements))
    return Quotation(f"{opening} {quoted}.", [one.first for one in statements]) if statements else None
