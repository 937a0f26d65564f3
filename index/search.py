"""From a query to evidence: the best passages, each cut to its share of a small model's attention."""

from itertools import groupby
from threading import Event
from typing import NamedTuple

from ..core.events import Emit
from ..core.evidence import Evidence, file_evidence
from ..core.lines import excerpt
from ..core.text import estimate_tokens
from .excerpts import Excerpt, choose, line_scores
from .query import read_query
from .ranking import rank
from .store import Index

TOTAL_TOKENS = 3300
ALLOWANCES = (300, 200, 150)
"""Tokens for the first passage, the second, and each later one."""
HEADING_TOKENS = 15


class Found(NamedTuple):
    evidence: list[Evidence]
    absent: list[str]
    by_meaning: bool


def search(index: Index, text: str, emit: Emit, stop: Event) -> Found:
    query = read_query(text)
    ranking = rank(index, query, emit, stop)
    evidence: list[Evidence] = []
    shown: set[tuple[str, int]] = set()
    spent = 0
    for place, (path, passage, _, pointed) in enumerate(ranking.hits):
        lines = index.lines(path)
        if spent >= TOTAL_TOKENS:
            break
        if passage.last > len(lines):  # The file was cut short a moment ago.
            continue
        definition = index.symbols(path).definitions[passage.definition] if passage.definition >= 0 else None
        scores = line_scores(query, ranking.worth, lines, passage)
        allowance = ALLOWANCES[min(place, len(ALLOWANCES) - 1)]
        chosen = choose(lines, passage, definition, scores, pointed, allowance)
        pieces = _pieces(path, passage.label, lines, chosen, shown)
        evidence += pieces
        spent += sum(HEADING_TOKENS + estimate_tokens(piece["text"]) for piece in pieces)
    return Found(evidence, ranking.absent, ranking.by_meaning)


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
