"""What is known of a file without its syntax tree. Lines count from 1."""

from typing import NamedTuple

from msgspec import Struct

FUNCTIONS = frozenset({"function", "method", "constructor", "macro", "test"})
TYPES = frozenset({"class", "interface", "type"})
VALUES = frozenset({"constant", "variable", "field", "attribute"})
UNNAMED = frozenset({"extension", "constructor", "test"})
"""Kinds whose name is not their own: Rust's `impl Cart`, Java's `Cart()`, a test's title."""


class Definition(Struct, frozen=True, array_like=True, gc=False):
    name: str
    qualified: str
    """With its classes and owners, joined by dots in every language."""
    kind: str
    """`module`, `setting`, or one of the sets above. An `attribute` is set in a method: `self.x = 1`."""
    parent: int
    """The position of the definition that holds it, or -1."""
    line: int
    """Where the name stands."""
    first_line: int
    """Comments and decorators above it included."""
    last_line: int
    signature_end: int
    """The last line before the body."""
    doc_end: int
    """The last line of a docstring that follows the signature, or else `signature_end`."""
    offset: int
    """The name's first byte in the parsed text."""
    is_member: bool
    """It is reached through a class or an object."""
    is_announced: bool
    """A signature without a body, as in a header or an interface."""

    @property
    def owner(self) -> str:
        return self.qualified[: -len(self.name) - 1]


class Import(Struct, frozen=True, array_like=True, gc=False):
    """A name that a file takes from a module, or gives to other files under another name."""

    module: str
    """As written. Empty when the file exports a name of its own."""
    name: str
    """Empty for the module itself, and `*` for all its names."""
    alias: str
    line: int
    exported: bool
    """The alias is for other files only."""


class FileSymbols(Struct, frozen=True, array_like=True, gc=False):
    definitions: list[Definition] = []
    """In the file's order, each before those inside it."""
    imports: list[Import] = []


class Symbol(NamedTuple):
    path: str
    definition: Definition
