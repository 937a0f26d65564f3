"""A draft answers what was asked: every part of it, with something from the evidence."""

import re
from collections.abc import Iterator

from ...core.words import key_words
from ..question import Question
from ..vocabulary import ASKING_WORDS
from .claims import NUMBER, sentences
from .places import asked_places
from .reading import Reading
from .support import supporting
from .values import Setting, asked_settings

_NUMBER_WORD = re.compile(
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|once|twice|unlimited|none|no)\b", re.I
)
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\b", re.IGNORECASE)


def unanswered_parts(reading: Reading) -> Iterator[str]:
    if reading.case.findings:
        return
    kinds = {fact.kind for fact in reading.new_facts}
    for part in reading.case.parts:
        asked, places = asked_settings(part, reading.settings), asked_places(part, reading.lines)
        names_place = "path" in kinds or (part.is_about_use and "name" in kinds)
        if part.wants_place and places and not (names_place or part.presumes):
            yield f"Name the file: {part.names[0]} is in {places[0].path}."
        elif part.wants_quantity and not (_has_new_number(reading) or _NUMBER_WORD.search(reading.draft)):
            yield f"Give the number{f': {asked[0]}' if asked else ''}."
        elif len(reading.case.parts) > 1 and not _is_addressed(reading, part, asked):
            yield f"Also answer this: {part.text}"


def empty_answers(reading: Reading) -> Iterator[str]:
    said = sentences(reading.draft)
    if len(said) > 2 and 3 * len(set(said)) <= 2 * len(said):
        yield "Do not repeat yourself."
    if not reading.claims or (reading.case.question.is_yes_or_no and _YES_OR_NO.match(reading.draft)):
        return
    if any(supporting(fact, reading.focus) for fact in reading.new_facts):
        return
    shown = {word for line in reading.focus for word in line.words | line.context_words}
    # With no fact to check, at least a good part of what the draft adds must be the files' own words.
    is_drawn = 3 * len(reading.new_words & shown) >= max(len(reading.new_words), 1)
    if not is_drawn and not (reading.case.question.presumes and reading.facts):
        yield "Answer with a name or a value from the files."


def _has_new_number(reading: Reading) -> bool:
    return any(NUMBER.search(fact.text) for fact in reading.new_facts)


def _is_addressed(reading: Reading, part: Question, asked: list[Setting]) -> bool:
    if asked:
        return any(setting.is_stated_in(reading.draft) for setting in asked)
    subject = set(part.subject_words)
    enough_facts = len(reading.new_facts) >= len(reading.case.parts)
    return enough_facts or not subject or bool(subject & (set(key_words(reading.draft)) - ASKING_WORDS))
