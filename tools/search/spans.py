"""Choosing the few lines around a place that are worth a small model's attention."""

import re
from typing import NamedTuple

from ...core.evidence import Evidence, file_evidence
from .lines import indent
from .ranking import Hit, Place, Ranker

WHOLE_LINES = 10
BLOCK_LINES = 12
BODY_LINES = 24
SIGNATURE_LINES = 24
JOINED_LINES = 26
BEFORE = 1
AFTER = 3
_SIGNATURE_END = re.compile(r"[:{;}]\s*(?:(?:#|//).*)?$|=>")


class Span(NamedTuple):
    """Lines of a file, counted from 0, with `end` exclusive."""

    path: str
    start: int
    end: int
    label: str
    stands_alone: bool = False
    """It is not joined with the spans beside it."""


def span_in(hit: Hit, start: int, end: int) -> Span:
    """From positions in the hit's own lines."""
    chunk = hit.chunk
    return Span(hit.entry.path, chunk.start + max(start, 0), min(chunk.start + end, chunk.end), chunk.label)


def glimpse(place: Place) -> list[Span]:
    """The line with its neighbours, or all the code of a short definition. The line's own span is first."""
    hit, at, head, chunk = place.hit, place.at, place.hit.head, place.hit.chunk
    around = span_in(hit, at - BEFORE, max(at + 1 + AFTER, _block_end(hit, at)))
    if not chunk.is_definition:
        if at == head:
            return [span_in(hit, at, at + BLOCK_LINES)]
        # A small model will as soon take the value of a setting's neighbour.
        stands_alone = hit.is_list or (
            place.is_setting and (chunk.kind == "table" or hit.entry.role == "manifest")
        )
        return [span_in(hit, at, _block_end(hit, at))._replace(stands_alone=True) if stands_alone else around]
    if head is None:
        return [around]
    if chunk.kind == "value":
        # The comment above a constant often gives its unit.
        definition = span_in(hit, head - 3, head + BLOCK_LINES)
        return (
            [definition]
            if at == head or (len(hit.lines) - head <= WHOLE_LINES and at >= head - 3)
            else [around]
        )
    start, end = _signature(hit, head)
    code = _code_after(hit, end)
    if chunk.part_end - chunk.start - head <= WHOLE_LINES:
        spans = [span_in(hit, start, end)._replace(end=chunk.part_end)]
    elif (
        chunk.kind == "function"
        and chunk.part_end == chunk.end
        and len(hit.lines) - code <= WHOLE_LINES
        and end - start <= 3
    ):
        spans = [span_in(hit, start, end), span_in(hit, code, len(hit.lines))]
    else:
        return [span_in(hit, start, end) if at == head else around]
    own = [span for span in spans if span.start <= chunk.start + at < span.end]
    return (own or [around]) + spans


def overview(hit: Hit) -> list[Span]:
    """A definition's signature, the first lines of its documentation, and the start of its code."""
    if hit.head is None or hit.chunk.kind not in ("function", "class"):
        return []
    start, end = _signature(hit, hit.head)
    code = _code_after(hit, end)
    summary = [at for at in range(code) if hit.is_comment(at) and re.search(r"\w", hit.lines[at])][:1]
    ranges = [(start, end), *((at, at + 2) for at in summary), (code, code + BODY_LINES)]
    return [span_in(hit, start, end) for start, end in ranges]


def _code_after(hit: Hit, start: int) -> int:
    rows = range(start, len(hit.lines))
    return next((at for at in rows if hit.lines[at].strip() and not hit.is_comment(at)), len(hit.lines))


def _block_end(hit: Hit, at: int) -> int:
    """The end of the more deeply indented lines that follow."""
    lines, end = hit.lines, at + 1
    while end < min(len(lines), at + BLOCK_LINES) and indent(lines[end]) > indent(lines[at]):
        end += 1
    return end


def _signature(hit: Hit, head: int) -> tuple[int, int]:
    start = head
    while start and head - start < 3 and hit.lines[start - 1].lstrip().startswith("@"):
        start -= 1
    rows = range(head, min(head + SIGNATURE_LINES, len(hit.lines)))
    return start, next((at for at in rows if _SIGNATURE_END.search(hit.lines[at])), rows[-1]) + 1


class Shown:
    """The pieces chosen so far, in order. No line is in two of them."""

    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker
        self.pieces: list[Span | Evidence] = []

    def holds(self, place: Place) -> bool:
        row = place.hit.chunk.start + place.at
        return any(span.start <= row < span.end for span in self._spans_in(place.hit.entry.path))

    def add(self, span: Span) -> None:
        """Add the lines that are not shown yet. They join the spans of the same label that they touch."""
        start = span.start
        gaps: list[Span] = []
        for other in sorted(self._spans_in(span.path)):
            gaps.append(span._replace(start=start, end=min(other.start, span.end)))
            start = max(start, other.end)
        for gap in [*gaps, span._replace(start=start)]:
            if any(map(str.strip, self._ranker.lines(gap.path)[gap.start : gap.end])):
                self._join(gap)

    def evidence(self) -> list[Evidence]:
        return [self._read(piece) if isinstance(piece, Span) else piece for piece in self.pieces]

    def _spans_in(self, path: str) -> list[Span]:
        return [piece for piece in self.pieces if isinstance(piece, Span) and piece.path == path]

    def _join(self, span: Span) -> None:
        lines = self._ranker.lines(span.path)
        position = len(self.pieces)
        for other in self._spans_in(span.path):
            if span.stands_alone or other.stands_alone:
                continue
            start, end = min(span.start, other.start), max(span.end, other.end)
            between = lines[min(span.end, other.end) : max(span.start, other.start)]
            if other.label == span.label and end - start <= JOINED_LINES and not any(map(str.strip, between)):
                position = min(position, self.pieces.index(other))
                self.pieces.remove(other)
                span = span._replace(start=start, end=end)
        self.pieces.insert(position, span)

    def _read(self, span: Span) -> Evidence:
        lines = self._ranker.lines(span.path)[span.start : span.end]
        filled = [at for at, line in enumerate(lines) if line.strip()] or [0]
        text = "\n".join(lines[filled[0] : filled[-1] + 1])
        return file_evidence(span.path, span.start + filled[0] + 1, text, span.label)
