"""What code can read off the evidence by itself: the asked setting, the asked place, a mistaken premise."""

from typing import NamedTuple

from ..case import Case
from ..question import Question
from .leads import Likely
from .places import asked_places, defines
from .premises import correction
from .support import Line
from .values import Setting, asked_settings, settings_in

MAX_PLACES = 3
# A setting that matches the question's words is a chance match when search thinks so little of its line.
PLAUSIBLE = 0.1


class Pointer(NamedTuple):
    text: str
    lines: list[Line]


def pointers(case: Case, lines: list[Line]) -> list[Pointer]:
    found = (pointer(case, number, lines) for number in range(len(case.parts)))
    return list({one.text: one for one in found if one}.values())


def pointer(case: Case, number: int, lines: list[Line]) -> Pointer | None:
    """For one part of the question. None where the evidence leaves a choice."""
    if case.findings:
        return None
    if number == 0 and (mistake := correction(case.question, lines, case.likely[0])):
        return Pointer(f"No, {mistake.text}.", mistake.lines)
    part = case.parts[number]
    if part.wants_place:
        places = asked_places(part, lines) or _sure_definition(part, case.likely[number])
        first_in_file = list({line.path: line for line in reversed(places)}.values())
        shown = sorted(first_in_file, key=places.index)[:MAX_PLACES]
        verb = "used" if part.is_about_use else "defined"
        paths = " and ".join(line.path or "" for line in shown)
        return Pointer(f"{part.sole_name} is {verb} in {paths}.", shown) if shown else None
    asked = plausible_settings(case, number, lines)
    # A yes-or-no question is answered by a setting only where it speaks of the value.
    if part.is_yes_or_no and not any(one.is_switch or one.is_stated_in(part.text) for one in asked):
        return None
    if part.wants_explanation or len({setting.value for setting in asked}) != 1:
        return None
    return Pointer(f"{asked[0]}.", [asked[0].line])


def _sure_definition(part: Question, likely: list[Likely]) -> list[Line]:
    """Search has weighed the question's other words, and still puts its one name's definition first."""
    is_plain = len(part.names) == 1 and part.wishes.isdisjoint({"uses", "parent", "package"})
    best = [one.statement.first for one in likely[:1] if is_plain and one.is_sure]
    return [line for line in best if defines(line, part.names[0])]


def plausible_settings(case: Case, number: int, lines: list[Line]) -> list[Setting]:
    asked, likely = asked_settings(case.parts[number], settings_in(lines)), case.likely[number]
    plausible = (part.first for one in likely if one.chance >= PLAUSIBLE for part in one.statements)
    places = {line.place for line in plausible}
    return asked if not likely or any(one.line.place in places for one in asked) else []
