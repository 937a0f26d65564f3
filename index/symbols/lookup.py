"""Finding definitions by place and by name."""

from .model import Definition, FileSymbols


def definition_around(symbols: FileSymbols, line: int) -> Definition | None:
    """The innermost definition that holds the line. A value inside a function counts as the function."""
    around = [one for one in symbols.definitions if one.first_line <= line <= one.last_line]
    return next((one for one in reversed(around) if one.kind != "attribute"), None)
