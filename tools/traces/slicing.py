"""The lines of a function that lead up to one of its lines, in any language that is parsed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ...index.symbols.languages import language_of
from .source import Source, spans, text_of

MAX_STATEMENTS = 8

_BLOCK = re.compile(
    r"block$|^(?:statement_list|statements|body_statement|compound_statement|module|program)$"
)
_CHECK = re.compile(r"\s*(?:await )?(?:\w+\.)*(?:assert|expect|require\.|t\.\w+\()", re.IGNORECASE)
# What every statement of a test may mention, so that it links none to another.
_EVERYWHERE = frozenset({"self", "this", "cls", "t"})


@dataclass(frozen=True)
class Statement:
    lines: range
    """Without its block, where it has one."""
    names: list[tuple[int, str]]
    """Each with its line."""
    variables: set[str]
    """The names that are not called."""


def leading_to(source: Source, line: int, first: int) -> list[Statement]:
    """The line's statement, then those around it, then those from `first` on that share its variables."""
    nodes = [node for node in _statements(source, first, line) if node.start_point[0] < line]
    around = [node for node in reversed(nodes) if spans(node, line)]
    found = [_statement(source, node) for node in around[:MAX_STATEMENTS]]
    # `with pytest.raises(…)` fails on its own line, for what its block did.
    if around and around[0].type == "with_statement":
        found += all_between(source, found[0].lines.stop, around[0].end_point[0] + 1)[:MAX_STATEMENTS]
    variables = {name for statement in found for name in statement.variables}
    for node in reversed(nodes):
        # An earlier assertion passed, and changed nothing.
        if spans(node, line) or _CHECK.match(source.lines[node.start_point[0]]):
            continue
        statement = _statement(source, node)
        if statement.variables & variables and len(found) < MAX_STATEMENTS:
            found.append(statement)
            variables |= statement.variables
    return found


def all_between(source: Source, first: int, last: int) -> list[Statement]:
    return [_statement(source, node) for node in _statements(source, first, last)]


def _statements(source: Source, first: int, last: int) -> Iterator[Node]:
    waiting = [source.root] if source.root else []
    while waiting:
        node = waiting.pop()
        if node.end_point[0] + 1 >= first and node.start_point[0] < last:
            is_statement = node.parent and _BLOCK.search(node.parent.type) and not _BLOCK.search(node.type)
            if is_statement and node.start_point[0] + 1 >= first and "comment" not in node.type:
                yield node
            waiting += reversed(node.named_children)


def _statement(source: Source, node: Node) -> Statement:
    language = language_of(source.path)
    names: list[tuple[int, str]] = []
    variables: set[str] = set()
    first = last = node.start_point[0] + 1
    # A callback in an assertion, as in `expect(() => { run() }).toThrow()`, is a part of it.
    is_whole = bool(_CHECK.match(source.lines[first - 1])) and "t.Run(" not in source.lines[first - 1]
    waiting = [node]
    while waiting and language:
        part = waiting.pop()
        if _BLOCK.search(part.type) and not is_whole:
            continue
        if not part.child_count and (is_whole or part.start_point[0] <= last):
            last = max(last, part.end_point[0] + 1)
        if part.type in language.names:
            row, column = part.end_point
            names.append((row + 1, text_of(part)))
            if source.lines[row].encode(errors="replace")[column : column + 1] not in (b"(", b"!"):
                variables.add(text_of(part))
        waiting += reversed(part.children)
    return Statement(range(first, min(last, len(source.lines)) + 1), names, variables - _EVERYWHERE)
