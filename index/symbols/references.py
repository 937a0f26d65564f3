"""Every use of some definitions, sure or possible."""

import re
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ...core.errors import Cancelled
from .languages import language_of
from .meanings import Local, Meaning, is_sure, symbols_in
from .model import VALUES, Import, Symbol
from .modules import Module, stem_of
from .resolving import Resolver
from .source import Source

_FILES_HELD = 100


class Reference(NamedTuple):
    path: str
    line: int
    column: int
    is_sure: bool
    is_import: bool


def find_uses(
    resolver: Resolver, name: str, targets: Sequence[Symbol], stop: threading.Event
) -> list[Reference]:
    """One a line. With no targets, wherever the name is used and is not a local one."""
    search = _Search(resolver, name, targets)
    found: dict[tuple[str, int], Reference] = {}
    for number, (path, names) in enumerate(sorted(search.candidates().items()), 1):
        if stop.is_set():
            raise Cancelled
        if number % _FILES_HELD == 0:
            resolver.forget_trees()
        for one in (one for written in sorted(names) for one in search.uses(path, written)):
            if (path, one.line) not in found or one.is_sure > found[path, one.line].is_sure:
                found[path, one.line] = one
    return sorted(found.values())


class _Search:
    def __init__(self, resolver: Resolver, name: str, targets: Sequence[Symbol]) -> None:
        self._resolver = resolver
        self._index = resolver.index
        self._name = name
        self._targets = targets
        self._places = {(one.path, one.definition.qualified) for one in targets}
        self._families = {language.family for one in targets if (language := language_of(one.path))}
        self._members = [one for one in targets if one.definition.owner]
        self._has_plain = any(not one.definition.is_member for one in targets)
        self._lines: dict[Symbol, set[Symbol]] = {}

    def candidates(self) -> dict[str, set[str]]:
        """The names to look at in each file: the name itself, and what imports rename it to."""
        names: dict[str, set[str]] = {}
        waiting = [
            (self._name, True),
            *((word, False) for one in self._targets for word in self._default_of(one.path)),
        ]
        seen = set(waiting)
        while waiting:
            word, is_name = waiting.pop()
            for path in filter(self._is_related, self._index.files_containing(word)):
                if is_name:
                    names.setdefault(path, set()).add(word)
                for one in self._index.symbols(path).imports if self._has_plain else ():
                    if (one.name == word if is_name else one.name in ("", "default")) and self._imports_it(
                        path, one
                    ):
                        names.setdefault(path, set()).add(one.alias)
                        further = (
                            [(word, False) for word in _import_words(path)] if one.alias == "default" else []
                        )
                        if one.alias != "default" and (one.exported or not is_name or one.alias != word):
                            further = [(one.alias, True)]
                        waiting += [step for step in further if step not in seen]
                        seen.update(further)
        return names

    def uses(self, path: str, name: str) -> Iterator[Reference]:
        if not self._resolver.can_read(path) or name not in self._index.text(path) or name == "default":
            return
        source = self._resolver.source(path)
        imports = {
            one.line
            for one in self._index.symbols(path).imports
            if name in (one.name, one.alias) and one.module
        }
        for node in source.occurrences(name):
            if (
                not self._resolver.defined_at(path, node)
                and (sure := self._judge(path, node, name)) is not None
            ):
                row, column = node.start_point
                yield Reference(path, row + 1, column, sure, row + 1 in imports)
        if name == self._name or imports:
            yield from self._unparsed(path, source, name)

    def _is_related(self, path: str) -> bool:
        language = language_of(path)
        return language is not None and (not self._targets or language.family in self._families)

    def _default_of(self, path: str) -> list[str]:
        """An importer of a default export may never write its name, but it does write the file's."""
        imports = self._index.symbols(path).imports
        is_default = self._name == "default" or any(
            one.alias == "default" and one.name == self._name for one in imports
        )
        return _import_words(path) if is_default else []

    def _imports_it(self, path: str, one: Import) -> bool:
        return self._hits(self._called(path, self._resolver.visibility(path).imported(path, one)))

    def _called(self, path: str, meaning: Meaning) -> Meaning:
        """A module that is one function or class stands for it."""
        visibility = self._resolver.visibility(path)
        modules = [
            one for one in meaning if isinstance(one, Module) and visibility.language.modules == "paths"
        ]
        return (*meaning, *(thing for one in modules for thing in visibility.in_module(one, "default")))

    def _hits(self, meaning: Meaning) -> bool:
        return any((one.path, one.definition.qualified) in self._places for one in symbols_in(meaning))

    def _judge(self, path: str, node: Node, name: str) -> bool | None:
        """True for a sure use, False for a possible one, and None for none."""
        resolver = self._resolver
        role, meaning = resolver.source(path).role(node), self._called(path, resolver.resolve(path, node))
        if not self._targets:
            is_plain = not any(isinstance(one, Local) for one in meaning) and "label" not in role.marks
            return False if is_plain else None
        if self._hits(meaning):
            return is_sure(meaning) or all(self._hits((one,)) for one in symbols_in(meaning))
        if name != self._name:
            return None
        if "key" in role.marks and any(map(self._describes_objects, self._members)):
            return False
        if meaning:
            return False if any(map(self._may_dispatch, symbols_in(meaning))) else None
        if "member" not in role.marks:
            is_implied = (
                resolver.source(path).language.implied_object
                or resolver.source(path).language.sees == "project"
            )
            return False if self._has_plain or is_implied else None
        return (
            False if self._members or role.object is None or self._may_be_module(path, role.object) else None
        )

    def _may_be_module(self, path: str, node: Node) -> bool:
        """Whether the object is a dotted name that starts outside any function."""
        source = self._resolver.source(path)
        first = source.at(node.start_byte)
        if first.type not in source.language.names or not re.fullmatch(r"[\w$.:\\]+", source.text(node)):
            return False
        is_own = source.name(first) in source.language.own_object
        return not is_own and not any(isinstance(one, Local) for one in self._resolver.resolve(path, first))

    def _describes_objects(self, member: Symbol) -> bool:
        """An interface's member is also met as the key of any object written to fit it."""
        parent = member.definition.parent
        return parent >= 0 and self._index.symbols(member.path).definitions[parent].kind in (
            "interface",
            "type",
        )

    def _may_dispatch(self, other: Symbol) -> bool:
        """Whether a use of the other member may reach a target at run time, or the other way round."""
        if not other.definition.is_member or not self._members:
            return False
        if any(not self._line(other).isdisjoint(self._line(one)) for one in self._members):
            return True
        # A class can fit an interface without naming it.
        return (
            any(map(self._describes_objects, [other, *self._members])) and other.definition.kind not in VALUES
        )

    def _line(self, member: Symbol) -> set[Symbol]:
        """The member and those that it overrides."""
        if member not in self._lines:
            resolver, found = self._resolver, self._lines.setdefault(member, {member})
            for holder in symbols_in(resolver.owner(member, member.definition.owner)):
                for base in symbols_in(resolver.bases(holder)):
                    for one in symbols_in(resolver.member(member.path, (base,), member.definition.name)):
                        found |= self._line(one)
        return self._lines[member]

    def _unparsed(self, path: str, source: Source, name: str) -> Iterator[Reference]:
        """In a macro's body or a component's template, only the word can be seen."""
        language, code = source.language, source.code
        if language.unparsed:
            offsets = [one for one in source.places(name) if source.at(one).type in language.unparsed]
        elif language.script and self._hits(self._resolver.visibility(path).in_file(path, name)):
            markup = re.sub(rb"(?s)<!--.*?-->", _blank, self._index.text(path).encode(errors="replace"))
            word = rb"(?<![\w.$-])%b(?![\w$-])" % re.escape(name.encode())
            offsets = [one.start() for one in re.finditer(word, markup) if code[one.start()] == ord(" ")]
        else:
            return
        for offset in offsets:
            yield Reference(
                path,
                code.count(b"\n", 0, offset) + 1,
                offset - code.rfind(b"\n", 0, offset) - 1,
                False,
                False,
            )


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])


def _import_words(path: str) -> list[str]:
    """Words of which every import of the file has one."""
    name = stem_of(path).rpartition("/")[2]
    language = language_of(path)
    if language and name in language.folder_files:
        return ["require", "import"]
    return re.findall(r"\w+", name)[:1]
