"""Stated facts stand in the evidence, on lines about the thing asked."""

import re
from collections.abc import Iterator

from ...core.words import key_words
from ...tools.search.roles import role_of
from ..question import Question
from .arithmetic import counts, is_arithmetic
from .claims import Fact, facts_in
from .focus import lines_about
from .leads import states
from .places import asked_places
from .reading import NEGATION, Reading
from .support import Line, is_common_term, lines_of, mentions, plain_number, supporting
from .values import asked_settings

_CLAUSE_END = re.compile(r"[,;] |\b(?:and|but|while|whereas|so|because|since)\b")
_AGREEMENT = re.compile(r"\W*(?:yes|correct|right|true|indeed|that(?:'s| is) (?:right|correct))\b", re.I)


def invented_facts(reading: Reading) -> Iterator[str]:
    return (f"The files do not show {fact.text}." for fact in unsupported_facts(reading))


def unsupported_facts(reading: Reading) -> Iterator[Fact]:
    known = {plain_number(fact.text) for fact in reading.facts if reading.support[fact]}
    for fact in reading.facts:
        if reading.support[fact] or (fact.kind == "number" and _is_worked_out(fact, known, reading)):
            continue
        # An explanation uses the words of the language and its tools. The model's review judges those.
        if not reading.case.is_look_up and is_common_term(fact, reading.lines):
            continue
        # What the user presumed is not shown to be true by their saying it.
        is_denied = _is_denied(fact) or bool(NEGATION.match(reading.draft))
        is_presumed = reading.case.question.presumes and not is_denied and not reading.case.findings
        is_presumed = is_presumed and bool(supporting(fact, lines_of([], reading.case.question.premise.text)))
        if is_presumed or not supporting(fact, reading.said_by_user):
            yield fact


def _is_worked_out(fact: Fact, known: set[str], reading: Reading) -> bool:
    question = reading.case.question
    is_count = question.wants_count and fact.text in counts(reading.excerpts, set(question.words))
    return is_count or is_arithmetic(fact, known, reading.lines)


def neighbours_values(reading: Reading) -> Iterator[str]:
    """A value that is in the evidence, but belongs to another key than the one that it is given for."""
    if reading.case.findings:
        return
    for fact in reading.facts:
        if fact in reading.new_facts and any(setting.holds(fact) for setting in reading.settings):
            said = Question(_clause(fact).replace(fact.text, " "))
            meant = asked_settings(said, reading.settings) if said.subject_words else []
            meant = [setting for setting in meant if mentions(said.text, setting.key)]
            if meant and not _is_denied(fact) and not any(s.is_stated_in(fact.sentence) for s in meant):
                yield f"{meant[0]}, not {fact.text}."
    if reading.case.question.wants_explanation:
        return
    for part, asked in zip(reading.case.parts, reading.asked, strict=True):
        if not asked or part.wants_place or any(setting.is_stated_in(reading.draft) for setting in asked):
            continue
        # A long value, such as a command, may be asked about in part.
        is_part = any(
            fact.text in setting.value
            for setting in asked
            for fact in reading.new_facts
            if " " in setting.value
        )
        if not is_part and any(
            setting.holds(fact) for setting in reading.settings for fact in reading.new_facts
        ):
            yield f"{asked[0]}."


def other_owners_values(reading: Reading) -> Iterator[str]:
    """A value from a table of a configuration file, given for something that the table is not about."""
    if not (reading.case.is_look_up and reading.case.question.is_english) or len(reading.case.parts) > 1:
        return
    asked = set(reading.case.parts[0].telling_words)
    spoken_of = asked | set(key_words(reading.draft))
    given = [one.line for one in reading.settings if any(one.holds(fact) for fact in reading.new_facts)]

    def is_elsewhere(line: Line) -> bool:
        table = set(key_words(_table(line)))
        return bool(table and not table & spoken_of and asked - line.words - line.context_words)

    is_sure = any(told and told.is_sure for told in reading.told)
    if given and all(map(is_elsewhere, given)) and not is_sure and not reading.case.parts[0].names:
        yield f"That value belongs to [{_table(given[0])}]."


def contradicted_settings(reading: Reading) -> Iterator[str]:
    """Denying the asked value, or getting a switch the wrong way round."""
    for part, asked in zip(reading.case.parts, reading.asked, strict=True) if reading.case.is_look_up else ():
        if len({setting.value.lower() for setting in asked}) != 1:
            continue
        if asked[0].is_switch:
            said = _switch_position(reading.draft, part)
            if said is not None and said != (asked[0].value.lower() == "true"):
                yield f"{asked[0]}."
        elif (stated := [fact for fact in reading.facts if asked[0].holds(fact)]) and all(
            NEGATION.search(_clause(fact).partition(fact.text)[0]) for fact in stated
        ):
            yield f"{asked[0]}."


def _switch_position(draft: str, question: Question) -> bool | None:
    if (literal := re.search(r"\b(true|false)\b", draft, re.IGNORECASE)) and not NEGATION.search(draft):
        return literal[1].lower() == "true"
    is_plain = question.is_yes_or_no and not re.search(r"\b(?:off|false|disabled|not)\b", question.text, re.I)
    return True if is_plain and _AGREEMENT.match(draft) else None


def _table(line: Line) -> str:
    return next(iter(re.findall(r"(?:^| )\[+([\w.-]+)\]", line.context)), "")


def wrong_places(reading: Reading) -> Iterator[str]:
    """A file that is in the evidence, but is not where the name is defined or used."""
    for part in reading.case.parts:
        places = asked_places(part, reading.lines)
        stated = [fact for fact in reading.facts if fact.kind == "path" and not _is_denied(fact)]
        is_asked = part.wants_place or (part.is_yes_or_no and not part.wants_explanation)
        if part.is_about_use:  # A test or a document that mentions it uses it too.
            places += [
                line
                for line in reading.lines
                if places and _mentions_outside_source(line, part.sole_name or "")
            ]
        if is_asked and places and stated and not any(supporting(fact, places) for fact in stated):
            yield f"{part.sole_name} is {'used' if part.is_about_use else 'defined'} in {places[0].path}."


def wrong_parents_places(reading: Reading) -> Iterator[str]:
    """Asked where a class's parent is, a model will give the file of the class itself."""
    stated = [fact for fact in reading.new_facts if fact.kind == "path"]
    for part, likely in zip(reading.case.parts, reading.case.likely, strict=True):
        sure = [one for one in likely[:1] if one.is_sure and part.wants_place and "parent" in part.wishes]
        for parent in (statement for one in sure for statement in one.onward(part)):
            if stated and not any(supporting(fact, [parent.first]) for fact in stated):
                yield f"The parent is {parent.quoted()}."


def accepted_premises(reading: Reading) -> Iterator[str]:
    """Agreement with something that the question presumes and the evidence does not show."""
    question = reading.case.question
    if not question.presumes or reading.case.findings:
        return
    agrees = bool(_AGREEMENT.match(reading.draft))
    if correction := reading.correction:
        opening = next(iter(reading.claims), "")
        repeats = set(correction.presumed) & set(key_words(opening)) and not NEGATION.search(opening)
        if agrees or repeats or not any(states(reading.draft, value) for value in correction.values):
            yield f"The question is mistaken: {correction.text}."
    elif stray := _stray_premises(reading):
        yield f"The lines about that do not show {stray[0].text}."
    elif agrees and question.is_yes_or_no:
        presumed = Reading(question.text, reading.case, reading.excerpts)
        yield from invented_facts(presumed)
        yield from wrong_places(presumed)
        yield from (f"The files do not mention {word}." for word in reading.case.absent_subjects)


def _stray_premises(reading: Reading) -> list[Fact]:
    """Presumed values that the draft repeats, and that stand only on lines about something else."""
    question = reading.case.question
    about = lines_about(question, reading.lines)
    presumed = {fact.text for fact in facts_in(question.premise.text) if fact.kind != "path"} - set(
        question.names
    )
    repeated = [fact for fact in reading.facts if fact.text in presumed and not _is_denied(fact)]
    is_refuted = NEGATION.match(reading.draft)
    return [] if is_refuted else [fact for fact in repeated if not supporting(fact, about)]


def _mentions_outside_source(line: Line, name: str) -> bool:
    return (
        line.path is not None
        and mentions(line.text, name)
        and role_of(line.path) not in ("source", "manifest")
    )


def _clause(fact: Fact) -> str:
    return next((part for part in _CLAUSE_END.split(fact.sentence) if fact.text in part), fact.sentence)


def _is_denied(fact: Fact) -> bool:
    return bool(NEGATION.search(_clause(fact)))
