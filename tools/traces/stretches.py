"""Which lines of a file stand for a place or a definition."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...core.lines import excerpt
from ...index.symbols.lookup import definition_around
from ...index.symbols.model import FUNCTIONS, TYPES, Definition
from .places import Place
from .source import Source

WHOLE_LINES = 200
"""A longer definition is cut to this many lines around its suspect ones."""
WHOLE_TEST_LINES = 15
NEARBY_LINES = 5


@dataclass(frozen=True)
class Stretch:
    source: Source
    lines: range
    label: str
    hits: list[int] = field(default_factory=list[int])
    """The suspect lines, likeliest first."""
    name_line: int | None = None

    @property
    def text(self) -> str:
        return "\n".join(map(excerpt, self.source.lines[self.lines.start - 1 : self.lines.stop - 1])).rstrip()


def lines_of(definition: Definition) -> range:
    return range(definition.first_line, definition.last_line + 1)


def whole(source: Source, definition: Definition, hits: list[int]) -> Stretch:
    first = max(
        definition.first_line, min(hits[0] - WHOLE_LINES // 2, definition.last_line - WHOLE_LINES + 1)
    )
    lines = range(first, min(first + WHOLE_LINES, definition.last_line + 1))
    return Stretch(
        source, lines, definition.qualified, [one for one in hits if one in lines], definition.line
    )


def around(source: Source, line: int) -> Stretch:
    """The definition that holds the line. Outside any, or directly in a large class, the lines nearby."""
    definition = definition_around(source.symbols, line)
    is_holder = definition and definition.kind in TYPES | {"module", "extension"}
    if definition and not (is_holder and len(lines_of(definition)) > 6 * NEARBY_LINES):
        return whole(source, definition, [line])
    lines = range(max(line - NEARBY_LINES, 1), min(line + 2, len(source.lines)) + 1)
    return Stretch(source, lines, definition.qualified if definition else "", [line])


def lines_of_test(place: Place, relevant: set[int]) -> Iterator[Stretch]:
    """A short test whole. Of a long one, its head and the lines that lead to the failing one."""
    source, line = place.source, place.line or 1
    test = definition_around(source.symbols, line)
    test = test if test and test.kind in FUNCTIONS else None
    kept = {line, *(one for one in relevant if test is None or one in lines_of(test))}
    if test:
        is_short = len(lines_of(test)) <= WHOLE_TEST_LINES
        kept.update(lines_of(test) if is_short else range(test.first_line, test.signature_end + 1))
    for first in sorted(one for one in kept if one - 1 not in kept):
        lines = range(first, next(one for one in range(first, max(kept) + 2) if one not in kept))
        yield Stretch(source, lines, test.qualified if test else "", [line] if line in lines else [])
