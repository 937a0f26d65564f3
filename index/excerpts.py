"""The lines of a passage that are worth their tokens: all of a short one, and of a long one those near its hits."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.lines import excerpt, indent
from ..core.text import estimate_tokens
from .passages import Passage
from .query import Query
from .symbols.model import FUNCTIONS, Definition
from .terms import terms_of

AFTER = 0.85
"""The share of a hit's worth that reaches the next line."""
BEFORE = 0.7
DOCUMENTATION = 0.5
LONG_DOCUMENTATION = 4
BRIDGE_TOKENS = 20
"""A gap that is cheaper than a new piece's heading is closed."""
MOST_HITS = 5

_COMMENT = re.compile(r"\s*(?:#(?:\s|$)|//|/\*|\*(?:\s|/|$))")


class Excerpt(NamedTuple):
    lines: list[int]
    hits: list[int]
    """Best first."""


def line_scores(query: Query, worth: list[float], lines: list[str], passage: Passage) -> dict[int, float]:
    """For each line, the worth of the query's words on it. A word on many of the lines tells them apart less."""
    held = {number: set(terms_of(lines[number - 1])) for number in range(passage.first, passage.last + 1)}
    scores = dict.fromkeys(held, 0.0)
    anywhere = set[int]().union(*held.values())
    for word, word_worth in zip(query.words, worth, strict=True):
        forms = {term: share for term, share in (word.others | {word.term: 1}).items() if term in anywhere}
        holders = {
            number: max(forms[term] for term in terms.intersection(forms))
            for number, terms in held.items()
            if not terms.isdisjoint(forms)
        }
        for number, share in holders.items():
            scores[number] += word_worth * share / len(holders) ** SPREAD
    return scores


SPREAD = 0.3
FLOOR = 0.0


def choose(
    lines: list[str],
    passage: Passage,
    definition: Definition | None,
    scores: dict[int, float],
    pointed: list[int],
    allowance: int,
) -> Excerpt:
    documentation = _documentation(lines, passage, definition)
    scores = {
        number: score * (DOCUMENTATION if number in documentation else 1) for number, score in scores.items()
    }
    top = max(scores.values()) or 1
    for number in pointed:
        scores[number] += top
    hits = sorted((number for number in scores if scores[number]), key=lambda number: -scores[number])
    costs = {number: estimate_tokens(excerpt(lines[number - 1]) + "\n") for number in scores}
    if len(documentation) <= LONG_DOCUMENTATION and sum(costs.values()) <= allowance:
        chosen = set(scores)
    else:
        code = [number for number in scores if number not in documentation]
        values = _spread(scores, code) | {number: scores[number] for number in documentation}
        summary = next((number for number in sorted(documentation) if re.search(r"\w", lines[number - 1])), 0)
        order = sorted(values, key=lambda number: -values[number])
        chosen = set[int]()
        for number in order:
            if number in documentation:
                if values[number] < DOC_BAR * top and number != summary:
                    continue
                wanted = {
                    number,
                    *(near for near in (number + 1,) if near in documentation and number != summary),
                }
            else:
                wanted = {number, *_enclosing(lines, number, passage.first)}
            cost = sum(costs[one] for one in wanted - chosen)
            if chosen and cost > allowance:
                break
            chosen |= wanted
            allowance -= cost
        chosen = _bridged(chosen, costs)
    if definition and definition.kind in FUNCTIONS:
        chosen.add(definition.line)
    return Excerpt(sorted(chosen), [number for number in hits if number in chosen][:MOST_HITS])


DOC_BAR = 0.6


def _documentation(lines: list[str], passage: Passage, definition: Definition | None) -> set[int]:
    """The comment above a definition, and its docstring."""
    if definition is None:
        return set()
    above = (n for n in range(definition.first_line, definition.line) if _COMMENT.match(lines[n - 1]))
    inside = range(definition.signature_end + 1, definition.doc_end + 1)
    return {number for number in (*above, *inside) if passage.first <= number <= passage.last}


def _spread(scores: dict[int, float], code: list[int]) -> dict[int, float]:
    """Each line's own score, and what reaches it from the hits before and after it."""
    values = {number: 0.0 for number in code}
    for numbers, share in ((code, AFTER), (code[::-1], BEFORE)):
        carried = 0.0
        for number in numbers:
            carried = max(carried * share, scores[number])
            values[number] += carried
    return values


def _enclosing(lines: list[str], number: int, first: int) -> Iterable[int]:
    """The lines that open the blocks around a line. A statement misleads without its conditions."""
    depth = indent(lines[number - 1]) if lines[number - 1].strip() else 0
    for above in range(number - 1, first - 1, -1):
        if depth == 0:
            return
        if lines[above - 1].strip() and indent(lines[above - 1]) < depth:
            depth = indent(lines[above - 1])
            yield above


def _bridged(chosen: set[int], costs: dict[int, int]) -> set[int]:
    ordered = sorted(chosen)
    gaps = (range(before + 1, after) for before, after in zip(ordered, ordered[1:], strict=False))
    return chosen.union(*(gap for gap in gaps if sum(costs[number] for number in gap) <= BRIDGE_TOKENS))
