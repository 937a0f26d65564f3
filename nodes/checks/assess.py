"""Ralph's first stage: everything about a draft that code can settle."""

import re
from dataclasses import dataclass, field

from .answering import embroidered_sentences, embroidery, empty_answers, unanswered_parts
from .claims import sentences
from .conduct import contradicted_findings, miscounted_findings, unrun_commands
from .grounding import (
    accepted_premises,
    contradicted_settings,
    invented_facts,
    neighbours_values,
    other_owners_values,
    unsupported_facts,
    wrong_parents_places,
    wrong_places,
)
from .reading import Reading

PROJECT_CHECKS = (
    accepted_premises,
    neighbours_values,
    other_owners_values,
    contradicted_settings,
    wrong_parents_places,
    wrong_places,
    invented_facts,
    unrun_commands,
    contradicted_findings,
    miscounted_findings,
    unanswered_parts,
    empty_answers,
    embroidery,
)

_NEED = re.compile(r"\W*NEED\b\W*(.*)", re.DOTALL)
_DOES_NOT_KNOW = re.compile(
    r"[^.]*?(?:\bI(?: do not|'m not| am not| don't| cannot| can't| could not| couldn't|'m unable"
    r"| am unable| found no)\b"
    r"|\b(?:files?|text|snippets?|excerpts?) (?:\w+ )?(?:do|does)(?: not|n't) (?:show|say|contain|mention|"
    r"provide|specify)\b|\bnot (?:\w+ )?(?:specified|provided|mentioned|shown|stated)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Assessment:
    faults: list[str] = field(default_factory=list[str])
    """Feedback for the drafter, one fault each."""
    need: str | None = None
    """What to look for, when the trouble is missing evidence."""
    settled: bool = True
    """False when the draft makes claims that these checks cannot judge."""


def assess(reading: Reading, *, complete: bool) -> Assessment:
    draft, case = reading.draft, reading.case
    if need := _NEED.match(draft):
        return Assessment(["Answer from the files shown."], need[1].strip() or case.question.text)
    if not draft or not complete:
        return Assessment(["Give a short answer, and finish it."])
    if not (case.is_about_project or case.given):
        return _assess_general(reading)
    if _DOES_NOT_KNOW.match(draft) and not (reading.new_facts or case.findings):
        return Assessment(["Look again: answer from the files shown."], case.question.text)
    faults = list(dict.fromkeys(fault for check in PROJECT_CHECKS for fault in check(reading)))
    # An explanation says more than its facts, unless findings already say what matters.
    has_answer = (
        reading.correction
        or (case.is_look_up and all(reading.told))
        or (reading.new_facts and (case.is_look_up or case.findings))
    )
    is_settled = not reading.claims or bool(has_answer)
    return Assessment(faults, None if reading.lines else case.question.text, is_settled)


def sound_part(reading: Reading, *, complete: bool) -> Reading | None:
    """What passes of a draft that failed: the start of a look-up's, or an explanation less a bad sentence."""
    prose = sentences(reading.draft)
    if reading.case.is_look_up:
        opening = prose[: len(reading.case.parts)]
        is_cut_short = len(prose) > len(opening) and opening[-1].endswith(".")
        text = " ".join(opening) if is_cut_short else ""
    else:
        bad = {fact.sentence for fact in unsupported_facts(reading)} | set(embroidered_sentences(reading))
        is_mostly_sound = complete and bad and bad <= set(prose[1:]) and 3 * len(bad) <= 2 * len(prose)
        text = reading.draft if is_mostly_sound else ""
        for sentence in map(re.escape, bad):
            text = re.sub(rf"(?m)^[ \t]*(?:[-*]|\d+[.)]) +{sentence}$\n?| ?{sentence}", "", text)
    shorter = Reading(text.strip(), reading.case, reading.excerpts)
    found = assess(shorter, complete=True)
    is_open = reading.case.is_look_up and (shorter.doubted_parts or not found.settled)
    return None if found.faults or is_open else shorter


def _assess_general(reading: Reading) -> Assessment:
    """With no evidence at hand, a draft must not speak of this project."""
    case = reading.case
    is_about_files = case.question.mentions_project or case.question.files
    if not case.calls and is_about_files and case.state["topic"] == "general":
        return Assessment(["Answer from the project's files."], case.question.text)
    return Assessment(list(unrun_commands(reading)))
