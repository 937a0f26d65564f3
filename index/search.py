"""From a query to evidence: the best passages, each cut to its share of a small model's attention."""

from itertools import groupby
from threading import Event
from typing import NamedTuple

from ..core.events import Emit
from ..core.evidence import Evidence, file_evidence
from ..core.lines import excerpt
from ..core.text import estimate_tokens
from .excerpts import Cutter, Excerpt
from .query import read_query
from .ranking import rank
from .store import Index
from .symbols.leaning import leaned_on
from .symbols.model import FUNCTIONS, VALUES, Symbol
from .symbols.resolving import Resolver

TOTAL_TOKENS = 3300
HEADING_TOKENS = 15
LEAST_TOKENS = 80
MOST_TOKENS = 500
"""A hit gets between these, by its chance."""
CURVE = 0.5
OTHER_SHARE = 0.5
"""Settings, prose and classes are read line by line, so they get this share of what a function does."""
LEANING_HITS = 2
LEANING_LINES = 2
MOST_LEANED_ON = 2
LEANED_ON_TOKENS = 60
SHORT_CALLEE = 5


class Found(NamedTuple):
    evidence: list[Evidence]
    absent: list[str]
    by_meaning: bool


def search(index: Index, text: str, emit: Emit, stop: Event) -> Found:
    query = read_query(text)
    ranking = rank(index, query, emit, stop)
    cutter, resolver = Cutter(query, ranking.worth), Resolver(index)
    evidence: list[Evidence] = []
    shown: set[tuple[str, int]] = set()
    spent = 0

    def show(path: str, label: str, chosen: Excerpt) -> int:
        pieces = _pieces(path, label, index.lines(path), chosen, shown)
        evidence.extend(pieces)
        return sum(HEADING_TOKENS + estimate_tokens(piece["text"]) for piece in pieces)

    for place, hit in enumerate(ranking.hits):
        path, passage = hit.path, hit.passage
        if spent >= TOTAL_TOKENS:
            break
        if passage.last > len(index.lines(path)):  # The file was cut short a moment ago.
            continue
        definition = index.symbols(path).definitions[passage.definition] if passage.definition >= 0 else None
        allowance = LEAST_TOKENS + (MOST_TOKENS - LEAST_TOKENS) * hit.chance**CURVE
        allowance *= 1 if passage.kind in FUNCTIONS else OTHER_SHARE
        found = range(passage.first, passage.last + 1)
        chosen = cutter.cut(index.lines(path), found, definition, hit.lines, int(allowance))
        spent += show(path, passage.label, chosen)
        for other, one in _leaned_on(resolver, path, chosen.hits) if place < LEANING_HITS else ():
            whole = range(one.first_line, min(one.last_line, len(index.lines(other))) + 1)
            if one.line in whole:
                spent += show(
                    other,
                    one.qualified,
                    cutter.cut(index.lines(other), whole, one, [one.line], LEANED_ON_TOKENS),
                )
    return Found(evidence, ranking.absent, ranking.by_meaning)


def _leaned_on(resolver: Resolver, path: str, hits: list[int]) -> list[Symbol]:
    """The values and the short functions that the best lines use."""
    used = dict.fromkeys(
        symbol for line in hits[:LEANING_LINES] for symbol in leaned_on(resolver, path, line, line)
    )
    small = [
        Symbol(other, one)
        for other, one in used
        if one.kind in KINDS or (one.kind in FUNCTIONS and one.last_line - one.doc_end <= SHORT_CALLEE)
    ]
    return sorted(small, key=lambda symbol: symbol.definition.kind in FUNCTIONS)[:MOST_LEANED_ON]


KINDS = ("constant", "variable")


def _pieces(
    path: str, label: str, lines: list[str], chosen: Excerpt, shown: set[tuple[str, int]]
) -> list[Evidence]:
    """One for each run of lines that are not yet shown."""
    fresh = [number for number in chosen.lines if (path, number) not in shown]
    shown.update((path, number) for number in fresh)
    pieces: list[Evidence] = []
    for _, run in groupby(enumerate(fresh), lambda pair: pair[1] - pair[0]):
        if written := [number for _, number in run if lines[number - 1].strip()]:
            first, last = written[0], written[-1]
            piece = file_evidence(path, first, "\n".join(map(excerpt, lines[first - 1 : last])), label)
            piece["hits"] = [number for number in chosen.hits if first <= number <= last]
            pieces.append(piece)
    return pieces
