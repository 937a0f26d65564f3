"""Ralph's first stage: everything about a draft that code can settle."""

import re
from dataclasses import dataclass, field

from ...core.evidence import Source
from ...core.findings import describe_findings
from ...core.words import key_words
from ..case import Case
from ..excerpts import Excerpt
from .claims import Fact, claims, facts
from .support import Line, is_arithmetic, lines_of, plain_number, supporting

MAX_SOURCES = 5
_NEED = re.compile(r"^\W*NEED\b\W*(.*)", re.DOTALL)


@dataclass
class Assessment:
    faults: list[str] = field(default_factory=list[str])
    """Feedback for the drafter, one fault each."""
    need: str | None = None
    """What to look for, when the trouble is missing evidence."""
    sources: list[Source] = field(default_factory=list[Source])
    settled: bool = True
    """False when the draft makes claims that these checks cannot judge."""


def assess(draft: str, complete: bool, case: Case, excerpts: list[Excerpt]) -> Assessment:
    if need := _NEED.match(draft):
        return Assessment(["Answer from the files shown."], need[1].strip() or case.question.text)
    if not draft or not complete:
        return Assessment(["Give a shorter answer, and finish it."])
    if not case.is_about_project:
        return Assessment()
    lines = lines_of(excerpts, describe_findings(case.findings))
    asked = lines_of([], case.question.text)
    stated = facts(draft, code_is_new=False)
    support = {fact: supporting(fact, lines) for fact in stated}
    known = {plain_number(fact.text) for fact in stated if support[fact]}
    faults = [
        f"{fact.text} is not in the files."
        for fact in stated
        if not (support[fact] or supporting(fact, asked) or is_arithmetic(fact, known, lines))
    ]
    return Assessment(faults, None, _sources(draft, support, lines), bool(stated) or not claims(draft))


def _sources(draft: str, support: dict[Fact, list[Line]], lines: list[Line]) -> list[Source]:
    words = set(key_words(draft))
    groups = [group for group in support.values() if group] or [lines]
    best = [max(group, key=lambda line: len(line.words & words)) for group in groups if group]
    return [source for line in dict.fromkeys(best) if (source := line.source())][:MAX_SOURCES]
