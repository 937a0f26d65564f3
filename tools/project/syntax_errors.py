"""Where a JavaScript or TypeScript file is broken.

The TypeScript grammar rejects some valid types, and none reads Flow. There an error needs a sure sign.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from .source import line_of, text_of

_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}", "{|": "|}"}
# An import without its parts, an assignment without one of its sides, a stray quote, a merge conflict.
_SURELY_WRONG = re.compile(
    r"""^\s*import\s+(from\s*["']|\{[^}]*\}\s*["']|.*\bfrom\s*(;|$)|\w+\s+\w+\s+["'])"""
    r"|\b(const|let|var)\s*=|[\w\s]=\s*[;)]|^(<{7}|={7}|>{7})"
)
_QUOTES = ("'", '"', "`")


def error_line(root: Node, code: str, *, typed: bool) -> int | None:
    if not root.has_error:
        return None
    lines = code.split("\n")
    tokens = list(_tokens(root))
    for error in _errors(root):
        if _SURELY_WRONG.search(lines[min(line_of(error), len(lines)) - 1]):
            return line_of(error)
    stray = (one for one in tokens if one.parent and one.parent.is_error and text_of(one) in _QUOTES)
    wrong = next(stray, None) or _unpaired_bracket(tokens)
    wrong = wrong or (None if typed else next(_errors(root), None))
    return line_of(wrong) if wrong else None


def _errors(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            yield node
        waiting += [child for child in reversed(node.children) if child.has_error]


def _tokens(root: Node) -> Iterator[Node]:
    """Brackets and quotes, outside the parts that parsed well and so have theirs in pairs."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if not node.is_named and not node.is_missing:
            yield node
        elif node.has_error:
            waiting += reversed(node.children)


def _unpaired_bracket(tokens: list[Node]) -> Node | None:
    opened: list[Node] = []
    for token in tokens:
        if token.type in _CLOSERS:
            opened.append(token)
        elif token.type in _CLOSERS.values():
            if not opened or _CLOSERS[opened[-1].type] != token.type:
                return opened[-1] if opened else token
            opened.pop()
    return opened[-1] if opened else None
