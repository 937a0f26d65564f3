"""Finding definitions by their place."""

from .model import Definition, FileSymbols


def definitions_around(symbols: FileSymbols, line: int) -> list[Definition]:
    """Those that hold the line, the innermost first. An attribute's line belongs to its method."""
    around = [one for one in symbols.definitions if one.first_line <= line <= one.last_line]
    return [one for one in reversed(around) if one.kind != "attribute"]


def definition_around(symbols: FileSymbols, line: int) -> Definition | None:
    return next(iter(definitions_around(symbols, line)), None)
