"""The code that the model is shown for an error: whole definitions, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...core.evidence import Evidence, Finding, file_evidence, finding
from ...core.lines import excerpt
from ...core.text import estimate_tokens
from ...index.roles import role_of
from ...index.symbols.lookup import definition_around
from ...index.symbols.model import FUNCTIONS, TYPES, Definition, Symbol
from ...index.symbols.resolving import Resolver
from ..git.comparison import uncommitted_hunks
from ..git.hunks import Hunk
from ..indexed import with_index
from .diagnosis import Diagnosis
from .places import Place, ProjectSources
from .source import Source
from .suspects import Suspects, find_suspects, is_test

EVIDENCE_TOKENS = 2000
WHOLE_LINES = 200
"""A longer definition is cut to this many lines around its suspect ones."""
WHOLE_TEST_LINES = 15
NEARBY_LINES = 5
FIRST_FUNCTIONS = 2
MAX_OTHER_HUNKS = 3


@dataclass(frozen=True)
class _Stretch:
    source: Source
    lines: range
    label: str
    hits: list[int] = field(default_factory=list[int])


class Pieces:
    """Collects the evidence for some errors, and the findings that come with it."""

    def __init__(self, project: ProjectSources) -> None:
        self.project = project
        self.evidence: list[Evidence] = []
        self.findings: list[Finding] = []
        self._room = EVIDENCE_TOKENS
        self._shown: set[tuple[str, int]] = set()
        self._hunks: list[tuple[str, Hunk]] | None = None

    def add_errors(self, diagnoses: Sequence[Diagnosis]) -> None:
        """What each error needs most comes before the rest of any."""
        origins = [diagnosis.origin for diagnosis in diagnoses]
        later = [self._add_error(origin) for origin in origins]
        for stretches in later:
            self._add(*stretches)

    def add_test(self, place: Place) -> None:
        """For a test that is named with no failure."""
        self._add(*self._add_under_test([place]))

    def _add_error(self, diagnosis: Diagnosis) -> list[_Stretch]:
        """Adds the most needed pieces, and gives the others."""
        places, cause = [place for place in diagnosis.places if place.code], diagnosis.cause
        tests = [place for place in places if is_test(place.source, place.line)][:3]
        has_run = diagnosis.failure.stage == "run" or diagnosis.failure.is_assertion
        is_placed = diagnosis.scene is not None
        if is_placed and has_run and places[0] in tests and not cause:
            return self._add_under_test(tests)
        first = [_around(place.source, place.line or 1) for place in places[:1] if is_placed]
        first += [_around(one.source, one.line) for one in (cause.shown if cause else [])]
        for path, line in cause.lines if cause else []:
            first += [
                _Stretch(one, range(line, line + 1), "", [line]) for one in [self.project.open(path)] if one
            ]
        self._add(*first)
        if not is_placed:
            return []
        rest = [_around(place.source, place.line or 1) for place in places[1:4]]
        if has_run and (not cause or places[0] in tests):
            suspects = self._suspects(places[:1])
            rest[1:1] = self._whole([*suspects.called, *suspects.deeper][:4])
        self._add_changes([*first, *rest])
        return rest

    def _add_under_test(self, tests: list[Place]) -> list[_Stretch]:
        suspects = self._suspects(tests)
        called, deeper = self._whole(suspects.called), self._whole(suspects.deeper)
        called.sort(key=lambda one: not self._touching(one))
        self._add(*called[:FIRST_FUNCTIONS])
        if not self.findings:
            self.findings += [
                finding("under_test", one.label, "", one.source.path, _line_of_name(one, suspects))
                for one in called[:FIRST_FUNCTIONS]
            ]
        test_lines = [one for place in tests for one in _test_lines(place, suspects.lines[place.source.path])]
        self._add(*test_lines)
        if not self._add_changes([*called, *deeper]):
            # The way from the test to a change may lead through calls that code cannot follow.
            others = [one for one in self._changes() if role_of(one[0]) == "source"]
            for path, hunk in others if len(others) <= MAX_OTHER_HUNKS else []:
                self._add_hunk(path, hunk)
        self._add_changes(test_lines)
        return [*called[FIRST_FUNCTIONS:], *deeper]

    def _suspects(self, places: list[Place]) -> Suspects:
        return with_index(self.project.context, lambda index: find_suspects(Resolver(index), places))

    def _whole(self, symbols: list[Symbol]) -> list[_Stretch]:
        """No frame points into these, so the suspect lines are the changed ones, or else what they return."""
        stretches: list[_Stretch] = []
        for path, definition in symbols:
            if source := self.project.open(path):
                whole = _Stretch(source, _lines(definition), definition.qualified)
                changed = [line for hunk in self._touching(whole) for line in _changed_lines(hunk)]
                returns = [
                    line
                    for line in whole.lines
                    if "".join(source.lines[line - 1 : line]).split()[:1] == ["return"]
                ]
                hits = [line for line in changed if line in whole.lines] or returns[::-1] or [definition.line]
                stretches.append(_cut(source, definition, hits))
        return stretches

    def _changes(self) -> list[tuple[str, Hunk]]:
        """A file that is new as a whole has no earlier version to learn from."""
        if self._hunks is None:
            found = uncommitted_hunks(self.project.context, set(self.project.paths))
            self._hunks = [one for one in found if any(row[:1] in " -" for row in one[1].text.split("\n"))]
        return self._hunks

    def _touching(self, stretch: _Stretch) -> list[Hunk]:
        return [
            hunk
            for path, hunk in self._changes()
            if path == stretch.source.path and any(line in stretch.lines for line in _changed_lines(hunk))
        ]

    def _add_changes(self, stretches: list[_Stretch]) -> bool:
        touched = [(stretch, hunk) for stretch in stretches for hunk in self._touching(stretch)]
        for stretch, hunk in touched:
            line = next(line for line in _changed_lines(hunk) if line in stretch.lines)
            if self._add_hunk(stretch.source.path, hunk) and len(self.findings) < 2 * FIRST_FUNCTIONS:
                detail = "differs from the last commit"
                self.findings.append(finding("uncommitted", stretch.label, detail, stretch.source.path, line))
            self._add(stretch)
        return bool(touched)

    def _add_hunk(self, path: str, hunk: Hunk) -> bool:
        label = f"{path}:{hunk.first}-{hunk.last} uncommitted change"
        piece: Evidence = {
            "kind": "command",
            "label": label,
            "path": path,
            "line": hunk.first,
            "text": hunk.text,
        }
        return piece not in self.evidence and self._fits(piece)

    def _add(self, *stretches: _Stretch) -> None:
        for stretch in stretches:
            path, lines = stretch.source.path, stretch.lines
            places = {(path, line) for line in lines}
            text = "\n".join(map(excerpt, stretch.source.lines[lines.start - 1 : lines.stop - 1])).rstrip()
            if places <= self._shown:
                self._mark(path, stretch.hits)
            elif text and self._fits(
                {**file_evidence(path, lines.start, text, stretch.label), "hits": [*stretch.hits]}
            ):
                self._shown |= places

    def _mark(self, path: str, lines: list[int]) -> None:
        for piece in self.evidence:
            if piece["path"] == path and "hits" in piece and (first := piece["line"]):
                inside = [line for line in lines if first <= line <= first + piece["text"].count("\n")]
                piece["hits"] = list(dict.fromkeys([*piece["hits"], *inside]))

    def _fits(self, piece: Evidence) -> bool:
        """The first piece is kept whatever its size, and takes at most half of the room."""
        cost = estimate_tokens(piece["text"])
        cost = cost if self.evidence else min(cost, EVIDENCE_TOKENS // 2)
        if cost > self._room:
            return False
        self._room -= cost
        self.evidence.append(piece)
        return True


def _lines(definition: Definition) -> range:
    return range(definition.first_line, definition.last_line + 1)


def _line_of_name(stretch: _Stretch, suspects: Suspects) -> int:
    named = (
        one for path, one in suspects.called if (path, one.qualified) == (stretch.source.path, stretch.label)
    )
    return next(named).line


def _cut(source: Source, definition: Definition, hits: list[int]) -> _Stretch:
    first = max(
        definition.first_line, min(hits[0] - WHOLE_LINES // 2, definition.last_line - WHOLE_LINES + 1)
    )
    lines = range(first, min(first + WHOLE_LINES, definition.last_line + 1))
    return _Stretch(source, lines, definition.qualified, [line for line in hits if line in lines])


def _around(source: Source, line: int) -> _Stretch:
    """The definition that holds the line. Outside any, or directly in a large class, the lines nearby."""
    definition = definition_around(source.symbols, line)
    is_holder = definition and definition.kind in TYPES | {"module", "extension"}
    if definition and not (is_holder and len(_lines(definition)) > 6 * NEARBY_LINES):
        return _cut(source, definition, [line])
    lines = range(max(line - NEARBY_LINES, 1), min(line + 2, len(source.lines)) + 1)
    return _Stretch(source, lines, definition.qualified if definition else "", [line])


def _test_lines(place: Place, relevant: set[int]) -> Iterator[_Stretch]:
    """A short test whole. Of a long one, its head and the lines that lead to the failing one."""
    source, line = place.source, place.line or 1
    test = definition_around(source.symbols, line)
    test = test if test and test.kind in FUNCTIONS else None
    kept = {line, *(one for one in relevant if test is None or one in _lines(test))}
    if test:
        is_short = len(_lines(test)) <= WHOLE_TEST_LINES
        kept.update(_lines(test) if is_short else range(test.first_line, test.signature_end + 1))
    for first in sorted(one for one in kept if one - 1 not in kept):
        lines = range(first, next(one for one in range(first, max(kept) + 2) if one not in kept))
        yield _Stretch(source, lines, test.qualified if test else "", [line] if line in lines else [])


def _changed_lines(hunk: Hunk) -> list[int]:
    """In the new version. Lines that were only removed belong with the line above them."""
    changed: list[int] = []
    line, is_removed = hunk.first, False
    for row in [*hunk.text.split("\n"), " "]:
        if row.startswith("+") or (is_removed and not row.startswith("-")):
            changed.append(line if row.startswith("+") else max(line - 1, 1))
        is_removed = row.startswith("-")
        line += not is_removed
    return changed
