"""Which place in a file binds a plain name: a parameter, a variable, or a definition inside a function."""

from collections import defaultdict

from tree_sitter import Node

from .model import UNNAMED, Definition
from .source import Source, holds

# Further back, an assignment has most likely been overwritten.
_MAX_ASSIGNMENTS = 4


class Scopes:
    def __init__(self, source: Source, definitions: list[Definition]) -> None:
        self.source = source
        self._defined = {one.offset: one for one in definitions if one.kind != "extension"}
        self._bindings: dict[str, dict[int, list[Node]]] = {}

    def defined_at(self, name: Node) -> Definition | None:
        return self._defined.get(name.start_byte)

    def binders(self, node: Node) -> list[Node]:
        """The places that may have bound the name. None for the file's own top-level definitions."""
        source = self.source
        bindings = self._bound(source.name(node))
        for depth, scope in enumerate(source.scopes(node) if bindings else ()):
            # In `total := total()` the call is not of the new variable.
            here = [one for one in bindings.get(scope.id, []) if not self._is_in_own_value(one, node)]
            if any("outer" in source.role(one).marks for one in here):
                continue
            defined = [(one, found) for one in here if (found := self.defined_at(one))]
            if defined and scope == source.root:
                break
            sees_members = depth == 0 and scope.type in source.language.class_scopes
            if found := [one for one, definition in defined if sees_members or not definition.is_member]:
                return found
            if found := self._assignments([one for one in here if not self.defined_at(one)], node):
                return found
        return []

    def _assignments(self, variables: list[Node], node: Node) -> list[Node]:
        before = [one for one in variables if one.start_byte <= node.start_byte]
        if not self.source.language.hoists:
            return before[-1:]
        typed = [one for one in before if self.source.role(one).types]
        return typed[-1:] or before[-_MAX_ASSIGNMENTS:] or variables[:1]

    def _bound(self, name: str) -> dict[int, list[Node]]:
        """The places that bind the name, by their scope."""
        if name not in self._bindings:
            scopes = self._bindings[name] = defaultdict(list)
            for node in self.source.occurrences(name):
                # Most mentions of an object are before a dot, where nothing is bound.
                if self.source.code.startswith(b".", node.end_byte):
                    continue
                defined, marks = self.defined_at(node), self.source.role(node).marks
                is_plain = defined is not None and defined.kind not in UNNAMED and "member" not in marks
                if is_plain or "local" in marks or "outer" in marks:
                    around = self.source.scopes(node)
                    # A function's own name lives around it, and not in it.
                    is_own_name = is_plain and len(around) > 1 and around[0] == node.parent
                    scopes[around[1 if is_own_name else 0].id].append(node)
        return self._bindings[name]

    def _is_in_own_value(self, binding: Node, node: Node) -> bool:
        role = self.source.role(binding)
        is_function = any(value.type in self.source.language.scopes for value in role.values)
        return not is_function and any(holds(one, node) for one in [*role.types, *role.values])
