"""Finding definitions by their place."""

from bisect import bisect_right

from .model import Definition, FileSymbols


def definitions_around(symbols: FileSymbols, line: int) -> list[Definition]:
    """Those that hold the line, the innermost first. An attribute's line belongs to its method."""
    definitions = symbols.definitions
    position = bisect_right(definitions, line, key=lambda one: one.first_line) - 1
    while position >= 0 and definitions[position].kind == "attribute":
        position -= 1
    around: list[Definition] = []
    while position >= 0:
        if line <= definitions[position].last_line:
            around.append(definitions[position])
        position = definitions[position].parent
    return around


def definition_around(symbols: FileSymbols, line: int) -> Definition | None:
    return next(iter(definitions_around(symbols, line)), None)
