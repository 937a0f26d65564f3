"""Every use of some definitions, sure or possible."""

import re
import threading
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from ...core.errors import Cancelled
from .languages import blanked
from .meanings import Local, Meaning, is_sure, symbols_in
from .model import FUNCTIONS, Symbol
from .renamings import names_by_file
from .resolving import Resolver
from .source import Role, upwards

_FILES_HELD = 30
_SHAPES = frozenset({"interface", "type"})
_DOTTED_NAME = re.compile(r"[\w$.:\\]+")
_MARKUP_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
Verdict = Literal["sure", "possible"] | None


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
    found: dict[tuple[str, int], Reference] = {}
    for one in every_use(resolver, name, targets, stop):
        if (one.path, one.line) not in found or one.is_sure > found[one.path, one.line].is_sure:
            found[one.path, one.line] = one
    return sorted(found.values())


def every_use(
    resolver: Resolver, name: str, targets: Sequence[Symbol], stop: threading.Event
) -> Iterator[Reference]:
    search = _Search(resolver, name, targets)
    candidates = names_by_file(resolver, name, targets, search.is_target)
    for number, (path, names) in enumerate(sorted(candidates.items()), 1):
        if stop.is_set():
            raise Cancelled
        if number % _FILES_HELD == 0:
            resolver.forget_trees()
        for written in sorted(names):
            yield from search.uses(path, written)


def with_overrides(resolver: Resolver, member: Symbol, namesakes: Sequence[Symbol]) -> list[Symbol]:
    """The member, and those of its namesakes that share an ancestor's definition with it."""
    search = _Search(resolver, member.definition.name, [member])
    return [one for one in namesakes if one == member or search.is_related(one)]


class _Search:
    def __init__(self, resolver: Resolver, name: str, targets: Sequence[Symbol]) -> None:
        self._resolver = resolver
        self._index = resolver.index
        self._name = name
        self._places = {(one.path, one.definition.qualified) for one in targets}
        self._members = [one for one in targets if one.definition.owner]
        self._has_plain = any(not one.definition.is_member for one in targets)
        self._overridden: dict[Symbol, set[Symbol]] = {}
        self._lineage = {base for one in self._members for base in self._with_overridden(one)}
        self._holders = {self._holder_kind(one) for one in self._lineage}
        self._paths = {one.path for one in targets}
        self._has_keys = bool(self._holders & _SHAPES) or any(
            one.definition.kind == "field" for one in targets
        )

    def is_target(self, meaning: Meaning) -> bool:
        return any((one.path, one.definition.qualified) in self._places for one in symbols_in(meaning))

    def is_related(self, other: Symbol) -> bool:
        return bool(other.definition.owner) and not self._lineage.isdisjoint(self._with_overridden(other))

    def uses(self, path: str, name: str) -> Iterator[Reference]:
        if not self._resolver.can_read(path) or not self._is_worth_parsing(path, name):
            return
        imports = self._index.symbols(path).imports
        import_lines = {one.line for one in imports if one.module and name in (one.name, one.alias)}
        source = self._resolver.source(path)
        for node in source.occurrences(name):
            if verdict := self._judge(path, node, name):
                row, column = node.start_point
                yield Reference(path, row + 1, column, verdict == "sure", row + 1 in import_lines)
        for offset in self._unparsed(path, name):
            column = offset - source.code.rfind(b"\n", 0, offset) - 1
            yield Reference(path, source.code.count(b"\n", 0, offset) + 1, column, False, False)

    def _is_worth_parsing(self, path: str, name: str) -> bool:
        """Where names come by imports, a use follows a dot, is imported, or is in the target's own file."""
        text, visibility = self._index.text(path), self._resolver.visibility(path)
        word = re.escape(name)
        if not re.search(rf"{word}(?!\w)(?<!\w{word})", text):
            return False
        if visibility.language.sees != "imports" or not self._places or path in self._paths or self._has_keys:
            return True
        # Destructuring takes a member without a dot.
        before = r"[.{,]" if visibility.language.modules == "paths" else r"\."
        if re.search(rf"{before}\s*#?{word}(?!\w)", text):
            return True
        if not self._has_plain:
            return False
        is_imported = any(one.name == name for one in self._index.symbols(path).imports)
        meaning = self._resolver.called(path, visibility.in_file(path, name))
        return is_imported or not meaning or self.is_target(meaning) or name != self._name

    def _judge(self, path: str, node: Node, name: str) -> Verdict:
        resolver = self._resolver
        role = resolver.source(path).role(node)
        meaning = resolver.called(path, resolver.resolve(path, node))
        # An interface's member is also met as the key of any object that is written to fit it.
        is_key = name == self._name and "key" in role.marks and bool(self._holders & _SHAPES)
        if resolver.scopes(path).defined_at(node):
            # Setting a member defines it anew, and is also a use of the one that it stands in for.
            is_set = bool(role.values) and name == self._name and not self.is_target(meaning)
            fits = is_key or ("member" in role.marks and bool(self._holders & _SHAPES))
            return "possible" if is_set and (fits or self._is_open(path, role, meaning)) else None
        if self.is_target(meaning):
            is_alone = all(self.is_target((one,)) for one in symbols_in(meaning))
            return "sure" if is_alone or is_sure(meaning) else "possible"
        return "possible" if name == self._name and (is_key or self._is_open(path, role, meaning)) else None

    def _is_open(self, path: str, role: Role, meaning: Meaning) -> bool:
        """Whether a name that does not resolve to a target may still be one."""
        if not self._places:
            return "label" not in role.marks and not any(isinstance(one, Local) for one in meaning)
        if meaning:
            return any(self._may_dispatch(path, one) for one in symbols_in(meaning))
        if "member" not in role.marks:
            return self._has_plain or self._resolver.source(path).language.sees == "project"
        return bool(self._members) or role.object is None or self._may_be_module(path, role.object)

    def _may_be_module(self, path: str, node: Node) -> bool:
        """Whether the object is a dotted name that starts outside any function."""
        source = self._resolver.source(path)
        first = source.at(node.start_byte)
        if first.type not in source.language.names or not _DOTTED_NAME.fullmatch(source.text(node)):
            return False
        is_own = source.name(first) in source.language.own_object
        return not is_own and not any(isinstance(one, Local) for one in self._resolver.resolve(path, first))

    def _may_dispatch(self, path: str, other: Symbol) -> bool:
        """Whether a use of the other member may reach a target at run time, or the other way round."""
        if not other.definition.is_member or not self._members:
            return False
        if not self._lineage.isdisjoint(self._with_overridden(other)):
            return True
        # In some languages a type fits an interface without naming it.
        has_interface = "interface" in (*self._holders, self._holder_kind(other))
        is_nominal = self._resolver.source(path).language.implied_object
        return has_interface and not is_nominal and other.definition.kind in FUNCTIONS

    def _holder_kind(self, member: Symbol) -> str:
        parent = member.definition.parent
        return self._index.symbols(member.path).definitions[parent].kind if parent >= 0 else ""

    def _with_overridden(self, member: Symbol) -> set[Symbol]:
        if member not in self._overridden:
            resolver, found = self._resolver, self._overridden.setdefault(member, {member})
            for holder in symbols_in(resolver.owner(member, member.definition.owner)):
                for base in symbols_in(resolver.bases(holder)):
                    for one in symbols_in(resolver.member(member.path, (base,), member.definition.name)):
                        found |= self._with_overridden(one)
        return self._overridden[member]

    def _unparsed(self, path: str, name: str) -> list[int]:
        """In a macro's body, a quoted type or a component's template, only the word can be seen."""
        source = self._resolver.source(path)
        language = source.language
        is_checked = bool(self._places) and language.sees == "imports"
        if not (language.unparsed or language.script) or (
            is_checked and not self.is_target(self._resolver.visibility(path).in_file(path, name))
        ):
            return []
        if language.unparsed:
            nodes = ((one, source.at(one)) for one in source.places(name))
            return [
                one
                for one, node in nodes
                if node.type not in language.names
                and any(around.type in language.unparsed for around in upwards(node))
            ]
        markup = _MARKUP_COMMENT.sub(blanked, self._index.text(path).encode(errors="replace"))
        words = re.finditer(rb"(?<![\w.$-])%b(?![\w$-])" % re.escape(name.encode()), markup)
        return [one.start() for one in words if source.code[one.start()] == ord(" ")]
