"""From a query to evidence: the best definitions, each cut to its share of a small model's attention."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from threading import Event
from typing import NamedTuple

from ..core.events import Emit
from ..core.evidence import Evidence, file_evidence, text_evidence
from ..core.syntax import code_names
from ..core.text import estimate_tokens
from .excerpts import Cutter, Excerpt
from .query import Word, read_query
from .ranking import Hit, rank
from .store import Index
from .symbols.leaning import MOST_LEANED_ON, is_constant, leaned_on
from .symbols.model import FUNCTIONS, TYPES, Definition, Symbol
from .symbols.resolving import Resolver
from .terms import TOKEN
from .values import ValueLine, value_lines

TOTAL_TOKENS = 3300
HEADING_TOKENS = 15
FIRST_TOKENS = 900
"""So much is cut tightly, since a small model reads no more. Then the hits are gone through again."""
LEAST_TOKENS = 110
FULLER_TOKENS = 300
"""The least for a function, the first time and the second."""
CHANCE_TOKENS = 490
"""Added for a function, times the root of its chance."""
OTHER_SHARE = 0.4
"""Settings, prose and classes are read line by line, so they get this share of what a function does."""
DOCUMENTATION_CHANCE = 0.3
"""The best passage of documentation gets the tokens of a hit with this chance."""

LEANING_HITS = 2
"""So many of the best hits are followed by what they lean on."""
LEANED_ON_TOKENS = 60
BEST_LINES = 2
NEAR_LINES = 15
SHORT_CALLEE_LINES = 5


class Found(NamedTuple):
    evidence: list[Evidence]
    absent: list[str]
    by_meaning: bool


def search(index: Index, text: str, emit: Emit, stop: Event) -> Found:
    query = read_query(text)
    ranking = rank(index, query, emit, stop)
    page = _Page(index, ranking.words)
    # A file may have been cut short since it was indexed, a moment ago.
    groups = _by_definition(hit for hit in ranking.hits if hit.passage.last <= len(index.lines(hit.path)))
    for place, hits in enumerate(groups):
        if page.tokens >= FIRST_TOKENS:
            break
        chosen = page.add_hits(hits, LEAST_TOKENS)
        if place < LEANING_HITS:
            page.add_leaned_on(hits[0], chosen)
        if place == 0:
            page.add_values(value_lines(index, ranking, query))
        if place == 0 and ranking.documentation:
            page.add_hits([replace(ranking.documentation, chance=DOCUMENTATION_CHANCE)], LEAST_TOKENS)
    for hits in groups:
        if page.tokens >= TOTAL_TOKENS:
            break
        page.add_hits(hits, FULLER_TOKENS)
    notes = [
        text_evidence("note", path, f"{path} exists, but has no text to show.")
        for path in ranking.textless[:3]
    ]
    return Found(page.evidence + notes, _with_whole_names(ranking.absent, text), ranking.by_meaning)


def _with_whole_names(absent: list[str], text: str) -> list[str]:
    """If `flush` occurs nowhere, neither does `cache.flush` or `--flush`."""
    whole = [name for name in code_names(text) if not set(absent).isdisjoint(TOKEN.findall(name))]
    return list(dict.fromkeys([*absent, *whole]))


def _by_definition(hits: Iterable[Hit]) -> list[list[Hit]]:
    """The passages of one long function are shown together."""
    groups: dict[tuple[str, int], list[Hit]] = {}
    for hit in hits:
        start = hit.passage.head if hit.passage.kind in FUNCTIONS else hit.passage.first
        groups.setdefault((hit.path, start), []).append(hit)
    return list(groups.values())


class _Page:
    """Evidence that grows. Only a line that gives a value may stand in it twice."""

    def __init__(self, index: Index, words: list[Word]) -> None:
        self.evidence: list[Evidence] = []
        self.tokens = 0
        self._index = index
        self._cutter = Cutter(words)
        self._resolver = Resolver(index)
        self._shown: set[tuple[str, int]] = set()

    def add_hits(self, hits: list[Hit], least: int) -> Excerpt:
        path, passage = hits[0].path, hits[0].passage
        allowance = least + CHANCE_TOKENS * sum(hit.chance for hit in hits) ** 0.5
        allowance *= 1 if passage.kind in FUNCTIONS else OTHER_SHARE
        best = max(hit.chance for hit in hits)
        found = {
            number: (hit.chance / best) ** 0.5
            for hit in hits
            for number in range(hit.passage.first, hit.passage.last + 1)
        }
        definition = (
            self._index.symbols(path).definitions[passage.definition] if passage.definition >= 0 else None
        )
        pointed = [line for hit in hits for line in hit.lines]
        lines, is_prose = self._index.lines(path), self._index.role(path) == "prose"
        chosen = self._cutter.cut(lines, found, definition, pointed, int(allowance), is_prose=is_prose)
        self._add(path, passage.label, chosen)
        return chosen

    def add_leaned_on(self, hit: Hit, chosen: Excerpt) -> None:
        path = hit.path
        for other, one in self._leaned_on(hit, chosen):
            lines = self._index.lines(other)
            span = [one.line] if one.kind in TYPES else range(one.first_line, one.last_line + 1)
            if span[-1] <= len(lines):
                cut = self._cutter.cut(lines, dict.fromkeys(span, 1), one, [one.line], LEANED_ON_TOKENS)
                self._add(other, one.qualified, cut, leaned_on=True)
        # What comes from a package has no definition here, so its import stands in.
        best = " ".join(self._index.lines(path)[line - 1] for line in chosen.hits[:BEST_LINES])
        names = set(re.findall(r"[\w$]+", best))
        imports = self._index.symbols(path).imports
        taken = [one.line for one in imports if one.alias in names and not one.module.startswith(".")]
        self._add(path, "", Excerpt(taken[:1], []), leaned_on=True)

    def add_values(self, found: list[ValueLine]) -> None:
        """They do not count as shown, which would leave a gap in their definitions further down."""
        for one in found:
            if one.how != "maybe" or (one.path, one.line) not in self._shown:
                text = self._index.lines(one.path)[one.line - 1]
                piece = file_evidence(one.path, one.line, text, one.label)
                piece["hits"], piece["gives_value"], piece["value"] = [one.line], one.how, one.value
                self.evidence.append(piece)
                self.tokens += HEADING_TOKENS + estimate_tokens(text)

    def _leaned_on(self, hit: Hit, chosen: Excerpt) -> list[Symbol]:
        """The constants that are used near the hits, and then the small things that the best lines use."""

        def used(lines: list[int]) -> list[Symbol]:
            return [symbol for line in lines for symbol in leaned_on(self._resolver, hit.path, line, line)]

        near = sorted(chosen.lines, key=lambda line: min((abs(line - hit) for hit in chosen.hits), default=0))
        by_best = used(chosen.hits[:BEST_LINES])
        wanted = [symbol for symbol in by_best + used(near[:NEAR_LINES]) if is_constant(symbol.definition)]
        # In `res.send = function …`, `res` is only where the function is kept.
        owner = hit.passage.label.rpartition(".")[0] if hit.passage.kind in FUNCTIONS else None
        wanted += [one for one in by_best if _is_small(one.definition) and one.definition.qualified != owner]
        fresh = [one for one in dict.fromkeys(wanted) if (one.path, one.definition.line) not in self._shown]
        return fresh[:MOST_LEANED_ON]

    def _add(self, path: str, label: str, chosen: Excerpt, *, leaned_on: bool = False) -> None:
        """A piece for each run of lines."""
        lines = self._index.lines(path)
        fresh = [
            number for number in chosen.lines if (path, number) not in self._shown and number <= len(lines)
        ]
        self._shown.update((path, number) for number in fresh)
        for _, run in groupby(enumerate(fresh), lambda pair: pair[1] - pair[0]):
            written = [number for _, number in run if lines[number - 1].strip()]
            # A closing bracket on its own is not worth a heading.
            if any(re.search(r"\w", lines[number - 1]) for number in written):
                first, last = written[0], written[-1]
                text = "\n".join(map(self._cutter.shown, lines[first - 1 : last]))
                hits = [number for number in chosen.hits if first <= number <= last]
                self.evidence.append({**file_evidence(path, first, text, label), "hits": hits})
                if leaned_on:
                    self.evidence[-1]["leaned_on"] = True
                self.tokens += HEADING_TOKENS + estimate_tokens(text)


def _is_small(one: Definition) -> bool:
    """Of a class only the first line is shown."""
    is_short = one.kind in FUNCTIONS and one.last_line - one.doc_end <= SHORT_CALLEE_LINES
    return is_short or one.kind in ("constant", "variable", "class")
