"""Stated facts stand in the evidence, on lines about the thing asked."""

import re
from collections.abc import Iterator

from ...tools.search.roles import role_of
from ..question import Question
from .claims import Fact
from .places import asked_places
from .reading import NEGATION, Reading
from .support import Line, is_arithmetic, mentions, plain_number, supporting
from .values import asked_settings

_CLAUSE_END = re.compile(r"[,;] |\b(?:and|but|while|whereas|so|because|since)\b")
_AGREEMENT = re.compile(r"\W*(?:yes|correct|right|true|indeed|that(?:'s| is) (?:right|correct))\b", re.I)


def invented_facts(reading: Reading) -> Iterator[str]:
    known = {plain_number(fact.text) for fact in reading.facts if reading.support[fact]}
    for fact in reading.facts:
        if reading.support[fact] or (fact.kind == "number" and is_arithmetic(fact, known, reading.lines)):
            continue
        # What the user presumed is not shown to be true by their saying it.
        is_denied = _is_denied(fact) or bool(NEGATION.match(reading.draft))
        is_presumed = reading.case.question.presumes and not is_denied and not reading.case.findings
        if is_presumed or not supporting(fact, reading.said_by_user):
            yield f"The files do not show {fact.text}."


def neighbours_values(reading: Reading) -> Iterator[str]:
    """A value that is in the evidence, but belongs to another key than the one that it is given for."""
    for fact in reading.facts:
        if fact in reading.new_facts and any(setting.holds(fact) for setting in reading.settings):
            said = Question(_clause(fact).replace(fact.text, " "))
            meant = asked_settings(said, reading.settings) if said.subject_words else []
            meant = [setting for setting in meant if mentions(said.text, setting.key)]
            if meant and not _is_denied(fact) and not any(s.is_stated_in(fact.sentence) for s in meant):
                yield f"{meant[0]}, not {fact.text}."
    if reading.case.question.wants_explanation:
        return
    for part in reading.case.parts:
        asked = asked_settings(part, reading.settings)
        if not asked or part.wants_place or any(setting.is_stated_in(reading.draft) for setting in asked):
            continue
        if any(setting.holds(fact) for setting in reading.settings for fact in reading.new_facts):
            yield f"{asked[0]}."


def wrong_places(reading: Reading) -> Iterator[str]:
    """A file that is in the evidence, but is not where the name is defined or used."""
    for part in reading.case.parts:
        places = asked_places(part, reading.lines)
        stated = [fact for fact in reading.facts if fact.kind == "path" and not _is_denied(fact)]
        is_asked = part.wants_place or (part.is_yes_or_no and not part.wants_explanation)
        if part.is_about_use:  # A test or a document that mentions it uses it too.
            places += [
                line for line in reading.lines if places and _mentions_outside_source(line, part.names[0])
            ]
        if is_asked and places and stated and not any(supporting(fact, places) for fact in stated):
            yield f"{part.names[0]} is {'used' if part.is_about_use else 'defined'} in {places[0].path}."


def accepted_premises(reading: Reading) -> Iterator[str]:
    """Agreement with something that the question presumes and the evidence does not show."""
    question = reading.case.question
    if not question.presumes or reading.case.findings:
        return
    agrees = bool(_AGREEMENT.match(reading.draft))
    if correction := reading.correction:
        if agrees or not mentions(reading.draft, correction.value):
            yield f"The question is mistaken: {correction.text}."
    elif agrees and question.is_yes_or_no:
        presumed = Reading(question.text, reading.case, reading.excerpts)
        yield from invented_facts(presumed)
        yield from wrong_places(presumed)
        yield from (f"The files do not mention {word}." for word in reading.case.absent_subjects)


def _mentions_outside_source(line: Line, name: str) -> bool:
    return line.path is not None and mentions(line.text, name) and role_of(line.path) != "source"


def _clause(fact: Fact) -> str:
    return next((part for part in _CLAUSE_END.split(fact.sentence) if fact.text in part), fact.sentence)


def _is_denied(fact: Fact) -> bool:
    return bool(NEGATION.search(_clause(fact)))
