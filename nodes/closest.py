"""Lines that code quotes in an answer: where a draft stops at a name, and where no draft passed."""

from typing import NamedTuple

from .checks.leads import Statement, states
from .checks.pointers import pointer
from .checks.reading import Reading
from .checks.support import Line
from .question import Question

MAX_QUOTED = 2
# A line that is less likely than this, and that no draft took up, is not worth the reader's time.
WORTH_QUOTING = 0.05
WORTH_ADDING = 0.2


class Quotation(NamedTuple):
    text: str
    lines: list[Line]


def completion(reading: Reading) -> Quotation | None:
    """The values behind a sound answer that gives only a name, such as a constant's."""
    case = reading.case
    left_out: list[Statement] = []
    for number, part in enumerate(case.parts if case.is_look_up else ()):
        told, likely = reading.told[number], case.likely[number]
        meant = next((one for one in likely[:1] if one.is_sure), told)
        if meant is None or part.presumes or meant.statement.first.is_prose:
            continue
        if further := meant.onward(part):
            left_out += [] if _is_given(further[-1], reading.draft, part) else further
        elif not (part.wants_place or meant.statement.opens_function):
            left_out += [] if _is_given(meant.statement, reading.draft, part) else [meant.statement]
    return _quoting("The code has", left_out[:MAX_QUOTED])


def other_reading(reading: Reading) -> Quotation | None:
    """Beside a draft that is in doubt: the likeliest lines, where it gives none of their values."""
    left_out = [
        statement
        for part, likely in zip(reading.case.parts, reading.case.likely, strict=True)
        for best in likely[:1]
        if best.chance >= WORTH_ADDING and not best.has_value_in(reading.draft, part)
        for statement in (best.statement, *best.onward(part)[-1:])
    ]
    return _quoting("The likeliest line is", left_out[:MAX_QUOTED])


def closest(readings: list[Reading]) -> Quotation | None:
    """For each part what code reads off, or else the best lines."""
    case = readings[0].case
    found = [pointer(case, number, readings[0].lines) for number in range(len(case.parts))]
    best = [
        statement
        for number, part in enumerate(case.parts)
        if not (found[number] or (part.wants_explanation and not part.takes_for_granted))
        for statement in _best_lines(readings, number)
    ]
    said = list(filter(None, [*found, _quoting("The closest that I found is", best)]))
    text = " ".join(dict.fromkeys(one.text for one in said))
    return Quotation(text, [line for one in said for line in one.lines]) if said else None


def _best_lines(readings: list[Reading], number: int) -> list[Statement]:
    """A sure line, else the one that a draft took its value from, else the likeliest. And where it leads."""
    part, likely = readings[0].case.parts[number], readings[0].case.likely[number]
    told = ((reading.told[number], reading.draft) for reading in readings)
    ranked = [
        *(one for one in likely[:1] if one.is_sure),
        *(one for one, draft in told if one and one.has_value_in(draft, part)),
        *(one for one in likely[:1] if one.chance >= WORTH_QUOTING),
    ]
    return [ranked[0].statement, *ranked[0].onward(part)[-1:]] if ranked else []


def _is_given(statement: Statement, draft: str, part: Question) -> bool:
    if part.wants_place:
        return (statement.first.path or "") in draft
    if values := statement.values(part):
        return any(states(draft, value) for value in values)
    return part.wishes.isdisjoint({"beyond_parent", "package"})


def _quoting(opening: str, statements: list[Statement]) -> Quotation | None:
    quoted = " and ".join(one.quoted() for one in dict.fromkeys(statements))
    return Quotation(f"{opening} {quoted}.", [one.first for one in statements]) if statements else None
