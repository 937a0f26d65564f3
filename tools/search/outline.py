"""What a file is made of: definitions in code, tables in settings, sections in prose."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["function", "class", "value", "table", "section", "text"]


@dataclass(frozen=True)
class Part:
    """Lines count from 0, and `end` is the first line after the part. Parts may nest."""

    kind: Kind
    name: str
    title: str
    """As a label shows it: `def connect`, `[tool.ruff]`."""
    start: int
    """Comments and decorators above the head belong to the part."""
    head: int
    """The line that holds the name."""
    end: int


@dataclass(frozen=True)
class Outline:
    parts: list[Part] = field(default_factory=list[Part])
    comments: set[int] = field(default_factory=set[int])
    """The lines that hold only a comment or a docstring."""
