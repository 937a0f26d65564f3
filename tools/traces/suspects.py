"""The definitions behind a failing line: what it calls, and what those lean on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...index.roles import role_of
from ...index.symbols.leaning import leaned_on, resolve_at
from ...index.symbols.lookup import definition_around
from ...index.symbols.model import FUNCTIONS, TYPES, Definition, Symbol
from ...index.symbols.resolving import Resolver
from .places import Place
from .slicing import Statement, all_between, leading_to
from .source import Source

MAX_NAMES = 60
MAX_DEEPER = 40
DEPTH = 3

_CONSTRUCTORS = ("__init__", "constructor", "initialize")
_TEST_NAME = re.compile(r"(?:^|\.)[Tt]ests?(?:$|[._A-Z])")


@dataclass
class Suspects:
    lines: dict[str, set[int]] = field(default_factory=dict[str, set[int]])
    """Those that lead up to the failing line, by file."""
    called: list[Symbol] = field(default_factory=list[Symbol])
    """The project's functions that those lines call, nearest to the failing line first."""
    deeper: list[Symbol] = field(default_factory=list[Symbol])
    """What else they use, and what all of these lean on, nearest first."""


def is_test(source: Source, line: int | None) -> bool:
    around = definition_around(source.symbols, line) if line else None
    return _is_test_code(source.path, around)


def _is_test_code(path: str, definition: Definition | None) -> bool:
    if role_of(path) == "test" or definition is None:
        return role_of(path) == "test"
    # Rust keeps its tests in a module beside the code.
    return definition.kind == "test" or bool(_TEST_NAME.search(definition.owner))


def find_suspects(resolver: Resolver, places: Iterable[Place]) -> Suspects:
    suspects = Suspects()
    used: list[Symbol] = []
    for place in places:
        statements = _statements(place)
        suspects.lines.setdefault(place.source.path, set()).update(*(one.lines for one in statements))
        names = list(dict.fromkeys(name for one in statements for name in one.names))
        for line, name in names[:MAX_NAMES]:
            for symbol in _meant(resolver, place.source, line, name):
                # A test's helper stands for what it uses.
                is_helper = _is_test_code(*symbol) and symbol.definition.kind not in TYPES
                used += _leaned_on(resolver, symbol) if is_helper else [symbol]
    used = [one for one in dict.fromkeys(used) if not _is_test_code(*one) and one.definition.kind != "module"]
    suspects.called = [one for one in used if one.definition.kind in FUNCTIONS]
    level = [part for one in used for part in _working_parts(resolver, one)]
    # A test of a class may call nothing by name: `cache[1] = 2`.
    suspects.called = suspects.called or level[:1]
    reached = dict.fromkeys(level)
    for _ in range(DEPTH):
        found = (one for symbol in level for one in _leaned_on(resolver, symbol) if not _is_test_code(*one))
        parts = dict.fromkeys(part for one in found for part in _working_parts(resolver, one))
        level = [one for one in parts if one not in reached][: max(MAX_DEEPER - len(reached), 0)]
        reached |= dict.fromkeys(level)
    suspects.deeper = [one for one in reached if one not in suspects.called]
    suspects.deeper.sort(key=lambda one: one.definition.kind in TYPES)
    return suspects


def _statements(place: Place) -> list[Statement]:
    source, line = place.source, place.line or 0
    around = definition_around(source.symbols, line)
    if around and around.kind in FUNCTIONS and around.line == line < around.last_line:
        # Only the test is known. Its last statement is likeliest to be its point.
        return all_between(source, line + 1, around.last_line)[::-1]
    first = min(around.line + 1, line) if around and around.kind in FUNCTIONS else max(line - 20, 1)
    return leading_to(source, line, first)


def _meant(resolver: Resolver, source: Source, line: int, name: str) -> list[Symbol]:
    """Where the object's class cannot be told, as with a fixture, the project's only method of that name."""
    if found := resolve_at(resolver, source.path, line, name):
        return found[:2]
    if not re.search(rf"\.{re.escape(name)}\(", source.lines[line - 1]):
        return []
    index = resolver.index
    named = [
        Symbol(path, one)
        for path in index.files_defining(name)
        if index.role(path) == "source"
        for one in index.symbols(path).definitions
        if one.name == name and one.kind in FUNCTIONS
    ]
    return named if len(named) == 1 else []


def _leaned_on(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    return leaned_on(resolver, symbol.path, symbol.definition.line, symbol.definition.last_line)


def _working_parts(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    """Naming a class runs its constructor, and leads to its operators."""
    if symbol.definition.kind not in TYPES:
        return [] if symbol.definition.kind == "module" else [symbol]
    members = [
        Symbol(symbol.path, one)
        for one in resolver.index.symbols(symbol.path).definitions
        if one.owner == symbol.definition.qualified and one.kind in FUNCTIONS
        if one.kind == "constructor" or one.name in _CONSTRUCTORS or one.name.endswith("__")
    ]
    return members or [symbol]
