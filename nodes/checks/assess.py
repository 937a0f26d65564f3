"""Ralph's first stage: everything about a draft that code can settle."""

import re
from dataclasses import dataclass, field

from .answering import empty_answers, unanswered_parts
from .claims import sentences
from .conduct import contradicted_findings, unrun_commands
from .grounding import (
    accepted_premises,
    contradicted_settings,
    invented_facts,
    neighbours_values,
    other_owners_values,
    unsupported_facts,
    wrong_places,
)
from .reading import Reading

PROJECT_CHECKS = (
    accepted_premises,
    neighbours_values,
    other_owners_values,
    contradicted_settings,
    wrong_places,
    invented_facts,
    unrun_commands,
    contradicted_findings,
    unanswered_parts,
    empty_answers,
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
    has_answer = reading.correction or (reading.new_facts and (case.is_look_up or case.findings))
    is_settled = not reading.claims or bool(has_answer)
    return Assessment(faults, None if reading.lines else case.question.text, is_settled)


def without_bad_sentences(reading: Reading) -> Reading | None:
    """The draft less the sentences with unsupported facts, if its start and most of it remain, and pass."""
    bad = {fact.sentence for fact in unsupported_facts(reading)}
    prose = sentences(reading.draft)
    if not bad or not bad <= set(prose[1:]) or 2 * len(bad) > len(prose):
        return None
    text = reading.draft
    for sentence in bad:
        text = re.sub(
            rf"(?m)^[ \t]*(?:[-*]|\d+[.)]) +{re.escape(sentence)}$\n?| ?{re.escape(sentence)}", "", text
        )
    shorter = Reading(text.strip(), reading.case, reading.excerpts)
    return None if assess(shorter, complete=True).faults else shorter


def _assess_general(reading: Reading) -> Assessment:
    """With no evidence at hand, a draft must not speak of this project."""
    case = reading.case
    if not case.calls and case.question.mentions_project and case.state["topic"] == "general":
        return Assessment(["Answer from the project's files."], case.question.text)
    return Assessment(list(unrun_commands(reading)))
