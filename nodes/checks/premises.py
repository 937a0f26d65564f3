"""What a question presumes, where the evidence shows something else."""

import re
from dataclasses import dataclass

from ...core.words import key_words
from ..question import Question
from .claims import facts_in
from .places import asked_places
from .support import Line, supporting
from .values import asked_settings, settings_in

_LOCATING = re.compile(r"\b(?:defined|declared|implemented|lives?|is|are)\b.*\bin\b", re.IGNORECASE)


@dataclass(frozen=True)
class Correction:
    text: str
    value: str
    """What a right answer has to mention."""
    line: Line
    presumed: list[str]
    """The key words of what was presumed instead."""


def correction(question: Question, lines: list[Line]) -> Correction | None:
    if not question.presumes:
        return None
    # The premise is the first clause. What the user asks on the strength of it comes after.
    premise = Question(re.split(r"[,;] |[.?] ", question.text)[0])
    presumed = facts_in(premise.text)
    paths = [fact for fact in presumed if fact.kind == "path"]
    places = asked_places(premise, lines)
    is_about_place = paths and places and not premise.is_about_use and _LOCATING.search(premise.text)
    if is_about_place and not any(supporting(path, places) for path in paths):
        path = places[0].path or ""
        return Correction(f"{premise.sole_name} is defined in {path}", path.rpartition("/")[2], places[0], [])
    asked = asked_settings(premise, settings_in(lines), spare=1)
    if not asked or any(setting.is_stated_in(premise.text) for setting in asked):
        return None
    # Something must be presumed in the value's place: a literal, or a yes-or-no question's last word.
    explained = {word for setting in asked for word in setting.line.words | setting.line.context_words}
    literals = [fact.text for fact in presumed if fact.kind != "path" and fact.text not in premise.names]
    others = key_words(" ".join(literals)) or (
        [word for word in premise.words[-2:] if word in premise.telling_words][-1:]
        if question.is_yes_or_no
        else []
    )
    if others and not explained.issuperset(others) and not asked[0].is_switch:
        return Correction(str(asked[0]), asked[0].start, asked[0].line, others)
    return None
