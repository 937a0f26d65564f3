"""What a source file imports."""

from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node, Tree

from ...index.symbols.languages import MAX_PARSED_CHARS, language_of
from .roles import Role

Need = Literal["required", "lazy", "types", "optional"]
"""A `lazy` import stands in a Python function. The code can do without an `optional` one."""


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
    installs: set[str] = field(default_factory=set[str])
    """The packages that a notebook installs for itself."""
    commands: set[str] = field(default_factory=set[str])
    """The programs, magics and extensions that a notebook runs."""
    role: Role = "product"
    error_line: int | None = None


def parse(path: str, text: str) -> Tree | None:
    """None for a language that is not parsed, or a giant file."""
    language = language_of(path)
    return language.parse(language.code(text)) if language and len(text) <= MAX_PARSED_CHARS else None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1
