"""A parsed file, and what the `Uses` part of its language's query says about single nodes."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from cachetools import LRUCache, cached
from tree_sitter import Node, QueryCursor

from .languages import Language
from .parsing import Captures

# A tree takes about thirty times the room of its text.
_CACHED_BYTES = 3_000_000
# No pattern holds a name deeper than this below its root.
_PATTERN_DEPTH = 5
_MARKS = frozenset({"member", "field", "label", "key", "local", "nonlocal", "outer", "typed"})


@dataclass(slots=True)
class Role:
    """What stands around one name."""

    marks: set[str] = field(default_factory=set[str])
    """The captures that it is in, out of `_MARKS`."""
    object: Node | None = None
    """What it is a member of."""
    types: list[Node] = field(default_factory=list[Node])
    values: list[Node] = field(default_factory=list[Node])
    bases: list[Node] = field(default_factory=list[Node])


class Source:
    def __init__(self, language: Language, text: str) -> None:
        self.language = language
        self.code = language.code(text)
        self.root = language.parse(self.code).root_node
        self._shapes: dict[int, list[Captures]] = {}
        self._marked: dict[int, dict[int, list[tuple[str, Captures]]]] = {}
        self._roles: dict[int, Role] = {}
        self._occurrences: dict[str, list[Node]] = {}

    def text(self, node: Node) -> str:
        return self.code[node.start_byte : node.end_byte].decode(errors="replace")

    def name(self, node: Node) -> str:
        return self.text(node).lstrip(":$@#")

    def at(self, offset: int) -> Node:
        return self.root.descendant_for_byte_range(offset, offset + 1) or self.root

    def places(self, name: str) -> Iterator[int]:
        """The offsets of the name as a whole word, in comments and strings too."""
        word = re.escape(name.encode(errors="replace"))
        # With the look-behind last, the search is for a literal, which is many times faster.
        return (found.start() for found in re.finditer(rb"%b(?!\w)(?<!\w%b)" % (word, word), self.code))

    def occurrences(self, name: str) -> list[Node]:
        """The nodes that are this name."""
        if name not in self._occurrences:
            nodes = map(self.at, self.places(name))
            names = self.language.names
            self._occurrences[name] = [one for one in nodes if one.type in names and self.name(one) == name]
        return self._occurrences[name]

    def shapes(self, node: Node) -> list[Captures]:
        """The matches whose root is the node, in the order of their patterns."""
        if node.id not in self._shapes:
            cursor = QueryCursor(self.language.uses)
            cursor.set_max_start_depth(0)
            matches = sorted(cursor.matches(node), key=lambda match: match[0])
            self._shapes[node.id] = [captures for _, captures in matches]
        return self._shapes[node.id]

    def role(self, name: Node) -> Role:
        if name.id not in self._roles:
            role = Role()
            for node in islice(upwards(name), _PATTERN_DEPTH):
                for mark, captures in self._marks(node).get(name.id, ()):
                    role.marks.add(mark)
                    if mark in ("member", "field") and "object" in captures:
                        role.object = role.object or captures["object"][0]
                    elif mark in ("local", "typed"):
                        role.types += captures.get("type", [])
                        role.values += captures.get("value", [])
                        role.bases += captures.get("base", [])
            self._roles[name.id] = role
        return self._roles[name.id]

    def scopes(self, node: Node) -> list[Node]:
        """From the innermost to the whole file."""
        # A node's parent is found by walking down from the root, so one walk down is much quicker.
        found, around = [self.root], self.root.child_with_descendant(node)
        while around is not None and around != node:
            if around.type in self.language.scopes:
                found.append(around)
            around = around.child_with_descendant(node)
        return found[::-1]

    def _marks(self, node: Node) -> dict[int, list[tuple[str, Captures]]]:
        if node.id not in self._marked:
            marked: dict[int, list[tuple[str, Captures]]] = {}
            for captures in self.shapes(node):
                for mark in _MARKS.intersection(captures):
                    marked.setdefault(captures[mark][0].id, []).append((mark, captures))
            self._marked[node.id] = marked
        return self._marked[node.id]


def upwards(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.parent


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte


def _size(source: Source) -> int:
    return len(source.code)


def _key(language: Language, text: str) -> tuple[str, str]:
    return language.name, text


@cached(LRUCache[tuple[str, str], Source](_CACHED_BYTES, getsizeof=_size), key=_key, lock=threading.Lock())
def source_of(language: Language, text: str) -> Source:
    """Kept by its text, so never stale."""
    return Source(language, text)
