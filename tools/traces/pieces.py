"""The code that the model is shown for an error: whole definitions, best first."""

from collections.abc import Sequence
from itertools import accumulate

from ...core.evidence import Evidence, Finding, file_evidence, finding
from ...core.text import estimate_tokens
from ...index.roles import role_of
from ...index.symbols.model import Symbol
from ...index.symbols.resolving import Resolver
from ..git.hunks import Hunk
from ..indexed import with_index
from .changes import Changes
from .diagnosis import Diagnosis
from .places import Place, ProjectSources
from .stretches import Stretch, around, lines_of, lines_of_test, whole
from .suspects import Suspects, find_suspects, is_test

EVIDENCE_TOKENS = 2000
FIRST_TOKENS = 500
MAX_FINDINGS = 4
FIRST_FUNCTIONS = 2
MAX_OTHER_HUNKS = 3


class Pieces:
    """Collects the evidence for some errors, and the findings that come with it."""

    def __init__(self, project: ProjectSources) -> None:
        self.project = project
        self.evidence: list[Evidence] = []
        self.findings: list[Finding] = []
        self._room = EVIDENCE_TOKENS
        self._shown: set[tuple[str, int]] = set()
        self._changes = Changes(project)

    def add_errors(self, diagnoses: Sequence[Diagnosis]) -> None:
        """What each error needs most comes before the rest of any."""
        origins = [diagnosis.origin for diagnosis in diagnoses]
        later = [self._add_error(origin) for origin in origins]
        for stretches in later:
            self._add(*stretches)

    def add_test(self, place: Place) -> None:
        """For a test that is named with no failure."""
        self._add(*self._add_under_test([place]))

    def _add_error(self, diagnosis: Diagnosis) -> list[Stretch]:
        """Adds the most needed pieces, and gives the others."""
        places, cause = [place for place in diagnosis.places if place.code], diagnosis.cause
        tests = [place for place in places if is_test(place.source, place.line)][:3]
        has_run = diagnosis.failure.stage == "run" or diagnosis.failure.is_assertion
        is_placed = diagnosis.scene is not None
        if is_placed and has_run and places[0] in tests and not cause:
            return self._add_under_test(tests)
        first = [around(place.source, place.line or 1) for place in places[:1] if is_placed]
        first += [around(one.source, one.line) for one in (cause.shown if cause else [])]
        for path, line in cause.lines if cause else []:
            first += [
                Stretch(one, range(line, line + 1), "", [line]) for one in [self.project.open(path)] if one
            ]
        self._add(*first)
        if not is_placed:
            return []
        rest = [around(place.source, place.line or 1) for place in places[1:4]]
        if has_run and (not cause or places[0] in tests):
            suspects = self._suspects(places[:1])
            rest[1:1] = self._whole([*suspects.called, *suspects.deeper][:4])
        self._add(*self._add_changes([*first, *rest]))
        return rest

    def _add_under_test(self, tests: list[Place]) -> list[Stretch]:
        suspects = self._suspects(tests)
        called, deeper = self._whole(suspects.called), self._whole(suspects.deeper)
        called.sort(key=lambda one: not self._changes.touching(one.source.path, one.lines))
        if not self.findings:
            self.findings += [
                finding("under_test", one.label, "", one.source.path, one.name_line)
                for one in called[:FIRST_FUNCTIONS]
            ]
        # Long functions must not push the test and the change out of a small model's sight.
        costs = accumulate(estimate_tokens(one.text) for one in called[:FIRST_FUNCTIONS])
        short = sum(cost <= FIRST_TOKENS for cost in costs)
        if not short:
            self._add_hunks([*called, *deeper])
        self._add(*called[: max(short, 1)])
        shown = [one for place in tests for one in lines_of_test(place, suspects.lines[place.source.path])]
        self._add(*shown)
        self._add(*self._add_hunks([*called, *deeper]))
        self._add_changes(shown)
        return [*called, *deeper]

    def _add_hunks(self, reached: list[Stretch]) -> list[Stretch]:
        """Gives the stretches that have changed."""
        if changed := self._add_changes(reached):
            return changed
        # The way from a test to a change may lead through calls that code cannot follow.
        others = [one for one in self._changes.hunks if role_of(one[0]) == "source"]
        for path, hunk in others if len(others) <= MAX_OTHER_HUNKS else []:
            self._add_hunk(path, hunk)
        return []

    def _suspects(self, places: list[Place]) -> Suspects:
        return with_index(self.project.context, lambda index: find_suspects(Resolver(index), places))

    def _whole(self, symbols: list[Symbol]) -> list[Stretch]:
        """No frame points into these, so the suspect lines are the changed ones, or else what they return."""
        stretches: list[Stretch] = []
        for path, definition in symbols:
            if source := self.project.open(path):
                lines = lines_of(definition)
                changed = [line for _, found in self._changes.touching(path, lines) for line in found]
                body = zip(lines, source.lines[lines.start - 1 :], strict=False)
                returns = [line for line, text in body if text.split()[:1] == ["return"]]
                stretches.append(whole(source, definition, changed or returns[::-1] or [definition.line]))
        return stretches

    def _add_changes(self, stretches: list[Stretch]) -> list[Stretch]:
        """Adds the hunks that touch the stretches, and gives the stretches that they touch."""
        changed: list[Stretch] = []
        for stretch in stretches:
            path = stretch.source.path
            for hunk, lines in self._changes.touching(path, stretch.lines):
                changed.append(stretch)
                if self._add_hunk(path, hunk) and len(self.findings) < MAX_FINDINGS:
                    detail = "differs from the last commit"
                    self.findings.append(finding("uncommitted", stretch.label, detail, path, lines[0]))
        return changed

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

    def _add(self, *stretches: Stretch) -> None:
        for stretch in stretches:
            path, lines = stretch.source.path, stretch.lines
            places = {(path, line) for line in lines}
            text = stretch.text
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
