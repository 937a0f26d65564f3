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

MAX_STATEMENTS = 20
MAX_NAMES = 30
MAX_DEEPER = 40
DEPTH = 3

_CONSTRUCTORS = ("__init__", "constructor", "initialize")
# Python's methods that are called without being named, and how a test writes each.
_OPERATORS = {
    **{f"__{name}__": rf"\b{name}\(" for name in ("repr", "str", "len", "bool", "hash", "next")},
    "__getitem__": r"\w\[",
    "__setitem__": r"\] *[-+]?=[^=]",
    "__delitem__": r"\bdel ",
    "__contains__": r" in |In\(",
    "__iter__": r"\b(?:for |(?:list|set|iter|sorted|tuple)\()",
    "__eq__": r"[=!]=|Equal\(",
    "__lt__": r" < |sorted\(",
    "__add__": r" \+ ",
    "__enter__": r"\bwith ",
    "__exit__": r"\bwith ",
}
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
    written = ""
    for place in places:
        source, statements = place.source, _statements(place)[:MAX_STATEMENTS]
        lines = {line for statement in statements for line in statement.lines}
        suspects.lines.setdefault(source.path, set()).update(lines)
        written += "\n".join(source.lines[line - 1] for line in lines)
        used += [symbol for statement in statements for symbol in _used(resolver, source, statement)]
    level = list(dict.fromkeys(part for one in used for part in _working_parts(resolver, one, written)))
    suspects.called = [one for one in level if one.definition.kind in FUNCTIONS]
    suspects.called.sort(key=_is_constructor)
    reached = dict.fromkeys(level)
    for _ in range(DEPTH):
        found = (one for symbol in level for one in _leaned_on(resolver, symbol) if not _is_test_code(*one))
        parts = dict.fromkeys(part for one in found for part in _working_parts(resolver, one, written))
        level = [one for one in parts if one not in reached][: max(MAX_DEEPER - len(reached), 0)]
        reached |= dict.fromkeys(level)
    suspects.deeper = [one for one in reached if one not in suspects.called]
    suspects.deeper.sort(key=lambda one: (one.definition.kind in TYPES, _is_constructor(one)))
    return suspects


def _used(resolver: Resolver, source: Source, statement: Statement) -> list[Symbol]:
    """The longest first: of the links in `every().hour.at(time)`, most only hand the object on."""
    used: list[Symbol] = []
    for line, name in list(dict.fromkeys(statement.names))[:MAX_NAMES]:
        for symbol in _meant(resolver, source, line, name):
            # A test's helper stands for what it uses.
            is_helper = _is_test_code(*symbol) and symbol.definition.kind not in TYPES
            used += _leaned_on(resolver, symbol) if is_helper else [symbol]
    used = [one for one in used if not _is_test_code(*one)]
    return sorted(used, key=lambda one: one.definition.doc_end - one.definition.last_line)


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


def _is_constructor(symbol: Symbol) -> bool:
    return symbol.definition.kind == "constructor" or symbol.definition.name in _CONSTRUCTORS


def _working_parts(resolver: Resolver, symbol: Symbol, written: str) -> list[Symbol]:
    """Naming a class runs its constructor, and leads to the operators that the test writes."""
    path, holder = symbol
    if holder.kind not in TYPES:
        return [] if holder.kind == "module" else [symbol]
    members = [
        Symbol(path, one) for one in resolver.index.symbols(path).definitions if one.owner == holder.qualified
    ]
    operators = {name for name, pattern in _OPERATORS.items() if re.search(pattern, written)}
    return [one for one in members if _is_constructor(one) or one.definition.name in operators] or [symbol]
