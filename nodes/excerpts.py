"""Cutting evidence to the question and to a budget of tokens."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, zip_longest
from textwrap import dedent

from ..core.evidence import Evidence
from ..core.text import estimate_tokens
from ..core.words import key_words
from .nesting import owners

MAX_LINE_CHARS = 400
HEADING_TOKENS = 18
SMALLEST_EXCERPT = 40
# How much of a matching line's score passes to the lines around it, by distance. Values follow names.
_NEARNESS = {0: 1.0, 1: 0.6, 2: 0.45, 3: 0.3, 4: 0.2, 5: 0.15, -1: 0.4, -2: 0.2}


@dataclass(frozen=True)
class Excerpt:
    """Some lines of one piece of evidence, by their index in it."""

    evidence: Evidence
    lines: dict[int, str]
    whole: bool

    @cached_property
    def owners(self) -> dict[int, list[int]]:
        return owners(self.lines)

    def number(self, index: int) -> int:
        return (self.evidence["line"] or 1) + index

    @property
    def places(self) -> set[tuple[str, int]]:
        return {(self.evidence["path"] or self.evidence["label"], self.number(at)) for at in self.lines}

    @property
    def text(self) -> str:
        """Without blank lines or shared indentation, which cost tokens and say nothing."""
        runs = groupby(enumerate(self.lines), key=lambda pair: pair[1] - pair[0])
        blocks = ("\n".join(filter(str.strip, (self.lines[at] for _, at in run))) for _, run in runs)
        return "\n...\n".join(dedent(block) for block in blocks if block)

    @property
    def heading(self) -> str:
        label, path = self.evidence["label"], self.evidence["path"]
        if self.evidence["kind"] != "file":
            return label
        return f"In {path} ({label})" if label and not label.startswith("lines ") else f"In {path}"


def render(excerpts: list[Excerpt]) -> str:
    """Line numbers are left out, since a small model takes them for values."""
    return "\n\n".join(
        "{}:\n```\n{}\n```".format(heading, "\n...\n".join(excerpt.text for excerpt in group))
        for heading, group in groupby(excerpts, key=lambda excerpt: excerpt.heading)
    )


def choose_excerpts(
    groups: list[list[Evidence]], query: str, budget: int, before: list[Excerpt]
) -> list[Excerpt]:
    """Take each call's best evidence in turn, until the budget is spent. What was shown is left out."""
    words = set(key_words(query))
    ranked = [evidence for rank in zip_longest(*groups) for evidence in rank if evidence]
    shown = {place for excerpt in before for place in excerpt.places}
    excerpts: list[Excerpt] = []
    for position, evidence in enumerate(ranked):
        # No piece may crowd out the other calls' best ones, nor all of the runners-up.
        rivals = max(len(groups) - position, 1.5 if position < len(ranked) - 1 else 1)
        share = max(int(budget / rivals), min(budget, 2 * SMALLEST_EXCERPT)) - HEADING_TOKENS
        if share < SMALLEST_EXCERPT and (excerpts or before):
            break
        excerpt = _cut(evidence, words, max(share, SMALLEST_EXCERPT))
        if 2 * len(excerpt.places - shown) > len(excerpt.places):
            shown |= excerpt.places
            excerpts.append(excerpt)
            budget -= estimate_tokens(render([excerpt]))
    headings = [excerpt.heading for excerpt in excerpts]
    return sorted(excerpts, key=lambda excerpt: (headings.index(excerpt.heading), min(excerpt.places)))


def _cut(evidence: Evidence, words: set[str], budget: int) -> Excerpt:
    original = evidence["text"].rstrip().split("\n")
    lines = [
        _shorten(line, words, min(max(MAX_LINE_CHARS, 3 * budget // len(original)), 3 * budget))
        for line in original
    ]
    kept: dict[int, str] = {}
    for index in _by_relevance(lines, words, ends_matter=evidence["kind"] in ("command", "input")):
        cost = estimate_tokens(lines[index]) + 1
        if cost > budget and kept:
            break
        kept[index], budget = lines[index], budget - cost
    whole = len(kept) == len(lines) and lines == original
    return Excerpt(evidence, dict(sorted(kept.items())) if any(kept.values()) else {}, whole)


def _by_relevance(lines: list[str], words: set[str], ends_matter: bool) -> list[int]:
    """Line indexes, the most relevant first. With no match that is the top, or for output the end."""
    matches = [words.intersection(key_words(line)) for line in lines]
    spread = Counter(word for match in matches for word in match)
    owners_of = owners(dict(enumerate(lines)))
    scores = [0.0] * len(lines)
    for index, match in enumerate(matches):
        weight = sum(math.log(1 + len(lines) / spread[word]) for word in match)
        for distance, share in _NEARNESS.items() if match else ():
            if 0 <= index + distance < len(lines):
                scores[index + distance] = max(scores[index + distance], weight * share)
        for owner in owners_of[index][-2:] if match else ():
            scores[owner] = max(scores[owner], weight * 0.7)
    return sorted(range(len(lines)), key=lambda index: (-scores[index], -index if ends_matter else index))


def _shorten(line: str, words: set[str], limit: int) -> str:
    """Of a very long line, the stretch that holds most of the question's words."""
    if len(line) <= limit:
        return line
    starts = range(0, len(line) - limit // 2, limit // 2)
    best = max(starts, key=lambda start: len(words.intersection(key_words(line[start : start + limit]))))
    return ("…" if best else "") + line[best : best + limit] + ("…" if best + limit < len(line) else "")
