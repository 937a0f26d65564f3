"""The one-word changes that a line allows: an operator, a negation, a number or index off by one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ..core.masking import HIDDEN
from ..index.symbols.languages import language_of
from ..tools.project.documents import read_facts

_FACTS = read_facts(__file__, "swaps.toml")
_WORDS: dict[str, list[str]] = _FACTS["words"]
_NEGATIONS: list[str] = _FACTS["negations"]
_OFFSETS: list[str] = _FACTS["offsets"]
_JOINERS = ("and", "or", "&&", "||")
MAX_LINE_CHARS = 300


class Swap(NamedTuple):
    old: str
    new: str
    line: str
    """The whole line, with the change."""


def swaps_in(path: str, lines: Sequence[str], wanted: Collection[int]) -> dict[int, list[Swap]]:
    """By line, from 1. Each word's likeliest swap comes before any word's second."""
    language = language_of(path)
    found: dict[int, list[tuple[int, Swap]]] = defaultdict(list)
    for node in _nodes(language.parse(language.code("\n".join(lines))).root_node, wanted) if language else ():
        (row, start), (last_row, stop) = node.start_point, node.end_point
        if row != last_row or len(lines[row]) > MAX_LINE_CHARS or HIDDEN in lines[row]:
            continue
        line = lines[row].encode(errors="replace")
        before, old, after = (part.decode() for part in (line[:start], line[start:stop], line[stop:]))
        for rank, new in enumerate(_replacements(node, old)):
            changed = before + new + after if new else before + after.lstrip()
            found[row + 1].append((rank, Swap(old, new, changed)))
    return {
        number: list(dict.fromkeys(swap for _, swap in sorted(ranked, key=lambda pair: pair[0])))
        for number, ranked in found.items()
    }


def _nodes(root: Node, wanted: Collection[int]) -> Iterator[Node]:
    """Those that start on a wanted line, outside comments and strings."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        is_text = any(kind in node.type for kind in ("comment", "string", "regex", "jsx_text"))
        if is_text or not any(first <= number <= last for number in wanted):
            continue
        if first in wanted:
            yield node
        # `is not` is one word, and has two inside it.
        if node.is_named:
            waiting += reversed(node.children)


def _replacements(node: Node, text: str) -> list[str]:
    if node.child_count == 0 or not node.is_named:
        if text.isdecimal() and len(text) < 10 and text == str(int(text)):
            return [str(int(text) - 1), str(int(text) + 1)] if text != "0" else ["1", "-1"]
        if text in _WORDS:
            return _WORDS[text]
    has_operator = any(child.type in _WORDS for child in node.children)
    is_plain = node.is_named and not has_operator and node.type != "parenthesized_expression"
    if is_plain and _is_position(node):
        return [text + offset for offset in _OFFSETS]
    return [negation + text for negation in _NEGATIONS] if is_plain and _is_tested(node) else []


def _is_position(node: Node) -> bool:
    """Whether it is an index, or a bound of a slice."""
    parent = node.parent
    if parent is None or any(kind in node.type for kind in ("slice", "range", "unary")):
        return False
    return parent.type == "slice" or node in map(parent.child_by_field_name, ("subscript", "index"))


def _is_tested(node: Node) -> bool:
    """Whether it is a condition, or one side of an `and` or an `or`."""
    parent = node.parent
    if parent is None:
        return False
    if parent.type == "parenthesized_expression":
        return _is_tested(parent)
    is_joined = any(child.type in _JOINERS for child in parent.children)
    return is_joined or node == parent.child_by_field_name("condition")
