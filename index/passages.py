"""Cutting a file into the runs of lines that are ranked: definitions, sections, and what lies between."""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from ..core.lines import indent, split_lines
from .sections import sections_of
from .symbols.model import FUNCTIONS, VALUES, FileSymbols

FUNCTION_LINES = 60
RUN_LINES = 20
# A class or a table that is no longer is not taken apart into its fields.
WHOLE_LINES = 20
LABEL_DEPTH = 3
GIST_CHARS = 2000


class Passage(msgspec.Struct, array_like=True, frozen=True):
    """Consecutive lines of the innermost definition or section that holds them. Lines count from 1."""

    first: int
    last: int
    label: str = ""
    """The qualified name."""
    name: str = ""
    kind: str = "text"
    """A definition's kind, `section` or `text`."""
    head: int = 0
    """The line that names it. In a long definition that may lie in an earlier passage."""
    definition: int = -1
    """Its position among the file's definitions."""
    code: int = 0
    """How many of its lines are neither blank nor the definition's documentation."""


def cut(path: str, text: str, symbols: FileSymbols) -> list[Passage]:
    """In the file's order. Every line with a word is in exactly one passage."""
    lines = split_lines(text)
    parts = [Passage(1, len(lines)), *(_definitions(symbols) or _sections(path, lines))]
    owners = [0] * len(lines)
    for number, part in enumerate(parts):
        last = min(part.last, len(lines))
        owners[part.first - 1 : last] = [number] * (last - part.first + 1)
    passages: list[Passage] = []
    first = 1
    for number, group in groupby(owners):
        part, after = parts[number], first + len(list(group))
        told = symbols.definitions[part.definition].doc_end if part.definition >= 0 else 0
        body = told if part.kind in FUNCTIONS else 0
        for start, end in _runs(lines, first - 1, after - 1, body):
            if any(character.isalnum() for line in lines[start:end] for character in line):
                code = 1 + sum(bool(line.strip()) for line in lines[max(start, told) : end])
                passages.append(msgspec.structs.replace(part, first=start + 1, last=end, code=code))
        first = after
    return passages


def gist(path: str, lines: list[str], passage: Passage) -> str:
    """What is embedded: the place and then the text. Indentation only costs time."""
    text = filter(None, map(str.strip, lines[passage.first - 1 : passage.last]))
    return "\n".join([f"{path} {passage.label}", *text])[:GIST_CHARS]


def _definitions(symbols: FileSymbols) -> list[Passage]:
    """Those that stand alone: not a short function's helpers, nor a short class's fields."""
    parts: dict[int, Passage] = {}
    for number, one in enumerate(symbols.definitions):
        if one.kind == "attribute":
            continue
        if one.parent >= 0:
            if (outer := parts.get(one.parent)) is None:
                continue
            length = outer.last - outer.first + 1
            if outer.kind in FUNCTIONS and (length <= FUNCTION_LINES or one.kind in VALUES):
                continue
            if length <= WHOLE_LINES and one.kind not in FUNCTIONS and outer.kind != "module":
                continue
            if one.line == outer.head:
                continue
        parts[number] = Passage(
            one.first_line, one.last_line, one.qualified, one.name, one.kind, one.line, number
        )
    return list(parts.values())


def _sections(path: str, lines: list[str]) -> list[Passage]:
    parts: list[Passage] = []
    around: list[Passage] = []
    for name, first, last in sections_of(path, lines):
        around = [outer for outer in around if outer.last >= first]
        label = " > ".join([*(outer.name for outer in around), name][-LABEL_DEPTH:])
        around.append(Passage(first, last, label, name, "section", first))
        parts.append(around[-1])
    return parts


def _runs(lines: list[str], start: int, end: int, body: int) -> Iterator[tuple[int, int]]:
    """Slices of about `RUN_LINES`, not counting those before `body`, cut at blank lines if possible."""
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop, counted = end, max(start, body)
        if end - counted > RUN_LINES * 3 // 2:
            rows = range(counted + RUN_LINES * 5 // 4, counted + RUN_LINES // 2, -1)
            # The least indented line after a blank one starts a new step of the code.
            after_blank = [row for row in rows if lines[row].strip() and not lines[row - 1].strip()]
            stop = min(after_blank, key=lambda row: indent(lines[row]), default=counted + RUN_LINES)
        while not lines[stop - 1].strip():
            stop -= 1
        yield start, stop
        start = stop
