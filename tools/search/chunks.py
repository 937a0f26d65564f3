"""Cutting a file into the runs of lines that are indexed and ranked."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .definitions import outline_code
from .outline import Kind, Part
from .sections import outline_text

FUNCTION_LINES = 90
OTHER_LINES = 40
LABEL_DEPTH = 3


class Chunk(NamedTuple):
    """Consecutive lines of the innermost part that holds them. Lines count from 0; ends are exclusive."""

    start: int
    end: int
    kind: Kind
    name: str
    label: str
    head: int | None
    """The line that names the part, if it is in this chunk."""
    part_end: int
    comments: str
    """A character for each line: `#` for a comment or a docstring, else a space."""

    @property
    def is_definition(self) -> bool:
        return self.kind in ("function", "class", "value")


def cut(path: str, text: str, lines: list[str]) -> list[Chunk]:
    """Every line with text is in exactly one chunk."""
    outline = outline_code(path, text, lines) or outline_text(path, lines)
    parts = [Part("text", "", "", 0, -1, len(lines)), *outline.parts]
    owners = [0] * len(lines)
    titles: list[tuple[str, ...]] = [()]
    for number, part in enumerate(parts[1:], 1):
        titles.append((*titles[owners[part.head]], part.title)[-LABEL_DEPTH:])
        end = min(part.end, len(lines))
        owners[part.start : end] = [number] * (end - part.start)

    chunks: list[Chunk] = []
    for number, group in groupby(range(len(lines)), owners.__getitem__):
        part, rows = parts[number], list(group)
        most = FUNCTION_LINES if part.kind == "function" else OTHER_LINES
        for start, end in _runs(lines, rows[0], rows[-1] + 1, most):
            head = part.head if start <= part.head < end else None
            comments = "".join("#" if row in outline.comments else " " for row in range(start, end))
            label = " > ".join(titles[number])
            chunks.append(Chunk(start, end, part.kind, part.name, label, head, part.end, comments))
    return chunks


def _runs(lines: list[str], start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    """Runs of at most `most` lines, cut at blank lines where there are any, with none at their edges."""
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop = end
        if end - start > most:
            blanks = (row for row in range(start + most, start + most // 2, -1) if not lines[row].strip())
            stop = next(blanks, start + most)
        while not lines[stop - 1].strip():
            stop -= 1
        yield start, stop
        start = stop
