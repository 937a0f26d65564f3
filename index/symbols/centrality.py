"""Ranking files and definitions by how much the rest of the project leans on them."""

import posixpath
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil, sqrt

from cachetools import LRUCache

from ...core.errors import Cancelled, ToolError
from .languages import Language, language_of
from .meanings import Meaning
from .model import UNNAMED, Definition, Symbol
from .modules import Module
from .resolving import Resolver

# An even sample of this many files ranks a larger project.
MAX_VOTERS = 2000
# Tests and examples show what is used from outside, but there can be very many of them.
_VOTES = {"source": 1.0, "test": 0.4, "example": 0.4}
# A name that this many files define says nothing about which one is meant.
_MAX_DEFINERS = 3
_PASSED_ON = 0.3
_WORD_BYTES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256)
)


@dataclass
class Centrality:
    scores: dict[str, float] = field(default_factory=lambda: defaultdict[str, float](float))
    weights: dict[tuple[str, str], float] = field(
        default_factory=lambda: defaultdict[tuple[str, str], float](float)
    )
    """By path and qualified name."""
    users: dict[str, set[str]] = field(default_factory=lambda: defaultdict[str, set[str]](set))
    """The files that use each file."""
    is_sampled: bool = False

    def ranked(self, path: str, definitions: list[Definition]) -> list[Definition]:
        """A file's outermost definitions, the most leaned on first, and then the longest."""
        # Of overloads, the longest stands for all.
        offered = sorted((one for one in definitions if _is_offered(one, definitions)), key=_length)
        named = {one.qualified: one for one in offered if one.name != "_" and not one.name.endswith("__")}
        return sorted(
            named.values(), key=lambda one: (-self.weights.get((path, one.qualified), 0), -_length(one))
        )


def centrality(resolver: Resolver, stop: threading.Event) -> Centrality:
    """Each file shares out a vote among the definitions that it names, by their length and its mentions."""
    index, found = resolver.index, Centrality()
    files = [one for one in index.files.values() if one.role in _VOTES and language_of(one.path)]
    names = _Names(resolver, [one.path for one in files if one.role == "source"])
    leaning: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    found.is_sampled = len(files) > MAX_VOTERS
    for voter in files[:: ceil(len(files) / MAX_VOTERS) or 1]:
        if stop.is_set():
            raise Cancelled
        used: dict[Symbol, float] = defaultdict(float)
        for symbol, mentions in names.used_by(voter.path):
            if symbol.path != voter.path:
                used[symbol] += sqrt(mentions * _length(symbol.definition))
        # A file that uses much has more to say, but not in proportion.
        share = _VOTES[voter.role] / sqrt(sum(used.values()) or 1)
        for symbol, weight in used.items():
            found.weights[symbol.path, symbol.definition.qualified] += weight * share
            found.scores[symbol.path] += weight * share
            found.users[symbol.path].add(voter.path)
            leaning[voter.path][symbol.path] += weight
    # What a central file leans on is central too.
    for voter, score in list(found.scores.items()):
        total = sum(leaning[voter].values())
        for path, weight in leaning[voter].items():
            found.scores[path] += _PASSED_ON * score * weight / total
    # Of two files that are used alike, the larger holds more of the project.
    for one in files:
        found.scores[one.path] *= sqrt(one.length)
    return found


def _length(one: Definition) -> int:
    """An interface is all signatures, however long it is."""
    return 1 if one.kind == "interface" else one.last_line - one.line + 1


def _is_offered(one: Definition, definitions: list[Definition]) -> bool:
    holder = definitions[one.parent] if one.parent >= 0 else None
    return one.kind not in UNNAMED and one.kind != "attribute" and (holder is None or holder.kind == "module")


class _Names:
    def __init__(self, resolver: Resolver, sources: list[str]) -> None:
        self._resolver = resolver
        self._index = resolver.index
        self._offered = LRUCache[str, dict[bytes, Symbol]](MAX_VOTERS)
        self._shared: dict[str, dict[bytes, list[Symbol]]] = defaultdict(lambda: defaultdict(list))
        """By family, where files see each other without imports."""
        for path in sources:
            if (language := language_of(path)) and language.sees != "imports":
                for name, symbol in self._offers(path).items():
                    if not symbol.definition.is_member and not self._is_namespace(symbol):
                        self._shared[language.family][name].append(symbol)

    def used_by(self, path: str) -> Iterator[tuple[Symbol, float]]:
        """With the number of mentions."""
        language, words = language_of(path), self._words(path)
        assert language
        if language.sees == "imports":
            yield from self._imported(path, words)
            return
        shared, own = self._shared[language.family], self._offers(path)
        folders = self._folders_seen(path, language)
        for word in (words.keys() & shared.keys()) - own.keys():
            symbols = [
                one for one in shared[word] if folders is None or posixpath.dirname(one.path) in folders
            ]
            # A short lower-case name is as likely a local variable, or a word in a comment.
            if len(symbols) <= _MAX_DEFINERS and not (word.isalpha() and word.islower()):
                yield from ((one, words[word] / len(symbols)) for one in symbols)

    def _imported(self, path: str, words: Counter[bytes]) -> Iterator[tuple[Symbol, float]]:
        visibility = self._resolver.visibility(path)
        for one in self._index.symbols(path).imports:
            if not one.module:
                continue
            meaning: Meaning = (
                visibility.loaded(path, one.module)
                if one.name in ("", "*")
                else visibility.imported(path, one)
            )
            for thing in meaning:
                if isinstance(thing, Symbol):
                    yield thing, max(words[one.alias.encode()], 1)
                elif isinstance(thing, Module):
                    yield from self._from_module(path, thing, one.alias, words)

    def _from_module(
        self, path: str, module: Module, alias: str, words: Counter[bytes]
    ) -> Iterator[tuple[Symbol, float]]:
        visibility = self._resolver.visibility(path)
        for file in module.files:
            passed_on = {one.alias.encode() for one in self._index.symbols(file).imports}
            for word in words.keys() & (passed_on - self._offers(file).keys()):
                things = visibility.in_module(module, word.decode())
                yield from ((one, words[word]) for one in things if isinstance(one, Symbol))
            yield from (
                (self._offers(file)[word], words[word]) for word in words.keys() & self._offers(file).keys()
            )
        things = visibility.in_module(module, "default") if visibility.language.modules == "paths" else ()
        yield from ((one, max(words[alias.encode()], 1)) for one in things if isinstance(one, Symbol))

    def _folders_seen(self, path: str, language: Language) -> set[str] | None:
        if language.sees == "project":
            return None
        modules = self._resolver.visibility(path).modules
        imported = (modules.find(path, one.module) for one in self._index.symbols(path).imports)
        return {posixpath.dirname(path), *(one.stem for one in imported if one)}

    def _offers(self, path: str) -> dict[bytes, Symbol]:
        if path not in self._offered:
            definitions = self._index.symbols(path).definitions
            offered = [one for one in definitions if _is_offered(one, definitions) and not one.is_announced]
            offered.sort(key=lambda one: (not one.is_member, one.last_line - one.line))
            self._offered[path] = {one.name.encode(): Symbol(path, one) for one in offered}
        return self._offered[path]

    def _is_namespace(self, symbol: Symbol) -> bool:
        """A module is a thing of its own only in the file that is named after it."""
        name = posixpath.basename(symbol.path).partition(".")[0].replace("_", "")
        return symbol.definition.kind == "module" and symbol.definition.name.lower() != name

    def _words(self, path: str) -> Counter[bytes]:
        # Read past the index, which would keep every text.
        with suppress(ToolError):
            text = self._index.workspace.read_text(path)
            return Counter(text.encode(errors="replace").translate(_WORD_BYTES).split())
        return Counter()
