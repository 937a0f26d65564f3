"""What a question presumes, where the evidence shows something else."""

import re
from dataclasses import dataclass

from ...core.words import key_words, split_words
from ..question import Question
from .arithmetic import is_conversion
from .claims import facts_in
from .leads import NUMERIC, Likely, Statement, states
from .places import asked_places
from .support import Line, supporting
from .values import asked_settings, settings_in

# To speak against a premise, a line needs this chance, and this share among the lines that could.
CONTRADICTING = 0.1
AMONG_RIVALS = 0.7
# It must also be so many times as likely as the lines that have the presumed value.
OVER_UPHOLDING = 4

_LOCATING = re.compile(r"\b(?:defined|declared|implemented|lives?|is|are)\b.*\bin\b", re.IGNORECASE)
_TURNED_ROUND = re.compile(r"\b(?:not|never)\b|n't (?!it|they)", re.IGNORECASE)
_OPPOSITES = frozenset({"disable", "disabled", "no", "skip", "without"})
_SWITCHED = {
    "true": re.compile(r"\b(?:true|enabled)\b|\bon(?= by default| out of|\W*$)", re.IGNORECASE),
    "false": re.compile(r"\b(?:false|disabled)\b|\boff(?= by default| out of|\W*$)", re.IGNORECASE),
}


@dataclass(frozen=True)
class Correction:
    text: str
    values: list[str]
    """A right answer mentions one of them."""
    lines: list[Line]
    presumed: list[str]
    """The key words of what was presumed instead."""


def correction(question: Question, lines: list[Line], likely: list[Likely]) -> Correction | None:
    if not question.presumes:
        return None
    premise = question.premise
    return (
        _other_place(premise, lines)
        or _other_setting(premise, lines, question.is_yes_or_no)
        or (_other_value(premise, likely) if question.takes_for_granted else None)
    )


def _literals(premise: Question) -> list[str]:
    facts = facts_in(premise.text)
    return [fact.text for fact in facts if fact.kind != "path" and fact.text not in premise.names]


def _other_place(premise: Question, lines: list[Line]) -> Correction | None:
    paths = [fact for fact in facts_in(premise.text) if fact.kind == "path"]
    places = asked_places(premise, lines)
    is_about_place = paths and places and not premise.is_about_use and _LOCATING.search(premise.text)
    if not is_about_place or any(supporting(path, places) for path in paths):
        return None
    path = places[0].path or ""
    return Correction(f"{premise.sole_name} is defined in {path}", [path.rpartition("/")[2]], places[:1], [])


def _other_setting(premise: Question, lines: list[Line], is_yes_or_no: bool) -> Correction | None:
    asked = asked_settings(premise, settings_in(lines), spare=1)
    if not asked or any(setting.is_stated_in(premise.text) for setting in asked):
        return None
    # Something must be presumed in the value's place: a literal, or a yes-or-no question's last word.
    explained = {word for setting in asked for word in setting.line.words | setting.line.context_words}
    last = [word for word in premise.words[-2:] if word in premise.telling_words][-1:] if is_yes_or_no else []
    presumed = [one for one in _literals(premise) or last if _kind(one) == _kind(asked[0].value)]
    others = key_words(" ".join(presumed))
    if others and not explained.issuperset(others) and not asked[0].is_switch:
        return Correction(str(asked[0]), [asked[0].start], [asked[0].line], others)
    return None


def _other_value(premise: Question, likely: list[Likely]) -> Correction | None:
    """One likely line on the subject has a value of the presumed kind, and no likely one has that value."""
    switches = [value for value, cue in _SWITCHED.items() if cue.search(premise.text)]
    if _TURNED_ROUND.search(premise.text):
        return None
    presumed = next(reversed(_literals(premise) or switches), None)
    if presumed is None:
        return None
    subject = set(premise.telling_words) - set(key_words(presumed))
    rivals: list[tuple[float, Statement, list[str]]] = []
    upholding = 0.0
    for lead in likely:
        first = lead.statement.first
        for statement in lead.statements if subject & (first.words | first.context_words) else ():
            if states(statement.text, presumed) or _may_come_to(statement, presumed):
                upholding += lead.chance
                break
            if values := [one for one in statement.values(premise) if _kind(one) == _kind(presumed)]:
                rivals.append((lead.chance, statement, values))
                break
    if not rivals:
        return None
    _, statement, values = rivals[0]
    agreeing = sum(chance for chance, _, others in rivals if others[0] == values[0])
    if agreeing < max(
        CONTRADICTING, AMONG_RIVALS * sum(one[0] for one in rivals), OVER_UPHOLDING * upholding
    ):
        return None
    return Correction(
        f"the code has {statement.quoted()}", values, list(statement.lines), key_words(presumed)
    )


def _may_come_to(statement: Statement, presumed: str) -> bool:
    """`60 * 60` is 3600, `30000` may be 30 seconds, and `no_cache = False` means that the cache is on."""
    if _kind(presumed) == "switch":
        return not _OPPOSITES.isdisjoint(split_words(statement.text.partition("=")[0].partition(":")[0]))
    known = statement.first.numbers
    return _kind(presumed) == "number" and is_conversion(presumed, known, list(statement.lines))


def _kind(value: str) -> str:
    if value.lower() in _SWITCHED:
        return "switch"
    return "number" if NUMERIC.fullmatch(value) else "text"
