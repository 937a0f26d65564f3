"""The lines of a hit that are worth their tokens: all of a short one, and of a long one those near its words."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..core.lines import MAX_LINE_CHARS, excerpt, indent
from ..core.text import estimate_tokens
from .query import Word
from .symbols.model import FUNCTIONS, Definition
from .terms import terms_of

AFTER = 0.9
"""The share of a line's worth that reaches the next line."""
BEFORE = 0.75
ELSEWHERE = 0.5
"""What a line counts that is in the same function as the passage found, but outside that passage."""
DOCUMENTATION = 0.5
SHORT_DOCUMENTATION = 4
BRIDGE_TOKENS = 25
"""A gap that is cheaper than a new piece's heading is closed."""
REACH = 60
MOST_HITS = 5
SPREAD = 0.5
DOC_BAR = 0.8
POINTED = 0.5
PRIOR = 0.01
FLOOR = 0.0

_COMMENT = re.compile(r"\s*(?:#(?:\s|$)|//|/\*|\*(?:\s|/|$))")


class Excerpt(NamedTuple):
    lines: list[int]
    hits: list[int]
    """Best first."""


class Cutter:
    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._typed = re.compile("|".join(re.escape(word.typed) for word in words if word.typed), re.IGNORECASE)

    def shown(self, line: str) -> str:
        """The line, or of a very long one the part around a word of the query."""
        match = self._typed.search(line) if len(line) > MAX_LINE_CHARS else None
        return excerpt(line, match.start() if match else 0)

    def cut(
        self, lines: list[str], found: dict[int, float], definition: Definition | None, pointed: list[int], allowance: int
    ) -> Excerpt:
        """`found` gives each line of the passages found a weight. The `pointed` ones come first."""
        span, signature = range(min(found), max(found) + 1), set[int]()
        if definition and definition.kind in FUNCTIONS:
            first, last = max(definition.first_line, span.start - REACH), min(definition.last_line, len(lines))
            span, signature = range(first, min(last + 1, span.stop + REACH)), {definition.line}
        documentation = _documentation(lines, definition).intersection(span)
        scores = self._scores(lines, span)
        for number in span:
            scores[number] *= max(found.get(number, 0), ELSEWHERE) * (DOCUMENTATION if number in documentation else 1)
        top = max(scores.values()) or 1
        for number in pointed:
            scores[number] += top * POINTED
        costs = {number: estimate_tokens(excerpt(lines[number - 1]) + "\n") for number in span}

        if len(documentation) <= SHORT_DOCUMENTATION and sum(costs.values()) <= allowance:
            chosen = set(span)
        else:
            values = _with_neighbours(scores, [number for number in span if number not in documentation])
            values = {number: value + found.get(number, 0) * top * PRIOR for number, value in values.items()}
            values |= {number: scores[number] for number in documentation if scores[number] >= DOC_BAR * top}
            chosen = set[int]()
            for number in sorted(values, key=lambda number: -values[number]):
                wanted = {number}
                if signature and number not in documentation:
                    wanted.update(_enclosing(lines, number, span.start))
                allowance -= sum(costs[one] for one in wanted - chosen)
                if chosen and (allowance < 0 or (not signature and values[number] < FLOOR * top)):
                    break
                chosen |= wanted
            chosen = _bridged(chosen | signature & costs.keys(), costs)
        hits = sorted((number for number in sorted(chosen) if scores[number]), key=lambda number: -scores[number])
        return Excerpt(sorted(chosen | signature), hits[:MOST_HITS])

    def _scores(self, lines: list[str], span: range) -> dict[int, float]:
        """The worth of the query's words on each line. A word that is on many of them tells them apart less."""
        held = {number: set(terms_of(lines[number - 1])) for number in span}
        scores = dict.fromkeys(span, 0.0)
        for _, worth, forms in self._words:
            holders = [number for number, terms in held.items() if not forms.keys().isdisjoint(terms)]
            for number in holders:
                share = max(forms[term] for term in held[number].intersection(forms))
                scores[number] += worth * share / len(holders) ** SPREAD
        return scores


def _documentation(lines: list[str], definition: Definition | None) -> set[int]:
    """The comment above a definition, and its docstring."""
    if definition is None:
        return set()
    above = enumerate(lines[definition.first_line - 1 : definition.line - 1], definition.first_line)
    inside = range(definition.signature_end + 1, definition.doc_end + 1)
    return {*(number for number, line in above if _COMMENT.match(line) or not line.strip()), *inside}


def _with_neighbours(scores: dict[int, float], code: list[int]) -> dict[int, float]:
    """What reaches each line from the hits before it and after it."""
    values = dict.fromkeys(code, 0.0)
    for numbers, share in ((code, AFTER), (code[::-1], BEFORE)):
        carried = 0.0
        for number in numbers:
            carried = max(carried * share, scores[number])
            values[number] += carried
    return values


def _enclosing(lines: list[str], number: int, first: int) -> Iterator[int]:
    """The lines that open the blocks around a line. A statement misleads without its conditions."""
    depth = indent(lines[number - 1]) if lines[number - 1].strip() else 0
    for above in range(number - 1, first - 1, -1):
        if re.search(r"\w", lines[above - 1]) and indent(lines[above - 1]) < depth:
            depth = indent(lines[above - 1])
            yield above


def _bridged(chosen: set[int], costs: dict[int, int]) -> set[int]:
    gaps = (range(before + 1, after) for before, after in pairwise(sorted(chosen)))
    return chosen.union(*(gap for gap in gaps if sum(costs[number] for number in gap) <= BRIDGE_TOKENS))
