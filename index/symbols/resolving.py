"""What a name in the code stands for, judged by scopes, imports, declared types and assigned values."""

import posixpath
from collections.abc import Callable, Iterable

from msgspec.structs import replace
from tree_sitter import Node

from ..store import Index
from .languages import MAX_PARSED_CHARS, Language, language_of
from .lookup import definitions_around
from .meanings import DOUBT, Entries, Local, Meaning, Outside, Thing, is_sure, symbols_in
from .model import FUNCTIONS, TYPES, UNNAMED, VALUES, Definition, Symbol
from .modules import Module
from .source import Source, holds, source_of
from .visibility import Visibility

# Each step follows a member, a type or a value. Real code needs far fewer, and Python's stack has an end.
_MAX_STEPS = 40
_HOLDERS = TYPES | {"extension", "module"}


class Resolver:
    """Good for one look at the files, like its index."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._families: dict[str, Visibility] = {}
        self._known: dict[object, Meaning] = {}
        self._bindings: dict[tuple[str, str], dict[int, list[Node]]] = {}
        self._defined: dict[str, dict[int, Definition]] = {}
        self._sources: dict[str, Source] = {}
        self._steps = 0

    def can_read(self, path: str) -> bool:
        return language_of(path) is not None and len(self.index.text(path)) <= MAX_PARSED_CHARS

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = source_of(_language(path), self.index.text(path))
        return self._sources[path]

    def forget_trees(self) -> None:
        """Lets go of the files read so far, so that a look at thousands does not hold them all."""
        for kept in (self._known, self._bindings, self._sources):
            kept.clear()

    def visibility(self, path: str) -> Visibility:
        language = _language(path)
        if language.family not in self._families:
            self._families[language.family] = Visibility(self.index, language)
        return self._families[language.family]

    def defined_at(self, path: str, name: Node) -> Definition | None:
        if path not in self._defined:
            self._defined[path] = {one.offset: one for one in self.index.symbols(path).definitions}
        found = self._defined[path].get(name.start_byte)
        return found if found and found.kind != "extension" else None

    def resolve(self, path: str, name: Node) -> Meaning:
        """For a node that is a name."""
        return self._once((path, name.id), lambda: self._resolve(path, name))

    def member(self, path: str, meaning: Meaning, name: str) -> Meaning:
        """`path` is the file that asks."""
        found: list[Thing] = []
        for thing in meaning:
            found += self._once((path, thing, name), lambda thing=thing: self._member(path, thing, name))
        return (*dict.fromkeys(found), *(() if is_sure(meaning) else DOUBT)) if found else ()

    def holder(self, path: str, line: int) -> Meaning:
        """The class or object that `self` is on this line."""
        for one in definitions_around(self.index.symbols(path), line):
            if one.kind in _HOLDERS or (
                one.kind in VALUES and not one.is_member and not self._is_plain(path, one)
            ):
                return self.owner(Symbol(path, one), one.qualified)
            if one.is_member and one.kind in FUNCTIONS and one.owner:
                return self.owner(Symbol(path, one), one.owner)
        return ()

    def owner(self, symbol: Symbol, qualified: str) -> Meaning:
        """The definition of the class or object that has this name where the symbol stands."""
        name, visibility = qualified.rpartition(".")[2], self.visibility(symbol.path)
        named = visibility.named(name)
        if own := tuple(
            one for one in named if one.path == symbol.path and one.definition.qualified == qualified
        ):
            return own
        if elsewhere := symbols_in(found := visibility.in_file(symbol.path, name)):
            return (
                found
                if len(elsewhere) == len(found)
                else tuple(one for one in found if not isinstance(one, Outside))
            )
        return (
            Symbol(symbol.path, replace(symbol.definition, name=name, qualified=qualified, kind="extension")),
        )

    def bases(self, symbol: Symbol) -> Meaning:
        path, definition = symbol
        if definition.kind not in TYPES:
            return ()
        source = self.source(path)
        nodes = source.role(source.at(definition.offset)).bases
        return self._once(
            (symbol, "bases"), lambda: tuple(one for node in nodes for one in self.evaluate(path, node))
        )

    def evaluate(self, path: str, node: Node) -> Meaning:
        """For any expression or type."""
        return self._once((path, node.id, "value"), lambda: self._evaluate(path, node))

    def _is_plain(self, path: str, definition: Definition) -> bool:
        return not any(one.owner == definition.qualified for one in self.index.symbols(path).definitions)

    def _once(self, key: object, work: Callable[[], Meaning]) -> Meaning:
        """Remembers the answer. A question that leads back to itself is answered with unknown."""
        if key not in self._known:
            if self._steps >= _MAX_STEPS:
                return ()
            self._known[key] = ()
            self._steps += 1
            self._known[key] = work()
            self._steps -= 1
        return self._known[key]

    def _resolve(self, path: str, node: Node) -> Meaning:
        source = self.source(path)
        name, role, line = source.name(node), source.role(node), node.start_point[0] + 1
        if defined := self.defined_at(path, node):
            return (Symbol(path, defined),)
        imports = [one for one in self.index.symbols(path).imports if one.line == line and one.module]
        if imports := [one for one in imports if name in (one.name, one.alias)]:
            return self.visibility(path).imported(path, imports[0])
        if "member" in role.marks:
            return self.member(path, self.evaluate(path, role.object), name) if role.object else ()
        if "field" in role.marks and role.object:
            types = tuple(
                one for one in symbols_in(self.evaluate(path, role.object)) if one.definition.kind in TYPES
            )
            if fields := [
                one for one in symbols_in(self.member(path, types, name)) if one.definition.kind == "field"
            ]:
                return tuple(fields)
        if "label" in role.marks:
            return (Outside(name),)
        return self._plain(path, node, name)

    def _plain(self, path: str, node: Node, name: str) -> Meaning:
        source = self.source(path)
        if "nonlocal" not in source.role(node).marks and (local := self._local(path, node, name)):
            return local
        if source.language.implied_object:
            for around in definitions_around(self.index.symbols(path), node.start_point[0] + 1):
                holder = self.holder(path, around.line)
                if found := self.member(path, holder, name):
                    return found
        return self.visibility(path).in_file(path, name)

    def _local(self, path: str, node: Node, name: str) -> Meaning:
        source, bindings = self.source(path), self._bound(path, name)
        for depth, scope in enumerate(source.scopes(node) if bindings else ()):
            # In `total := total()` the call is not of the new variable.
            here = [one for one in bindings.get(scope.id, []) if not _in_own_value(source, one, node)]
            if any("outer" in source.role(one).marks for one in here):
                continue
            defined = [Symbol(path, found) for one in here if (found := self.defined_at(path, one))]
            if defined and scope != source.root:
                # A class's names are plain only directly in its body, unless the language implies the object.
                is_direct = (
                    depth == 0 and not source.language.implied_object and source.language.modules == "names"
                )
                if found := [one for one in defined if is_direct or not one.definition.is_member]:
                    return tuple(found)
            variables = [one for one in here if not self.defined_at(path, one)]
            before = [one for one in variables if one.start_byte <= node.start_byte]
            if source.language.sees == "imports":
                before = before or variables
            if before and not (defined and scope == source.root):
                typed = [
                    one for one in before if source.role(one).types and source.language.sees == "imports"
                ]
                chosen = (typed or before)[-1]
                line = chosen.start_point[0] + 1
                if imports := [
                    one for one in self.index.symbols(path).imports if (one.line, one.alias) == (line, name)
                ]:
                    return self.visibility(path).imported(path, imports[0])
                return (Local(path, chosen),)
        return ()

    def _bound(self, path: str, name: str) -> dict[int, list[Node]]:
        """The places that bind the name, by their scope."""
        if (path, name) not in self._bindings:
            source, scopes = self.source(path), self._bindings.setdefault((path, name), {})
            for node in source.occurrences(name):
                defined, marks = self.defined_at(path, node), source.role(node).marks
                if (defined and defined.kind not in UNNAMED and "member" not in marks) or marks & {
                    "local",
                    "outer",
                }:
                    around = source.scopes(node)
                    # A function's own name lives around it, and not in it.
                    is_own_name = defined and len(around) > 1 and around[0] == node.parent
                    scopes.setdefault(around[1 if is_own_name else 0].id, []).append(node)
        return self._bindings[path, name]

    def _evaluate(self, path: str, node: Node) -> Meaning:
        source = self.source(path)
        language = source.language
        word = source.name(node) if node.end_byte - node.start_byte < 20 else ""
        if word in language.own_object:
            return self.holder(path, node.start_point[0] + 1)
        if word in language.base_object:
            holders = symbols_in(self.holder(path, node.start_point[0] + 1))
            return tuple(base for one in holders for base in self.bases(one))
        if word in language.untyped:
            return ()
        if word in language.not_modules:
            return (Outside(word),)
        if node.type in language.names:
            marks = source.role(node).marks
            is_variable = "label" in marks and "member" not in marks
            return self._local(path, node, source.name(node)) if is_variable else self.resolve(path, node)
        shapes = source.shapes(node)
        if keys := tuple(captures["entry"][0] for captures in shapes if "entry" in captures):
            return (Entries(path, keys),)
        for captures in shapes:
            for capture in ("loaded", "same", "callee", "member", "quoted", "literal", "namespace"):
                if capture in captures and (
                    capture != "member" or captures[capture][0].start_byte > node.start_byte
                ):
                    return self._captured(path, capture, captures[capture][0])
        return ()

    def _captured(self, path: str, capture: str, node: Node) -> Meaning:
        source = self.source(path)
        if capture == "loaded":
            return self.visibility(path).loaded(path, source.text(node).strip("\"'`"))
        if capture in ("literal", "namespace"):
            return (Outside(source.text(node) if capture == "namespace" else ""),)
        if capture == "quoted":
            return self._quoted(path, node)
        found = self.evaluate(path, node)
        # Someone else's function may return one of the project's objects. Someone else's class does not.
        is_lost = any(
            isinstance(one, Outside) and not one.name.rpartition(".")[2][:1].isupper() for one in found
        )
        return () if capture == "callee" and is_lost else found

    def _quoted(self, path: str, node: Node) -> Meaning:
        """A type that is written as a string."""
        first, *rest = self.source(path).text(node).partition("[")[0].partition("|")[0].strip().split(".")
        found = self.visibility(path).in_file(path, first) if first.isidentifier() else (Outside(""),)
        for name in rest:
            found = self.member(path, found, name)
        return found

    def _member(self, path: str, thing: Thing, name: str) -> Meaning:
        visibility = self.visibility(path)
        match thing:
            case Module():
                found = visibility.in_module(thing, name)
                return found or self.member(path, visibility.in_module(thing, "default"), name)
            case Outside() if visibility.language.sees == "project" and thing.name:
                found = visibility.in_namespace(path, thing.name, name)
                is_open = visibility.language.open_types and not symbols_in(found)
                return (
                    ()
                    if is_open and any(one.definition.is_member for one in visibility.named(name))
                    else found
                )
            case Outside():
                return () if name in visibility.language.untyped else (Outside(name),)
            case Entries():
                return self._entry(thing, name)
            case Local():
                return self.member(path, self._content(thing.path, thing.name), name)
            case Symbol():
                return self._symbol_member(path, thing, name)
            case _:
                return ()

    def _entry(self, entries: Entries, name: str) -> Meaning:
        path, source = entries.path, self.source(entries.path)
        for key in entries.keys:
            if source.name(key) == name:
                values = [one for one in source.role(key).values if one.type in source.language.names]
                own = self.resolve(path, key) if "label" not in source.role(key).marks else ()
                defined = self.defined_at(path, key)
                named = (thing for value in values for thing in self.resolve(path, value))
                return (*([Symbol(path, defined)] if defined else own), *named)
        return ()

    def _content(self, path: str, name: Node) -> Meaning:
        """The declared type of what the name holds or returns, or else its value."""
        role = self.source(path).role(name)
        found = _first(self.evaluate(path, node) for node in [*role.types, *role.values])
        return found or (
            self.member(path, self.evaluate(path, role.object), self.source(path).name(name))
            if role.object and "local" in role.marks
            else ()
        )

    def _symbol_member(self, path: str, symbol: Symbol, name: str) -> Meaning:
        if own := self._own_members(symbol, name):
            return own
        if symbol.definition.kind in _HOLDERS:
            inherited = [
                self.member(path, (base,), name)
                for base in self.bases(symbol)
                if not isinstance(base, Outside)
            ]
            return _first(one for one in inherited if symbols_in(one))
        content = self._content(symbol.path, self.source(symbol.path).at(symbol.definition.offset))
        return self.member(path, content, name)

    def _own_members(self, symbol: Symbol, name: str) -> Meaning:
        """Those written inside it, and those that other places add to it."""
        path, definition = symbol
        members = [one for one in self.visibility(path).named(name) if one.definition.owner]
        if definition.kind in FUNCTIONS:
            members = [one for one in members if one.definition.is_member]
        inside = [one for one in members if one.path == path and one.definition.owner == definition.qualified]
        added = [
            one
            for one in members
            if one.definition.owner.rpartition(".")[2] == definition.name
            and one not in inside
            and self._adds(one, symbol)
        ]
        return (*inside, *added)

    def _adds(self, member: Symbol, symbol: Symbol) -> bool:
        language = _language(member.path)
        if language.sees == "folder":
            return posixpath.dirname(member.path) == posixpath.dirname(symbol.path)
        if symbol.definition.kind == "module" and language.sees == "project":
            return member.definition.owner == symbol.definition.qualified
        owners = symbols_in(self.owner(member, member.definition.owner))
        # Ruby's classes and C#'s partial ones are opened in several files.
        is_reopened = language.open_types and member.definition.owner == symbol.definition.qualified
        return symbol in owners or (
            is_reopened and posixpath.dirname(member.path).startswith(posixpath.dirname(symbol.path))
        )


def _language(path: str) -> Language:
    language = language_of(path)
    assert language, "Only files in a known language have names to resolve."
    return language


def _in_own_value(source: Source, binding: Node, node: Node) -> bool:
    role = source.role(binding)
    is_recursive = any(value.type in source.language.scopes for value in role.values)
    return not is_recursive and any(holds(one, node) for one in [*role.types, *role.values])


def _first(meanings: Iterable[Meaning]) -> Meaning:
    return next(filter(None, meanings), ())
