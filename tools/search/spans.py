"""Choosing the few lines around a place that are worth a small model's attention."""

import re
from typing import NamedTuple

from .hits import Hit, Place
from .lines import indent
from .traits import IMPORT

WHOLE_LINES = 10
BLOCK_LINES = 12
BODY_LINES = 24
SIGNATURE_LINES = 24
# Lines of the comment above a constant, which often gives its unit.
LEAD = 3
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
    hit, at, chunk = place.hit, place.at, place.hit.chunk
    if _stands_alone(place) or IMPORT.match(place.line):
        return [span_in(hit, at, _block_end(hit, at))._replace(stands_alone=True)]
    spans = _short_definition(hit)
    if not spans and at == hit.head:
        is_code = chunk.kind in ("function", "class")
        spans = [span_in(hit, *_signature(hit, at)) if is_code else span_in(hit, at - LEAD, at + BLOCK_LINES)]
    own = [span for span in spans if span.start <= chunk.start + at < span.end]
    return (own or [span_in(hit, at - BEFORE, max(at + 1 + AFTER, _block_end(hit, at)))]) + spans


def overview(hit: Hit) -> list[Span]:
    """A definition's signature, the first lines of its documentation, and the start of its code."""
    chunk = hit.chunk
    if hit.head is None or chunk.kind not in ("function", "class"):
        return []
    start, end = _signature(hit, hit.head)
    code = _code_after(hit, end)
    summary = [at for at in range(code) if hit.is_comment(at) and re.search(r"\w", hit.lines[at])][:1]
    body = span_in(hit, code, code + BODY_LINES)
    if chunk.kind == "function":  # Its body goes on through the functions nested in it.
        body = body._replace(end=min(body.start + BODY_LINES, chunk.part_end))
    return [span_in(hit, start, end), *(span_in(hit, at, at + 2) for at in summary), body]


def _stands_alone(place: Place) -> bool:
    """Whether the line is one setting among others, whose values a small model would as soon take."""
    hit, kind = place.hit, place.hit.chunk.kind
    if place.at == hit.head:
        return False
    if kind == "value":
        return place.is_setting and hit.lines[place.at].rstrip().endswith(",")
    is_among_settings = kind == "table" or (kind == "text" and hit.entry.role == "manifest")
    return hit.is_list or (place.is_setting and is_among_settings)


def _short_definition(hit: Hit) -> list[Span]:
    """All of it, or all but a long docstring. Nothing if there is more code than that."""
    chunk, head = hit.chunk, hit.head
    if head is None or not chunk.is_definition:
        return []
    start, end = _signature(hit, head)
    if chunk.part_end - chunk.start - head <= WHOLE_LINES:
        return [
            span_in(hit, head - LEAD if chunk.kind == "value" else start, end)._replace(end=chunk.part_end)
        ]
    code = _code_after(hit, end)
    has_little_code = (
        chunk.part_end == chunk.end and len(hit.lines) - code <= WHOLE_LINES and end - start <= 3
    )
    if chunk.kind == "function" and has_little_code:
        return [span_in(hit, start, end), span_in(hit, code, len(hit.lines))]
    return []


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
