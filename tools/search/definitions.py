"""The definitions in source code, found by the tree-sitter patterns in `queries/`."""

import re
from functools import cache
from pathlib import Path

from tree_sitter import Node, Query, QueryCursor

from ...core.text import clip
from .languages import grammar, language_of, parse
from .outline import Kind, Outline, Part

_QUERY_FILES = {"typescript": ["javascript", "typescript"], "tsx": ["javascript", "typescript"]}
# A pattern's capture names the keyword that labels the definition. These are not classes or types.
_KINDS: dict[str, Kind] = {
    "def": "function",
    "function": "function",
    "func": "function",
    "fn": "function",
    "macro": "function",
    "method": "function",
    "constructor": "function",
    "value": "value",
}
# These add to a definition that stands elsewhere, so a search for the name should not end at them.
_NAMELESS = frozenset({"impl", "constructor"})
_DECORATOR = re.compile(r"\s*(?:@\w|#\[)")
_REQUIRE = re.compile(r"\s*(?:const|let|var)\b.*=\s*require\(")


def outline_code(path: str, text: str, lines: list[str]) -> Outline | None:
    """None where the language is not parsed."""
    language, tree = language_of(path), parse(path, text)
    if language is None or tree is None:
        return None
    comments: set[int] = set()
    found: dict[int, dict[str, list[Node]]] = {}
    for _, captures in QueryCursor(_query(language)).matches(tree.root_node):
        if "prose" in captures:
            comments.update(_own_lines(captures["prose"][0], lines))
            continue
        # One definition a line: the leftmost, and a function before the variable that holds it.
        row = captures["name"][0].start_point[0]
        if row not in found or _precedence(captures) < _precedence(found[row]):
            found[row] = captures
    parts = [_part(found[row], lines, comments) for row in sorted(found) if not _REQUIRE.match(lines[row])]
    return Outline(_without_locals(parts), comments)


@cache
def _query(language: str) -> Query:
    folder = Path(__file__).with_name("queries")
    names = _QUERY_FILES.get(language, [language])
    return Query(grammar(language), "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in names))


def _precedence(captures: dict[str, list[Node]]) -> tuple[bool, int]:
    return "value" in captures, captures["name"][0].start_byte


def _own_lines(node: Node, lines: list[str]) -> range:
    row, column = node.start_point
    follows_code = bool(lines[row][: min(column, 200)].strip())
    return range(row + follows_code, _end(node))


def _end(node: Node) -> int:
    row, column = node.end_point
    return row + (column > 0)


def _text(node: Node) -> str:
    return clip(" ".join((node.text or b"")[:400].decode(errors="replace").split()), 80).strip("'\"*&")


def _part(captures: dict[str, list[Node]], lines: list[str], comments: set[int]) -> Part:
    keyword = next(capture for capture in captures if capture not in ("name", "owner"))
    node, name = captures[keyword][0], captures["name"][0]
    written = ".".join(_text(one) for one in [*captures.get("owner", []), name])
    title = written if keyword == "value" else f"{keyword} {written}"
    if node.parent and node.parent.type == "decorated_definition":
        node = node.parent
    own_name = "" if keyword in _NAMELESS else written.rpartition(".")[2].lstrip("#")
    start = _with_lead(node.start_point[0], lines, comments)
    return Part(_KINDS.get(keyword, "class"), own_name, title, start, name.start_point[0], _end(node))


def _with_lead(row: int, lines: list[str], comments: set[int]) -> int:
    """The first line of the comment and decorators above a definition."""
    if row > 1 and not lines[row - 1].strip() and lines[row - 2].strip() == "*/":
        row -= 1
    # A docstring above is the enclosing class's or module's.
    while (
        row
        and (row - 1 in comments or _DECORATOR.match(lines[row - 1]))
        and not lines[row - 1].endswith(('"""', "'''"))
    ):
        row -= 1
    return row


def _without_locals(parts: list[Part]) -> list[Part]:
    kept: list[Part] = []
    function_end = 0
    for part in parts:
        if part.kind == "function":
            function_end = max(function_end, part.end)
        if part.kind != "value" or part.head >= function_end:
            kept.append(part)
    return kept
