"""Where a failure's fault may be, likeliest first. No model is asked."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import cast

from ..core.edits import Failing, Located, SuspectLine, Target, TracedLines
from ..core.paths import path_tokens
from ..core.text import clip_middle
from ..index.store import Index
from ..index.symbols.leaning import leaned_on
from ..index.symbols.lookup import definitions_around
from ..index.symbols.model import FUNCTIONS, VALUES, Symbol
from ..index.symbols.resolving import Resolver
from ..tools.indexed import with_index
from ..tools.tool import ToolContext
from ..tools.traces.changes import Changes
from ..tools.traces.diagnosis import Diagnosis, diagnose_all
from ..tools.traces.places import Place, ProjectSources
from ..tools.traces.reading import read_failures
from ..tools.traces.report import report
from ..tools.traces.stretches import lines_of_test
from ..tools.traces.suspects import find_suspects, is_test
from .failures import describe_failure
from .naming import named_definitions
from .objections import is_test_file, judges
from .staging import Candidate
from .targets import MAX_TARGETS, Targets, located

MAX_DIAGNOSES = 6
MAX_UNCOMMITTED = 5
MAX_TEST_FILES = 3
TEST_CHARS = 1200
MAX_LINES = 400
# What each sign adds to a place's score. The nth place of a list gets an nth of it.
NAMED, RAISED, CAUSE, UNCOMMITTED, CALLED, ON_STACK, DEEPER = 6.0, 3.0, 2.0, 2.5, 2.0, 1.2, 0.9
TRACED = 8.0
NOT_RUN = 0.2
"""What is left of the score of a function that no failing test runs."""
OF_ITS_PLACE = 0.3
"""What a line gains from lying in the likeliest place, where tracing gives it up to 1."""
NO_PLACE = "The output leads to no code in this project that I could change."
SHOWN_FINDINGS = ("error", "cause")


def locate_failure(context: ToolContext, failing: Failing, traced: TracedLines) -> Located:
    output, words, check, tests = failing["output"], failing["words"], failing["check"], failing["tests"]
    project = ProjectSources(context)
    diagnoses = diagnose_all(read_failures(output), project)
    diagnoses = ([one for one in diagnoses if _is_among(one, tests)] or diagnoses)[:MAX_DIAGNOSES]
    findings = report(diagnoses[:1], project, "")["findings"] if diagnoses else []
    findings = [one for one in findings if one["kind"] in SHOWN_FINDINGS]
    failure = describe_failure([one.failure for one in diagnoses], output, project)

    def find(index: Index) -> Located:
        ranking = _Ranking(Resolver(index), project, check)
        ranking.add(NAMED, named_definitions(ranking.resolver, words, plain_words=False))
        for rank, diagnosis in enumerate(diagnoses):
            ranking.add_failure(diagnosis.origin, 1 / (1 + rank))
        if not ranking.scores:
            ranking.add_used_by_tests(f"{check}\n{' '.join(tests)}\n{output[-4000:]}")
        ranking.add_traced(traced)
        ranking.add_uncommitted()
        targets = ranking.targets()
        why_none = next(iter(ranking.makers.refusals), NO_PLACE)
        # A long table of cases may stand above the test's own lines.
        found = located(targets, why_none, findings, clip_middle(ranking.test, TEST_CHARS), failure)
        return {**found, "lines": ranking.lines(traced)}

    return with_index(context, find)


def _is_among(diagnosis: Diagnosis, tests: Sequence[str]) -> bool:
    names = [diagnosis.failure.test, *(frame.function for frame in diagnosis.failure.frames[-1:])]
    ends = [re.split(r"::|\.| [>\u203a] ", name.partition("[")[0])[-1] for name in names if name]
    marks = [
        *ends,
        diagnosis.failure.message.partition("\n")[0] if diagnosis.failure.stage == "build" else "",
    ]
    return any(
        re.search(rf"(?<!\w){re.escape(mark)}(?!\w)", test) for mark in marks if mark for test in tests
    )


class _Ranking:
    def __init__(self, resolver: Resolver, project: ProjectSources, check: str) -> None:
        self.resolver, self._project, self._check = resolver, project, check
        self.makers = Targets(resolver, Candidate(project.workspace.root))
        self._paths = set(resolver.index.paths())
        self.scores: dict[Symbol | tuple[str, int], float] = defaultdict(float)
        self._lines: dict[Symbol, list[int]] = defaultdict(list)
        self._earlier: dict[Symbol, str] = {}
        self.test = ""

    def add(self, weight: float, symbols: Sequence[Symbol]) -> None:
        usable = [
            one for one in symbols if one.definition.kind in FUNCTIONS | VALUES and not is_test_file(one.path)
        ]
        for rank, symbol in enumerate(dict.fromkeys(self._whole(one) for one in usable)):
            self.scores[symbol] += weight / (1 + rank / 2)

    def add_failure(self, diagnosis: Diagnosis, share: float) -> None:
        places = [place for place in diagnosis.places if place.code and place.source.path in self._paths]
        tests = [place for place in places if self._is_test(place)]
        own = [place for place in places if place not in tests]
        for rank, place in enumerate(own):
            self._add_line(place.source.path, place.line or 1, share * (ON_STACK / rank if rank else RAISED))
        for binding in diagnosis.cause.shown if diagnosis.cause else []:
            if binding.source.path in self._paths and not is_test_file(binding.source.path):
                self._add_line(binding.source.path, binding.line, share * CAUSE)
        for starts, weight in ((tests[:3], 0.5 if own else 1), (own[:1], 0.5)):
            suspects = find_suspects(self.resolver, starts)
            self.add(share * weight * CALLED, suspects.called)
            self.add(share * weight * DEEPER, suspects.deeper)
            if starts and starts[0] in tests and not self.test:
                stretches = lines_of_test(starts[0], suspects.lines[starts[0].source.path])
                self.test = "\n".join(stretch.text for stretch in stretches)

    def add_used_by_tests(self, text: str) -> None:
        """With no trace, as after a hang: what the named tests use, or all of a small project's."""
        named = {token.removeprefix("./").partition(":")[0] for token in path_tokens(text)} & self._paths
        tests = [path for path in sorted(self._paths) if is_test_file(path)]
        for path in sorted(named)[:MAX_TEST_FILES] or (tests if len(tests) <= MAX_TEST_FILES else []):
            lines = self.resolver.index.lines(path)
            used = leaned_on(self.resolver, path, 1, len(lines))
            self.add(CALLED, used)
            inner = [(one.path, one.definition.line, one.definition.last_line) for one in used[:MAX_TARGETS]]
            self.add(DEEPER, [one for place in inner for one in leaned_on(self.resolver, *place)])
            self.test = self.test or "\n".join(lines)

    def add_traced(self, traced: TracedLines) -> None:
        lines = [
            (score, path, line)
            for path, scores in traced.items()
            if path in self._paths and not is_test_file(path)
            for line, score in scores.items()
        ]
        # Each suspect line is one more chance to hold the fault, so a getter counts for little.
        squares: dict[Symbol | tuple[str, int], list[float]] = defaultdict(list)
        for score, path, line in sorted(lines, reverse=True):
            squares[place := self._holder(path, line)].append(score**2)
            if isinstance(place, Symbol):
                self._lines[place].append(line)
        for place in self.scores if squares else ():
            if isinstance(place, Symbol) and place.definition.kind in FUNCTIONS and place not in squares:
                self.scores[place] *= NOT_RUN
        worths = {place: math.sqrt(some[0] * sum(some)) for place, some in squares.items()}
        top = max(worths.values(), default=0) or 1
        for place, worth in worths.items():
            self.scores[place] += TRACED * worth / top

    def add_uncommitted(self) -> None:
        """A change counts most in code that the failure leads to, but code cannot follow every call."""
        changes, index = Changes(self._project), self.resolver.index
        changed: dict[Symbol, list[int]] = defaultdict(list)
        for path in dict.fromkeys(path for path, _ in changes.hunks if index.role(path) == "source"):
            for hunk, lines in changes.touching(path, range(1, len(index.lines(path)) + 1)):
                for line in lines:
                    if isinstance(symbol := self._holder(path, line), Symbol):
                        changed[symbol].append(line)
                        self._earlier[symbol] = hunk.text
        for symbol, lines in changed.items():
            if symbol in self.scores or len(changed) <= MAX_UNCOMMITTED:
                self.scores[symbol] += UNCOMMITTED if symbol in self.scores else UNCOMMITTED / 2
                self._lines[symbol][:0] = lines

    def targets(self) -> list[Target]:
        ranked = self._ranked()
        # The script that the check runs is the judge too, so it is the last resort.
        ranked = [one for one in ranked if not judges(one[0], self._check)] or ranked
        parts = [self._parts(place) for place in ranked[:MAX_TARGETS]]
        # The further parts of a long definition take turns with the next suspects.
        order = sorted(
            (
                (rank + 1.5 * depth, part)
                for depth, row in enumerate(zip_longest(*parts))
                for rank, part in enumerate(row)
                if part
            ),
            key=lambda pair: pair[0],
        )
        return [part for _, part in order]

    def lines(self, traced: TracedLines) -> list[SuspectLine]:
        ranked = self._ranked()
        top = max((score for scores in traced.values() for score in scores.values()), default=0) or 1
        found: dict[tuple[str, int], tuple[float, str]] = {}
        for rank, place in enumerate(ranked):
            if judges(path := place[0], self._check):
                continue
            one = place.definition if isinstance(place, Symbol) else None
            for line in range(one.line, one.last_line + 1) if one else [cast(int, place[1])]:
                # A default or a constant is never seen to run, and may be the fault all the same.
                if (ran := traced.get(path, {}).get(line, 0)) or rank < MAX_TARGETS:
                    score = ran / top + OF_ITS_PLACE * self.scores[place] / (self.scores[ranked[0]] or 1)
                    found.setdefault((path, line), (score, one.qualified if one else ""))
        best = sorted(found.items(), key=lambda pair: -pair[1][0])[:MAX_LINES]
        return [{"path": path, "line": line, "name": name} for (path, line), (_, name) in best]

    def _ranked(self) -> list[Symbol | tuple[str, int]]:
        return sorted(self.scores, key=lambda place: -self.scores[place])

    def _parts(self, place: Symbol | tuple[str, int]) -> list[Target]:
        if not isinstance(place, Symbol):
            return self.makers.at(*place)
        parts = self.makers.of(place, self._lines[place])
        hunk = self._earlier.get(place, "")
        if hunk and len(hunk) < TEST_CHARS:
            for part in parts:
                part["context"] = f"{part['context']}\n\nChanged since the last commit:\n{hunk}".strip()
        return parts

    def _add_line(self, path: str, line: int, weight: float) -> None:
        place = self._holder(path, line)
        self.scores[place] += weight
        if isinstance(place, Symbol):
            self._lines[place].append(line)

    def _holder(self, path: str, line: int) -> Symbol | tuple[str, int]:
        around = definitions_around(self.resolver.index.symbols(path), line)
        whole = [one for one in around if one.kind in FUNCTIONS] or [
            one for one in around if one.kind in VALUES
        ]
        return Symbol(path, whole[0]) if whole else (path, line)

    def _whole(self, symbol: Symbol) -> Symbol:
        """An attribute or a local value is changed with the function that sets it."""
        holder = self._holder(symbol.path, symbol.definition.line)
        return holder if isinstance(holder, Symbol) and symbol.definition.kind in VALUES else symbol

    def _is_test(self, place: Place) -> bool:
        path = place.source.path
        is_asserting = judges(path, self._check) and "assert" in place.code
        return is_test(place.source, place.line) or is_test_file(path) or is_asserting
