"""Collecting spans into evidence."""

from ...core.evidence import Evidence, file_evidence
from .hits import Place
from .ranking import Ranker
from .spans import Span

JOINED_LINES = 26


class Shown:
    """The pieces chosen so far, in order. No line is in two of them."""

    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker
        self.pieces: list[Span | Evidence] = []

    def holds(self, place: Place) -> bool:
        return any(span.start <= place.row < span.end for span in self._spans_in(place.hit.entry.path))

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

    def seal(self) -> None:
        """Keep the spans so far at their size."""
        self.pieces = [
            one._replace(stands_alone=True) if isinstance(one, Span) else one for one in self.pieces
        ]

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
