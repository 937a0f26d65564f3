"""What a source file imports."""

from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

Need = Literal["required", "types", "optional"]
"""An import is `optional` when the code copes with its absence, or when it may not name a package at all."""


@dataclass(frozen=True)
class Import:
    module: str
    """As written. `from a import b` gives `a.b`."""
    line: int
    need: Need = "required"


@dataclass
class Source:
    path: str
    text: str
    imports: list[Import] = field(default_factory=list[Import])
    names: set[str] = field(default_factory=set[str])
    """Strings that could name a package, since plug-ins are loaded that way."""
    beginnings: set[str] = field(default_factory=set[str])
    """How the names of modules begin that are computed while the program runs."""
    error_line: int | None = None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def first_error_line(node: Node) -> int:
    while inner := next((child for child in node.children if child.has_error), None):
        if node.is_error and inner.start_byte > node.start_byte:
            break
        node = inner
    return line_of(node)
