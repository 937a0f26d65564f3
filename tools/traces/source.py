"""One source file: what stands on a line, and where its names get their values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ...core.lines import split_lines
from ...index.symbols.languages import MAX_PARSED_CHARS, language_of
from ...index.symbols.model import FUNCTIONS, FileSymbols
from ...index.symbols.parsing import parse_file
from .syntax import BINDING_FIELDS, SYNTAX


@dataclass(frozen=True)
class Binding:
    """A definition, parameter, import or assignment."""

    source: "Source"
    name: str
    line: int
    node: Node
    """The whole of it."""
    is_member: bool
    scope: Node | None
    """The function in which it is visible."""

    @property
    def is_parameter(self) -> bool:
        return "parameter" in self.node.type or self.node.type == "arrow_function"

    @property
    def is_import(self) -> bool:
        return "import" in self.node.type or "= require(" in text_of(self.node)[:200].partition("\n")[0]

    @property
    def function(self) -> Node | None:
        """The function that it defines, if it does."""
        value = self.node.child_by_field_name("value") or self.node.child_by_field_name("right")
        functions = [node for node in (self.node, value) if node and node.type in SYNTAX["functions"]]
        return functions[0] if functions and not self.is_parameter else None


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def spans(node: Node, line: int) -> bool:
    return node.start_point[0] < line <= node.end_point[0] + 1


def family_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else ""


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.lines = split_lines(text)
        self.is_python = family_of(path) == "python"
        self.is_javascript = family_of(path) == "ecmascript"

    @cached_property
    def symbols(self) -> FileSymbols:
        return parse_file(self.path, self.text)

    @cached_property
    def root(self) -> Node | None:
        language = language_of(self.path)
        if language is None or len(self.text) > MAX_PARSED_CHARS:
            return None
        return language.parse(language.code(self.text)).root_node

    def nodes(self, kind: str | None = None, line: int | None = None) -> Iterator[Node]:
        """The nodes of a kind in `syntax.toml` that touch the line, outermost first."""
        waiting = [self.root] if self.root else []
        while waiting:
            node = waiting.pop()
            if line is None or spans(node, line):
                if kind is None or node.type in SYNTAX[kind]:
                    yield node
                waiting += reversed(node.named_children)

    def function_at(self, line: int) -> str:
        """The innermost one with a name, its own or that of the variable that holds it."""
        for function in reversed(list(self.nodes("functions", line))):
            for node in (function, function.parent):
                if node and (name := node.child_by_field_name("name")):
                    return text_of(name)
        around = [one for one in self.symbols.definitions if one.line <= line <= one.last_line]
        return next((one.name for one in reversed(around) if one.kind in FUNCTIONS - {"test"}), "")

    @cached_property
    def bindings(self) -> list[Binding]:
        found: list[Binding] = []
        for node in self.nodes():
            if node.type in BINDING_FIELDS:
                targets = node.children_by_field_name(BINDING_FIELDS[node.type])
            elif node.type in SYNTAX["binding_lists"]:
                targets = node.named_children
            else:
                continue
            found += filter(None, (self._binding(node, target) for target in targets))
        return found

    def visible_at(self, line: int) -> list[Binding]:
        return [
            one for one in self.bindings if not one.is_member and (not one.scope or spans(one.scope, line))
        ]

    def binding_of(self, name: str, line: int) -> Binding | None:
        """In the innermost scope that has the name, the last binding above the line, or else the first."""
        named = [one for one in self.visible_at(line) if one.name == name]
        innermost = max((one.scope.start_byte if one.scope else -1 for one in named), default=-1)
        named = [one for one in named if (one.scope.start_byte if one.scope else -1) == innermost]
        return next(iter([one for one in named if one.line < line][-1:] or named), None)

    def members(self, name: str) -> list[Binding]:
        return [one for one in self.bindings if one.is_member and one.name == name]

    def _binding(self, node: Node, target: Node) -> Binding | None:
        is_member = target.type in SYNTAX["members"]
        name = target.named_children[-1] if is_member else target
        name = name.named_children[0] if name.type == "dotted_name" else name
        if not name.type.endswith(("identifier", "identifier_pattern")):
            return None
        # A function's name belongs to the scope around it. An arrow function's lone parameter does not.
        owner = node if node.type == "arrow_function" else node.parent
        while owner and owner.type not in SYNTAX["functions"] and owner.type != "class_definition":
            owner = owner.parent
        in_class = owner is not None and owner.type == "class_definition"
        is_member = (
            is_member or in_class or name.type in ("property_identifier", "private_property_identifier")
        )
        while node.type.endswith(("_pattern", "pattern_list")) and node.parent:
            node = node.parent
        return Binding(self, text_of(name), name.start_point[0] + 1, node, is_member, owner)
