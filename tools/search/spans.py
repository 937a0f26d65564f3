"""Choosing the few lines of a hit that are worth a small model's attention."""

import re
from typing import NamedTuple

from ...core.evidence import Evidence, file_evidence
from .lines import indent
from .ranking import Hit, Ranker, merged, scaled

WHOLE_LINES = 14
CODE_LINES = 18
SIGNATURE_LINES = 24
_SIGNATURE_END = re.compile(r"[:{;}]\s*(?:(?:#|//).*)?$|=>")


class Span(NamedTuple):
    """Lines of a file, counted from 0, with `end` exclusive."""

    path: str
    start: int
    end: int
    label: str


def spans_of(ranker: Ranker, hit: Hit) -> list[Span]:
    """The best first. They may overlap."""
    chunk = hit.chunk
    if chunk.kind == "class" and chunk.head is not None and chunk.part_end - chunk.start <= WHOLE_LINES:
        return [Span(hit.entry.path, chunk.start, chunk.part_end, chunk.label)]
    choose = _in_definition if chunk.kind in ("function", "class", "value") else _in_text
    return [
        Span(hit.entry.path, chunk.start + start, chunk.start + min(end, len(hit.lines)), chunk.label)
        for start, end in choose(ranker, hit)
    ]


def _in_definition(ranker: Ranker, hit: Hit) -> list[tuple[int, int]]:
    total = len(hit.lines)
    if total <= WHOLE_LINES:
        return [(0, total)]
    head = None if hit.chunk.head is None else hit.chunk.head - hit.chunk.start
    code = [at for at in range(total) if hit.lines[at].strip() and not hit.is_comment(at)]
    comments = [at for at in range(total) if hit.is_comment(at)]
    chosen: list[tuple[float, int, int]] = []
    for worth, at in _anchors(ranker, hit, code, 2):
        chosen.append((worth, *_around(hit, at, 2, 4)))
    for worth, at in _anchors(ranker, hit, comments, 1):
        chosen.append((0.7 * worth, max(at - 1, 0), at + 3))
    ranges = [(start, end) for _, start, end in sorted(chosen, reverse=True)]
    if head is None:
        return ranges or [(0, WHOLE_LINES)]
    signature = _signature(hit, head)
    body = [at for at in code if at >= signature[1]]
    if not ranges:
        summary = next((at for at in comments if re.search(r"\w", hit.lines[at])), None)
        ranges = [signature] if summary is None else [signature, (summary, summary + 2)]
    elif signature[1] - signature[0] <= 3:
        ranges.append(signature)
    if body and (
        len(body) <= CODE_LINES
        or not any(
            at in body for start, end in ranges for at in range(start, end) if hit.matches[min(at, total - 1)]
        )
    ):
        ranges.append((body[0], min(body[-1] + 1, body[0] + CODE_LINES + 4)))
    return ranges


def _in_text(ranker: Ranker, hit: Hit) -> list[tuple[int, int]]:
    anchors = _anchors(ranker, hit, list(range(len(hit.lines))), 3)
    if not anchors:
        return [(0, CODE_LINES)]
    # A setting is shown alone, since a small model will as soon take its neighbour's value.
    return [_around(hit, at, 0, 0) if ranker.keyed(hit, at) else _around(hit, at, 1, 3) for _, at in anchors]


def _anchors(ranker: Ranker, hit: Hit, rows: list[int], most: int) -> list[tuple[float, int]]:
    """The lines that add the most to what the label and the lines before them already say."""
    query = ranker.query
    known = hit.context
    anchors: list[tuple[float, int]] = []

    def gain(at: int) -> float:
        near = merged(hit.matches[at], scaled(merged(*hit.matches[max(at - 2, 0) : at + 3]), 0.4))
        fresh = {number: strength * (1 - known.get(number, 0)) for number, strength in near.items()}
        own = query.worth(hit.matches[at])
        is_new = any(known.get(number, 0) < 1 for number in hit.matches[at])
        return (
            query.worth(fresh) + 0.1 * own + (0.3 * ranker.keyed(hit, at) if is_new else 0) if is_new else 0
        )

    rows = [at for at in rows if hit.matches[at]]
    while rows and len(anchors) < most:
        best = max(rows, key=gain)
        if gain(best) <= (0.35 * anchors[0][0] if anchors else 0.05 * query.worth(hit.held)):
            break
        anchors.append((gain(best), best))
        known = merged(known, scaled(hit.matches[best], 0.6))
        rows = [at for at in rows if at != best]
    return anchors


def _around(hit: Hit, at: int, before: int, after: int) -> tuple[int, int]:
    """The line with its neighbours, and the block that it opens."""
    lines, end = hit.lines, at + 1
    while end < min(len(lines), at + WHOLE_LINES) and indent(lines[end]) > indent(lines[at]):
        end += 1
    return max(at - before, 0), max(end, at + 1 + after)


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

    def add(self, span: Span) -> None:
        """A span that touches an earlier one of the same definition joins it."""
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
            lines = self._ranker.lines(path, start, end)
            filled = [at for at, line in enumerate(lines) if line.strip()]
            if filled:
                text = "\n".join(lines[filled[0] : filled[-1] + 1])
                pieces.append(file_evidence(path, start + filled[0] + 1, text, label))
        return pieces
