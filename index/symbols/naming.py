"""Finding definitions by a name as people write it."""

import difflib
import re

from ..roles import Role
from ..store import Index
from .meanings import symbols_in
from .model import UNNAMED, VALUES, Symbol
from .resolving import Resolver

ROLE_ORDER: list[Role] = [
    "source",
    "settings",
    "declarations",
    "example",
    "test",
    "prose",
    "history",
    "generated",
]
_ARGUMENTS = re.compile(r"<[^>]*>|\[[^\]]*\]|(?<=[\w?!])\(.*\)")
_PART = re.compile(r"~?[\w$]+(?:-\w+)*[?!]?")
_MAX_NAME_CHARS = 300


def name_parts(written: str) -> list[str]:
    """`Cart::total()`, `Cart#total`, `$cart->total` and `(*Cart).total` all end in total."""
    parts = _PART.findall(_ARGUMENTS.sub("", written[:_MAX_NAME_CHARS]))
    return [
        part.lstrip("$") or part
        for part in parts
        if part not in ("prototype", "self", "this") or len(parts) == 1
    ]


def find_definitions(resolver: Resolver, written: str) -> list[Symbol]:
    """The likeliest first. A qualifier is a class, an object, a module or a namespace."""
    index = resolver.index
    *owners, name = name_parts(written) or [""]
    found = _named(index, name) or _named(index, name.rstrip("?!"))
    if owners:
        found = _qualified(resolver, found, owners)
    return sorted(found, key=lambda symbol: _rank(index, symbol))


def behind_alias(resolver: Resolver, name: str) -> list[Symbol]:
    """The definitions that some file imports or exports under this other name."""
    index = resolver.index
    found = (
        symbol
        for path in index.files_containing(name)
        for one in index.symbols(path).imports
        if one.alias == name != one.name
        for symbol in symbols_in(resolver.called(path, resolver.visibility(path).imported(path, one)))
    )
    return list(dict.fromkeys(found))


def close_names(index: Index, written: str) -> list[str]:
    """Defined names that a slip may have missed."""
    name = (name_parts(written) or [""])[-1]
    if same := _named(index, name):
        return list(
            dict.fromkeys(one.definition.qualified for one in sorted(same, key=lambda one: _rank(index, one)))
        )[:5]
    names = {one.lower(): one for one in index.defined_names() if abs(len(one) - len(name)) <= 3}
    return [names[one] for one in difflib.get_close_matches(name.lower(), names, n=3, cutoff=0.8)]


def _named(index: Index, name: str) -> list[Symbol]:
    found = [
        Symbol(path, one)
        for path in index.files_defining(name)
        for one in index.symbols(path).definitions
        if one.name == name
    ]
    return [one for one in found if one.definition.kind not in UNNAMED] or found


def _qualified(resolver: Resolver, found: list[Symbol], owners: list[str]) -> list[Symbol]:
    def fits(symbol: Symbol) -> bool:
        own = symbol.definition.owner.split(".") if symbol.definition.owner else []
        if own[-len(owners) :] == owners:
            return True
        # What stands before the classes names the file, its folders or its namespace.
        kept = max(length for length in range(len(owners)) if not length or own[-length:] == owners[-length:])
        place = {
            *re.findall(r"[\w-]+", symbol.path.lower()),
            *map(str.lower, resolver.visibility(symbol.path).namespace(symbol.path)),
        }
        is_whole = kept == len(own) or not symbol.definition.is_member
        return is_whole and all(owner.lower() in place for owner in owners[: len(owners) - kept])

    if (direct := list(filter(fits, found))) or not found:
        return direct
    name = found[0].definition.name
    holders = _named(resolver.index, owners[-1])
    inherited = [
        one for holder in holders for one in symbols_in(resolver.member(holder.path, (holder,), name))
    ]
    # People name an instance after its class: `cart.total`.
    plain = owners[-1].replace("_", "").lower()
    by_case = [one for one in found if one.definition.owner.rpartition(".")[2].lower() == plain]
    return list(dict.fromkeys(inherited)) or by_case


def _rank(index: Index, symbol: Symbol) -> tuple[int, bool, bool, bool, int]:
    path, one = symbol
    size = one.last_line - one.line
    return (
        ROLE_ORDER.index(index.role(path)),
        one.is_announced,
        one.kind == "attribute",
        one.kind in VALUES and one.is_member,
        -size,
    )
