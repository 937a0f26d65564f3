"""Which place in a file binds a plain name: a parameter, a variable, or a definition inside a function."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from tree_sitter import Node

from .model import UNNAMED, Definition
from .source import Source, holds

# Further back, an assignment has most likely been overwritten.
_MAX_BINDERS = 5


@dataclass
class _Bindings:
    """The places that bind one name in one scope."""

    definitions: list[Node] = field(default_factory=list[Node])
    members: list[Node] = field(default_factory=list[Node])
    variables: list[Node] = field(default_factory=list[Node])
    is_outer: bool = False
    """As after Python's `global`."""


class Scopes:
    def __init__(self, source: Source, definitions: list[Definition]) -> None:
        self.source = source
        self._defined = {one.offset: one for one in definitions if one.kind != "extension"}
        self._bindings: dict[str, dict[int, _Bindings]] = {}

    def defined_at(self, name: Node) -> Definition | None:
        return self._defined.get(name.start_byte)

    def binders(self, node: Node) -> list[Node]:
        """The places that may have bound the name. None for the file's own top-level definitions."""
        source = self.source
        bindings = self._bound(source.name(node))
        for depth, scope in enumerate(source.scopes(node) if bindings else ()):
            if (here := bindings.get(scope.id)) is None or here.is_outer:
                continue
            if (here.definitions or here.members) and scope == source.root:
                break
            sees_members = depth == 0 and scope.type in source.language.class_scopes
            defined = here.definitions + (here.members if sees_members else [])
            if found := self._usable(defined[:_MAX_BINDERS], node) or self._assignments(here.variables, node):
                return found
        return []

    def _assignments(self, variables: list[Node], node: Node) -> list[Node]:
        count = bisect_right(variables, node.start_byte, key=lambda one: one.start_byte)
        before = self._usable(variables[max(count - _MAX_BINDERS, 0) : count], node)
        if not self.source.language.hoists:
            return before[-1:]
        typed = [one for one in [*self._usable(variables[:1], node), *before] if self.source.role(one).types]
        return typed[-1:] or before or self._usable(variables[:1], node)

    def _usable(self, binders: list[Node], node: Node) -> list[Node]:
        """In `total := total()` the call is not of the new variable."""
        return [one for one in binders if not self._is_in_own_value(one, node)]

    def _bound(self, name: str) -> dict[int, _Bindings]:
        """By scope."""
        if name not in self._bindings:
            scopes = self._bindings[name] = defaultdict(_Bindings)
            for node in self.source.occurrences(name):
                # Most mentions of an object are before a dot, where nothing is bound.
                if not self.source.code.startswith(b".", node.end_byte):
                    self._note(node, scopes)
        return self._bindings[name]

    def _note(self, node: Node, scopes: dict[int, _Bindings]) -> None:
        defined, marks = self.defined_at(node), self.source.role(node).marks
        if defined and defined.kind not in UNNAMED and "member" not in marks:
            around = self.source.scopes(node)
            # A function's own name lives around it, and not in it.
            here = scopes[around[1 if len(around) > 1 and around[0] == node.parent else 0].id]
            (here.members if defined.is_member else here.definitions).append(node)
        elif "outer" in marks:
            scopes[self.source.scopes(node)[0].id].is_outer = True
        elif "local" in marks:
            scopes[self.source.scopes(node)[0].id].variables.append(node)

    def _is_in_own_value(self, binding: Node, node: Node) -> bool:
        role = self.source.role(binding)
        if not any(holds(one, node) for one in [*role.types, *role.values]):
            return False
        # A function inside the value runs later, when the variable is there.
        return self.source.scopes(node)[0] == self.source.scopes(binding)[0]
