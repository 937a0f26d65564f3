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
BEFORE = 1
AFTER = 3
_SIGNATURE_END = re.compile(r"[:{;}]\s*(?:(?:#|//).*)?$|=>")


class Span(NamedTuple):
    """Lines of a file, counted from 0, with `end` exclusive."""

    path: str
    start: int
    end: int
    label: str


def span_in(hit: Hit, start: int, end: int) -> Span:
    """From positions in the hit's own lines."""
    chunk = hit.chunk
    return Span(hit.entry.path, chunk.start + max(start, 0), min(chunk.start + end, chunk.end), chunk.label)


def glimpse(place: Place) -> Span:
    """A short definition whole, a setting alone, and anything else with its neighbours."""
    hit, at, head = place.hit, place.at, place.hit.head
    if hit.chunk.kind in ("text", "table", "section"):
        if at == head:
            return span_in(hit, at, at + BLOCK_LINES)
        # A small model will as soon take the value of a setting's neighbour.
        if place.is_setting and (hit.chunk.kind == "table" or hit.entry.role == "manifest"):
            return span_in(hit, at, _block_end(hit, at))
    elif (
        head is not None
        and at <= head
        and hit.chunk.kind != "value"
        and hit.chunk.part_end - hit.chunk.start - head <= WHOLE_LINES
    ):
        start = at if hit.is_comment(at) else _signature(hit, head)[0]
        return span_in(hit, max(start, head - WHOLE_LINES), 0)._replace(end=hit.chunk.part_end)
    elif head is not None and len(hit.lines) - head <= WHOLE_LINES:
        return span_in(hit, min(at, head), len(hit.lines))
    elif at == head and hit.chunk.kind != "value":
        return span_in(hit, *_signature(hit, head))
    return span_in(hit, at - BEFORE, max(at + 1 + AFTER, _block_end(hit, at)))


def overview(hit: Hit) -> list[Span]:
    """A definition's signature, the first lines of its documentation, and the start of its code."""
    head = hit.head
    if head is None or hit.chunk.kind not in ("function", "class"):
        return []
    start, end = _signature(hit, head)
    rows = range(len(hit.lines))
    code = next((at for at in rows[end:] if hit.lines[at].strip() and not hit.is_comment(at)), len(rows))
    summary = [at for at in rows[:code] if hit.is_comment(at) and re.search(r"\w", hit.lines[at])][:1]
    ranges = [(start, end), *((at, at + 2) for at in summary), (code, code + BODY_LINES)]
    return [span_in(hit, start, end) for start, end in ranges]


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
    """The spans chosen so far, in order. No line is in two of them."""

    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker
        self.spans: list[Span] = []

    def holds(self, place: Place) -> bool:
        path, row = place.hit.entry.path, place.hit.chunk.start + place.at
        return any(span.path == path and span.start <= row < span.end for span in self.spans)

    def add(self, span: Span) -> None:
        """A span that touches an earlier one of the same definition joins it."""
        if span.start >= span.end:
            return
        position = len(self.spans)
        for other in list(self.spans):
            if other.path != span.path or other.start > span.end + 1 or span.start > other.end + 1:
                continue
            if other.label == span.label:
                position = min(position, self.spans.index(other))
                self.spans.remove(other)
                span = span._replace(start=min(span.start, other.start), end=max(span.end, other.end))
            elif other.start <= span.start:
                span = span._replace(start=max(span.start, other.end))
            else:
                span = span._replace(end=min(span.end, other.start))
            if span.start >= span.end:
                return
        self.spans.insert(position, span)

    def evidence(self) -> list[Evidence]:
        pieces: list[Evidence] = []
        for path, start, end, label in self.spans:
            lines = self._ranker.lines(path)[start:end]
            filled = [at for at, line in enumerate(lines) if line.strip()]
            if filled:
                text = "\n".join(lines[filled[0] : filled[-1] + 1])
                pieces.append(file_evidence(path, start + filled[0] + 1, text, label))
        return pieces
