"""What a name in the code stands for, judged by scopes, imports, declared types and assigned values."""

import posixpath
from collections.abc import Callable, Iterable

from msgspec.structs import replace
from tree_sitter import Node

from ..store import Index
from .languages import MAX_PARSED_CHARS, Language, language_of
from .lookup import definitions_around
from .meanings import DOUBT, Entries, Local, Meaning, Outside, Thing, is_sure, symbols_in
from .model import FUNCTIONS, TYPES, Import, Symbol
from .modules import Module
from .scopes import Scopes
from .source import Source, source_of
from .visibility import Visibility

# Each step follows a member, a type or a value. Real code needs far fewer, and Python's stack has an end.
_MAX_STEPS = 40
_HOLDERS = TYPES | {"extension", "module"}
_VALUE_CAPTURES = ("loaded", "same", "callee", "member", "quoted", "literal", "namespace")


class Resolver:
    """Good for one look at the files, like its index."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._families: dict[str, Visibility] = {}
        self._known: dict[object, Meaning] = {}
        self._scopes: dict[str, Scopes] = {}
        self._steps = 0

    def can_read(self, path: str) -> bool:
        return language_of(path) is not None and len(self.index.text(path)) <= MAX_PARSED_CHARS

    def scopes(self, path: str) -> Scopes:
        if path not in self._scopes:
            source = source_of(_language(path), self.index.text(path))
            self._scopes[path] = Scopes(source, self.index.symbols(path).definitions)
        return self._scopes[path]

    def source(self, path: str) -> Source:
        return self.scopes(path).source

    def forget_trees(self) -> None:
        """Lets go of the files read so far, so that a look at thousands does not hold them all."""
        self._known.clear()
        self._scopes.clear()

    def visibility(self, path: str) -> Visibility:
        language = _language(path)
        if language.family not in self._families:
            self._families[language.family] = Visibility(self.index, language)
        return self._families[language.family]

    def resolve(self, path: str, name: Node) -> Meaning:
        """For a node that is a name."""
        return self._once((path, name.id), lambda: self._resolve(path, name))

    def member(self, path: str, meaning: Meaning, name: str) -> Meaning:
        """`path` is the file that asks."""
        found: list[Thing] = []
        for thing in meaning:
            found += self._once((path, thing, name), lambda thing=thing: self._member(path, thing, name))
        return (*dict.fromkeys(found), *(() if is_sure(meaning) else DOUBT)) if found else ()

    def called(self, path: str, meaning: Meaning) -> Meaning:
        """A module that is one function or class also stands for that."""
        visibility = self.visibility(path)
        modules = [
            one for one in meaning if isinstance(one, Module) and visibility.language.modules == "paths"
        ]
        return (*meaning, *(thing for one in modules for thing in visibility.in_module(one, "default")))

    def holder(self, path: str, line: int) -> Meaning:
        """The class or object that `self` is on this line."""
        for one in definitions_around(self.index.symbols(path), line):
            if one.kind in _HOLDERS:
                return self.owner(Symbol(path, one), one.qualified)
            if one.is_member and one.kind in FUNCTIONS and one.owner:
                return self.owner(Symbol(path, one), one.owner)
        return ()

    def owner(self, symbol: Symbol, qualified: str) -> Meaning:
        """The definition of the class or object that has this name where the symbol stands."""
        name, visibility = qualified.rpartition(".")[2], self.visibility(symbol.path)
        named = (one for one in visibility.named(name) if one.definition.qualified == qualified)
        if own := tuple(one for one in named if one.path == symbol.path):
            return own
        if symbols_in(elsewhere := visibility.in_file(symbol.path, name)):
            return elsewhere
        # The project only adds to it.
        stand_in = replace(symbol.definition, name=name, qualified=qualified, kind="extension")
        return (Symbol(symbol.path, stand_in),)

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
        name, role = source.name(node), source.role(node)
        if defined := self.scopes(path).defined_at(node):
            return (Symbol(path, defined),)
        if imported := self._import_at(path, node):
            return self.visibility(path).imported(path, imported)
        if "member" in role.marks:
            return self.member(path, self.evaluate(path, role.object), name) if role.object else ()
        if "field" in role.marks and role.object and (fields := self._fields(path, role.object, name)):
            return fields
        if "label" in role.marks:
            return (Outside(name),)
        if "nonlocal" not in role.marks and (local := self._local(path, node)) is not None:
            return local
        return self._implied(path, node, name) or self.visibility(path).in_file(path, name)

    def _import_at(self, path: str, node: Node) -> Import | None:
        name, line = self.source(path).name(node), node.start_point[0] + 1
        imports = (one for one in self.index.symbols(path).imports if one.line == line and one.module)
        return next((one for one in imports if name in (one.name, one.alias)), None)

    def _fields(self, path: str, maker: Node, name: str) -> Meaning:
        """For `name` in `Cart(name=1)` or `Cart{name: 1}`."""
        types = tuple(one for one in symbols_in(self.evaluate(path, maker)) if one.definition.kind in TYPES)
        members = symbols_in(self.member(path, types, name))
        return tuple(one for one in members if one.definition.kind == "field")

    def _local(self, path: str, node: Node) -> Meaning | None:
        """None if nothing in the scopes around it binds the name."""
        scopes = self.scopes(path)
        if not (binders := scopes.binders(node)):
            return None
        if imported := self._import_at(path, binders[-1]):
            return self.visibility(path).imported(path, imported)
        if defined := tuple(Symbol(path, found) for one in binders if (found := scopes.defined_at(one))):
            return defined
        return (*(Local(path, one) for one in binders), *(DOUBT if len(binders) > 1 else ()))

    def _implied(self, path: str, node: Node, name: str) -> Meaning:
        """A member of a class around the name."""
        if not _language(path).implied_object:
            return ()
        around = definitions_around(self.index.symbols(path), node.start_point[0] + 1)
        return _first(self.member(path, self.holder(path, one.line), name) for one in around)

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
            return (self._local(path, node) or ()) if is_variable else self.resolve(path, node)
        shapes = source.shapes(node)
        if keys := tuple(captures["entry"][0] for captures in shapes if "entry" in captures):
            return (Entries(path, keys),)
        for captures in shapes:
            for capture in _VALUE_CAPTURES:
                if capture in captures:
                    return self._captured(path, capture, captures[capture][0])
        return ()

    def _captured(self, path: str, capture: str, node: Node) -> Meaning:
        source = self.source(path)
        if capture == "loaded":
            return self.visibility(path).loaded(path, source.text(node).strip("\"'`"))
        if capture == "literal":
            return (Outside(""),)
        if capture == "namespace":
            return (Outside(source.text(node)),)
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
                is_added = any(one.definition.is_member for one in visibility.named(name))
                return () if visibility.language.open_types and is_added and not symbols_in(found) else found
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
                defined = self.scopes(path).defined_at(key)
                named = (thing for value in values for thing in self.resolve(path, value))
                return (*([Symbol(path, defined)] if defined else own), *named)
        return ()

    def _content(self, path: str, name: Node) -> Meaning:
        """The declared type of what the name holds or returns, or else its value."""
        role = self.source(path).role(name)
        if "local" in role.marks and role.object:
            return self.resolve(path, name)
        return _first(self.evaluate(path, node) for node in [*role.types, *role.values])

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
        members = self.visibility(path).owned(definition.name, name)
        if definition.kind in FUNCTIONS:
            members = [one for one in members if one.definition.is_member]
        place = path, definition.qualified
        return tuple(
            one for one in members if (one.path, one.definition.owner) == place or self._adds(one, symbol)
        )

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


def _first(meanings: Iterable[Meaning]) -> Meaning:
    return next(filter(None, meanings), ())
