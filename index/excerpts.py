"""The lines of a hit that are worth their tokens: all of a short one, or those near the words found."""

import re
from collections.abc import Iterable, Iterator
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
"""What a line counts that is in the same function as the passages found, but outside them."""
REACH_LINES = 60
DOCUMENTATION = 0.5
"""What a line of a docstring counts. Its paragraph is kept only if it then comes near the best line."""
NEARLY = 0.4
SHORT_DOCUMENTATION_LINES = 4
PARAGRAPH_LINES = 8
"""Up to this length a paragraph is kept whole or not at all, since half a sentence misleads."""
BRIDGE_TOKENS = 25
"""A gap that costs about what a new piece's heading does is closed."""
MOST_HITS = 5

_COMMENT = re.compile(r"\s*(?:#(?:\s|$)|//|/\*|\*(?:\s|/|$)|$)")
_TAG = re.compile(r"[\s/*#]*(?:[@:][a-z]|\.\. |- )")


class Excerpt(NamedTuple):
    lines: list[int]
    hits: list[int]
    """Best first."""


class Cutter:
    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._typed = re.compile("|".join(re.escape(word.typed) for word in words if word.typed), re.I)

    def shown(self, line: str) -> str:
        """The line, or of a very long one the part around a word of the query."""
        match = self._typed.search(line) if len(line) > MAX_LINE_CHARS else None
        return excerpt(line, match.start() if match else 0)

    def cut(
        self,
        lines: list[str],
        found: dict[int, float],
        definition: Definition | None,
        pointed: list[int],
        allowance: int,
        *,
        is_prose: bool = False,
    ) -> Excerpt:
        """`found` weighs each line of the passages found, from 0 to 1. The `pointed` ones come first."""
        span, signature = range(min(found), max(found) + 1), set[int]()
        if definition and definition.kind in FUNCTIONS:
            last = min(definition.last_line, span[-1] + REACH_LINES, len(lines))
            span = range(max(definition.first_line, span[0] - REACH_LINES), last + 1)
            signature = {definition.line}
        documentation = _documentation(lines, definition).intersection(span)
        scores = self._scores(lines, span)
        for number in span:
            scores[number] *= max(found.get(number, 0), ELSEWHERE)
            scores[number] *= DOCUMENTATION if number in documentation else 1
        top = max(scores.values()) or 1
        for number in scores.keys() & pointed:
            scores[number] += top
        costs = {number: estimate_tokens(excerpt(lines[number - 1]) + "\n") for number in span}

        chosen = set(span)
        if len(documentation) > SHORT_DOCUMENTATION_LINES or sum(costs.values()) > allowance:
            values = _with_neighbours(scores, [number for number in span if number not in documentation])
            values |= {number: scores[number] for number in documentation if scores[number] >= NEARLY * top}
            # A docstring's opening says in words what the code does, so it has the room that is left.
            documented = _paragraphs(lines, documentation)
            values = dict.fromkeys(next(iter(documented.values()), list[int]()), 0.0) | values
            paragraphs = _paragraphs(lines, span) if is_prose else documented
            chosen.clear()
            for number in sorted(values, key=lambda number: (-values[number], -found.get(number, 0), number)):
                wanted = {number, *paragraphs.get(number, ())}
                if signature and number not in documentation:
                    wanted.update(_enclosing(lines, number, span[0]))
                allowance -= sum(costs[one] for one in wanted - chosen)
                if chosen and allowance < 0:
                    break
                chosen |= wanted
            chosen = _bridged(chosen | signature.intersection(span), costs)
        hits = sorted((number for number in chosen if scores[number]), key=lambda one: (-scores[one], one))
        return Excerpt(sorted(chosen | signature), hits[:MOST_HITS])

    def _scores(self, lines: list[str], span: range) -> dict[int, float]:
        """The worth of the query's words on each line. A word on many of them tells them apart less."""
        held = {number: set(terms_of(lines[number - 1])) for number in span}
        scores = dict.fromkeys(span, 0.0)
        for word in self._words:
            holders = [number for number, terms in held.items() if not terms.isdisjoint(word.forms)]
            for number in holders:
                share = max(word.forms[term] for term in held[number].intersection(word.forms))
                scores[number] += word.weight * share / len(holders) ** 0.5
        return scores


def _documentation(lines: list[str], definition: Definition | None) -> set[int]:
    """The comment above a definition, and its docstring."""
    if definition is None:
        return set()
    above = enumerate(lines[definition.first_line - 1 : definition.line - 1], definition.first_line)
    inside = range(definition.signature_end + 1, definition.doc_end + 1)
    return {*(number for number, line in above if _COMMENT.match(line)), *inside}


def _paragraphs(lines: list[str], numbers: Iterable[int]) -> dict[int, list[int]]:
    """For each line of a short paragraph, all of its lines. A tag such as `@param` starts a new one."""
    found: list[list[int]] = []
    for number in sorted(numbers):
        if re.search(r"\w", line := lines[number - 1]):
            if not found or found[-1][-1] != number - 1 or _TAG.match(line):
                found.append([])
            found[-1].append(number)
    return {number: one for one in found if len(one) <= PARAGRAPH_LINES for number in one}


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
        if indent(lines[above - 1]) < depth and re.search(r"\w", lines[above - 1]):
            depth = indent(lines[above - 1])
            yield above


def _bridged(chosen: set[int], costs: dict[int, int]) -> set[int]:
    gaps = (range(before + 1, after) for before, after in pairwise(sorted(chosen)))
    return chosen.union(*(gap for gap in gaps if sum(costs[number] for number in gap) <= BRIDGE_TOKENS))
