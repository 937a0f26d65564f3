"""What code can read off the evidence by itself: the asked setting, the asked place, a mistaken premise."""

from typing import NamedTuple

from ..case import Case
from .places import asked_places
from .premises import correction
from .support import Line
from .values import asked_settings, settings_in

MAX_PLACES = 3


class Pointer(NamedTuple):
    text: str
    lines: list[Line]


def pointers(case: Case, lines: list[Line]) -> list[Pointer]:
    """At most one for each part of the question, and none where the evidence leaves a choice."""
    if case.findings:
        return []
    if mistake := correction(case.question, lines):
        return [Pointer(f"No, {mistake.text}.", [mistake.line])]
    found: list[Pointer] = []
    for part in case.parts:
        places, asked = asked_places(part, lines), asked_settings(part, settings_in(lines))
        # A yes-or-no question is answered by a setting only where it speaks of the value.
        if part.is_yes_or_no and not any(one.is_switch or one.is_stated_in(part.text) for one in asked):
            asked = []
        if part.wants_place and places:
            first_in_file = list({line.path: line for line in reversed(places)}.values())
            shown = sorted(first_in_file, key=places.index)[:MAX_PLACES]
            verb = "used" if part.is_about_use else "defined"
            paths = " and ".join(line.path or "" for line in shown)
            found.append(Pointer(f"{part.sole_name} is {verb} in {paths}.", shown))
        elif len({setting.value for setting in asked}) == 1 and not (
            part.wants_explanation or part.wants_place
        ):
            found.append(Pointer(f"{asked[0]}.", [asked[0].line]))
    return found
