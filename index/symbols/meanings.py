"""What a name or an expression can stand for."""

from typing import NamedTuple

from tree_sitter import Node

from .model import Symbol
from .modules import Module


class Local(NamedTuple):
    """A parameter or a local variable, by the place that binds it."""

    path: str
    name: Node


class Entries(NamedTuple):
    """An object written out in place, by its keys."""

    path: str
    keys: tuple[Node, ...]


class Outside(NamedTuple):
    """Nothing that the project defines. It may still be one of its namespaces."""

    name: str


class Doubt(NamedTuple):
    """Beside other things: it is one of them, or perhaps none."""

    reason: str = "ambiguous"


Thing = Symbol | Module | Local | Entries | Outside | Doubt
Meaning = tuple[Thing, ...]
"""Empty when unknown. A class and its instances are one thing, and so are a function and its result."""

DOUBT: Meaning = (Doubt(),)


def symbols_in(meaning: Meaning) -> list[Symbol]:
    return [thing for thing in meaning if isinstance(thing, Symbol)]


def is_sure(meaning: Meaning) -> bool:
    return bool(meaning) and not any(isinstance(thing, Doubt) for thing in meaning)
