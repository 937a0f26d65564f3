"""The failing line in its project: the expressions on it, and the definitions behind them."""

import difflib
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tree_sitter import Node

from ...core.text import clip
from .places import Place, ProjectSources
from .source import Binding, Source, text_of

CLOSE_ENOUGH = 0.7
MAX_CODE_CHARS = 120


@dataclass(frozen=True)
class Cause:
    subject: str
    detail: str
    shown: list[Binding] = field(default_factory=list[Binding])
    """The definitions that the detail rests on."""
    lines: list[tuple[str, int]] = field(default_factory=list[tuple[str, int]])
    """Other lines that it rests on, such as a manifest's, each with its file."""


@dataclass(frozen=True)
class Scene:
    project: ProjectSources
    place: Place
    line: int

    @property
    def source(self) -> Source:
        return self.place.source

    def nodes(self, kind: str) -> list[Node]:
        """Those that start or end on the line."""
        nodes = self.source.nodes(kind, self.line)
        return [node for node in nodes if self.line - 1 in (node.start_point[0], node.end_point[0])]

    def accesses(self, name: str) -> list[Node]:
        """`a.name` and `a["name"]`. A computed `a[key]` counts only when there is none of those."""
        subscripts = self.nodes("subscripts")
        members = [node for node in self.nodes("members") if text_of(node.named_children[-1]) == name]
        written = [node for node in subscripts if text_of(node.named_children[-1]).strip("'\"") == name]
        computed = [
            node for node in subscripts if node.named_children[-1].type not in ("string", "integer", "number")
        ]
        return members + written or computed

    def pointed_at(self, nodes: list[Node]) -> list[Node]:
        """Of several candidates, those that the trace's column or underline points at."""
        frame = self.place.frame
        if frame.marked:
            return [node for node in nodes if text_of(node) == frame.marked.strip()] or nodes
        if frame.column:
            # V8 points at the property's name, or at the bracket.
            point = (self.line - 1, len(self.source.lines[self.line - 1][: frame.column - 1].encode()))
            return [one for one in nodes if one.named_children[0].end_point <= point < one.end_point] or nodes
        return nodes

    def definitions(self, name: str, *, member: bool = False) -> list[Binding]:
        """Where the project defines the name: this file first, then the files that it mentions."""
        found = [
            binding
            for source in self.project.holding(name)
            if source.is_python == self.source.is_python
            for binding in source.bindings
            if binding.name == name and not binding.is_import and not binding.is_parameter
            if (binding.is_member and member) or not (binding.is_member or binding.scope)
        ]
        return sorted(found, key=lambda one: (one.source is not self.source, not self._mentions(one.source)))

    def definition(self, expression: str) -> Binding | None:
        """What a name or the last part of a dotted name refers to, following an import. None when unsure."""
        owner, _, name = expression.rpartition(".")
        if not name.isidentifier():
            return None
        local = None if owner else self.source.binding_of(name, self.line)
        if not owner and not (local and local.is_import):
            return local
        if owner in ("self", "this", "cls") and (members := self.source.members(name)):
            return min(members, key=lambda one: abs(one.line - self.line))
        found = self.definitions(name, member=bool(owner))
        found = [one for one in found if one.source is self.source or self._mentions(one.source)] or found
        return found[0] if len(found) == 1 or (found and not owner) else local

    def where(self, binding: Binding) -> str:
        return (
            f"line {binding.line}"
            if binding.source is self.source
            else f"{binding.source.path}:{binding.line}"
        )

    def _mentions(self, source: Source) -> bool:
        folder, name = posixpath.split(source.path)
        stem = name.partition(".")[0]
        module = posixpath.basename(folder) if stem in ("index", "__init__") else stem
        return bool(re.search(rf"(?:import|from|require)\b.*\b{re.escape(module)}\b", self.source.text))


def closest(name: str, candidates: Iterable[str], cutoff: float = CLOSE_ENOUGH) -> str | None:
    """The candidate that the name most likely misspells."""
    folded = {one.lower(): one for one in sorted(candidates) if one != name}
    close = difflib.get_close_matches(name.lower(), folded, n=1, cutoff=cutoff)
    return folded[close[0]] if close else None


def code(text: str) -> str:
    """Source text as inline code."""
    text = clip(" ".join(text.split()), MAX_CODE_CHARS)
    return f"`` {text} ``" if "`" in text else f"`{text}`"
