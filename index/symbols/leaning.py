"""What a piece of code leans on: the definitions that its names stand for."""

import re

from .meanings import is_sure, symbols_in
from .model import VALUES, Definition, Symbol
from .resolving import Resolver

MOST_LEANED_ON = 2
"""So many are shown beside a definition."""

_WORD = re.compile(rb"[^\W\d]\w*|[\x80-\xff]+")
_MAX_NAMES = 400


def leaned_on(resolver: Resolver, path: str, first: int, last: int) -> list[Symbol]:
    """The definitions outside these lines that they surely use, in the order of first use."""
    found = (symbol for symbol in _used(resolver, path, first, last, None, sure_only=True))
    return list(
        dict.fromkeys(one for one in found if one.path != path or not first <= one.definition.line <= last)
    )


def is_constant(one: Definition) -> bool:
    return one.kind == "constant" or (one.kind in VALUES and one.name.isupper())


def resolve_at(resolver: Resolver, path: str, line: int, name: str) -> list[Symbol]:
    """What the name on that line stands for. Several when they are overloads or cannot be told apart."""
    return list(dict.fromkeys(_used(resolver, path, line, line, name, sure_only=False)))


def _used(
    resolver: Resolver, path: str, first: int, last: int, name: str | None, sure_only: bool
) -> list[Symbol]:
    if not resolver.can_read(path):
        return []
    source = resolver.source(path)
    lines = source.code.split(b"\n")
    start = sum(len(line) + 1 for line in lines[: first - 1])
    end = start + sum(len(line) + 1 for line in lines[first - 1 : last])
    nodes = (source.at(word.start()) for word in _WORD.finditer(source.code, start, end))
    names = [one for one in nodes if one.type in source.language.names and name in (None, source.name(one))]
    meanings = (resolver.called(path, resolver.resolve(path, node)) for node in names[:_MAX_NAMES])
    return [one for meaning in meanings if is_sure(meaning) or not sure_only for one in symbols_in(meaning)]
