"""A draft answers what was asked: every part of it, with something from the evidence."""

import re
from collections.abc import Iterator

from ...core.vocabulary import ASKING_WORDS, UNTELLING_WORDS
from ...core.words import key_words
from ..question import Question
from .claims import NUMBER, Fact, sentences
from .places import asked_places
from .reading import Reading
from .support import mentions, supporting
from .values import Setting

# How many of a draft's telling words must be the evidence's own, where it states no fact to check.
LOOK_UP_SHARE = 0.6
EXPLANATION_SHARE = 0.3
DESCRIPTION_SHARE = 0.8

_NUMBER_WORD = re.compile(
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|once|twice|unlimited|none|no)\b", re.I
)
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\b", re.IGNORECASE)


def unanswered_parts(reading: Reading) -> Iterator[str]:
    if reading.case.findings:
        return
    kinds = {fact.kind for fact in reading.new_facts}
    for part, asked, told in zip(reading.case.parts, reading.asked, reading.told, strict=True):
        places = asked_places(part, reading.lines)
        names_place = "path" in kinds or (part.is_about_use and "name" in kinds)
        if part.wants_place and places and not (names_place or part.presumes):
            yield f"Name the file: {part.sole_name} is in {places[0].path}."
        elif part.wants_quantity and not (_has_new_number(reading) or _NUMBER_WORD.search(reading.draft)):
            yield f"Give the number{f': {asked[0]}' if asked else ''}."
        elif len(reading.case.parts) > 1 and not (
            (told and not any(" " not in one.value for one in asked)) or _is_addressed(reading, part, asked)
        ):
            yield f"Also answer this: {part.text}"


def empty_answers(reading: Reading) -> Iterator[str]:
    said = sentences(reading.draft)
    if len(said) > 2 and 3 * len(set(said)) <= 2 * len(said):
        yield "Do not repeat yourself."
    question = reading.case.question
    is_told = any(supporting(fact, reading.said_by_user) for fact in reading.new_facts)
    # Whether a number that stands in no file was rightly worked out is for another check.
    is_worked_out = any(fact.kind == "number" and not reading.support[fact] for fact in reading.new_facts)
    is_yes_or_no = question.is_yes_or_no and _YES_OR_NO.match(reading.draft)
    if is_told or is_worked_out or is_yes_or_no or question.wants_proposal or not reading.claims:
        return
    if reading.case.is_look_up and (stray := _stray_facts(reading)):
        yield f"The lines about that do not show {stray[0].text}."
    elif not (
        any(supporting(fact, reading.focus) for fact in _telling_facts(reading)) or _tells_value(reading)
    ):
        # With no fact to check, much of what the draft adds must be the files' own words.
        shown = {word for line in reading.focus for word in line.words | line.context_words}
        share = LOOK_UP_SHARE if reading.case.is_look_up else EXPLANATION_SHARE
        drawn, own = reading.new_words & shown, reading.new_words - shown - UNTELLING_WORDS
        is_drawn = len(drawn) >= max(share * (len(drawn) + len(own)), 1)
        if not is_drawn and not (reading.case.question.presumes and reading.facts):
            yield "Answer with a name or a value from the files."


def embroidered_sentences(reading: Reading) -> list[str]:
    """In a description of the project, sentences whose words are largely not those of its own files."""
    if not any(found["kind"] == "project" for found in reading.case.findings):
        return []
    shown = {word for line in reading.lines for word in line.words}

    def is_embroidered(sentence: str) -> bool:
        words = set(key_words(sentence)) - UNTELLING_WORDS
        return len(words & shown) < DESCRIPTION_SHARE * len(words)

    return list(filter(is_embroidered, reading.claims))


def embroidery(reading: Reading) -> Iterator[str]:
    if embroidered_sentences(reading):
        yield "Keep to the words of the README."


def _tells_value(reading: Reading) -> bool:
    """Such as a plain word that the code has in quotes."""
    pairs = zip(reading.case.parts, reading.told, strict=True)
    return any(told and told.has_value_in(reading.draft, part) for part, told in pairs)


def _telling_facts(reading: Reading) -> list[Fact]:
    """A file's name answers only a question about a place, and a mere sign answers nothing."""
    wants_path = not reading.case.is_look_up or any(part.wants_place for part in reading.case.parts)
    return [f for f in reading.new_facts if re.search(r"\w", f.text) and (wants_path or f.kind != "path")]


def _stray_facts(reading: Reading) -> list[Fact]:
    """What the answering sentence takes from lines about something else."""
    return [
        fact
        for fact in reading.new_facts
        if fact.kind != "path"
        and fact.sentence == reading.claims[0]
        and reading.support[fact]
        and not supporting(fact, reading.focus)
        and not any(_is_given_for(setting, fact) for setting in reading.settings)
    ]


def _is_given_for(setting: Setting, fact: Fact) -> bool:
    """An aside that gives another key's value along with that key is true, and does no harm."""
    names = [setting.key, *re.findall(r"\[([\w.-]+)\]", setting.line.context)]
    return setting.holds(fact) and any(mentions(fact.sentence, name) for name in names)


def _has_new_number(reading: Reading) -> bool:
    return any(NUMBER.search(fact.text) for fact in reading.new_facts)


def _is_addressed(reading: Reading, part: Question, asked: list[Setting]) -> bool:
    if asked:
        return any(setting.is_stated_in(reading.draft) for setting in asked)
    subject = set(part.subject_words)
    enough_facts = len(reading.new_facts) >= len(reading.case.parts)
    return enough_facts or not subject or bool(subject & (set(key_words(reading.draft)) - ASKING_WORDS))
