"""Finding the cells of a table that stand under a heading such as `password`."""

import re
from collections.abc import Iterator
from itertools import islice

from .values import Span, is_secret_value, strength_of

SUFFIXES = (".csv", ".tsv")
# A title or notes may stand above the headings.
_HEADING_LINES = 10


def secret_columns(text: str) -> Iterator[Span]:
    for heading in islice(re.finditer(".+", text), _HEADING_LINES):
        separator = max(",;\t|", key=heading.group().count)
        names = [name.strip('" ') for name in heading.group().split(separator)]
        if len(names) > 1 and any(strength_of(name) in ("password", "token") for name in names):
            yield from _cells(text, heading.end() + 1, separator, names)
            return


def _cells(text: str, start: int, separator: str, names: list[str]) -> Iterator[Span]:
    cells = re.compile(rf'(?:"((?:[^"]|"")*+)"|([^{separator}\n]*))([{separator}\n]|$)')
    column = 0
    for cell in cells.finditer(text, start):
        name, group = names[column] if column < len(names) else "", 2 if cell[1] is None else 1
        if (strength := strength_of(name)) and is_secret_value(name, cell[group], strength, "settings"):
            yield cell.span(group)
        column = column + 1 if cell[3] == separator else 0
