"""A file's definitions and imports, from one pass over its syntax tree."""

import re
import zlib
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from .languages import MAX_PARSED_CHARS, QUERIES, Language, language_of
from .model import FUNCTIONS, TYPES, VALUES, Definition, FileSymbols, Import

VERSION = zlib.crc32(b"".join(file.read_bytes() for file in [Path(__file__), *sorted(QUERIES.glob("*.scm"))]))
"""Changes whenever `parse_file` may give other results."""

Captures = dict[str, list[Node]]
_KINDS = FUNCTIONS | TYPES | VALUES | {"module", "extension"}
_HOLDS_MEMBERS = TYPES | {"extension"}
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)
_WORD = re.compile(r"[\w$]+")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_MAX_NAME_CHARS = 120
# The cost of a query grows with the square of the depth, and only generated code nests further.
_MAX_DEPTH = 40


class _Found(NamedTuple):
    start: int
    end: int
    kind: str
    node: Node
    name: Node
    owners: list[Node]


def parse_file(path: str, text: str) -> FileSymbols:
    """Empty for another language or a giant file."""
    language = language_of(path)
    if language is None or len(text) > MAX_PARSED_CHARS:
        return FileSymbols()
    code = language.code(text)
    cursor = QueryCursor(language.definitions)
    cursor.set_max_start_depth(_MAX_DEPTH)
    leads: dict[int, int] = {}
    docs: dict[int, int] = {}
    imports: list[Import] = []
    imported: set[int] = set()
    found: dict[int, tuple[int, _Found]] = {}
    for pattern, captures in cursor.matches(language.parse(code).root_node):
        if "lead" in captures:
            _note_lead(captures["lead"][0], code, leads)
        elif "doc" in captures:
            docs[captures["doc"][0].start_byte] = _last_line(captures["doc"][0])
        elif "import" in captures or "export" in captures:
            imports.append(_import(captures, code, language))
            if "import" in captures and "alias" in captures:
                imported.add(captures["alias"][0].start_byte)
        else:
            (kind,) = _KINDS.intersection(captures)
            node, name = captures[kind][0], captures["name"][0]
            offset = name.start_byte
            # Of two patterns for one name, the earlier in the query file wins.
            if offset not in found or pattern < found[offset][0]:
                owners = captures.get("owner", [])
                found[offset] = pattern, _Found(node.start_byte, node.end_byte, kind, node, name, owners)
    own = [one for offset, (_, one) in found.items() if offset not in imported]
    own.sort(key=lambda one: (one.start, -one.end))
    return FileSymbols(_nested(own, code, leads, docs, language), list(dict.fromkeys(imports)))


def _text(node: Node, code: bytes) -> str:
    return code[node.start_byte : node.end_byte].decode(errors="replace")


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + (column > 0)


def _note_lead(node: Node, code: bytes, leads: dict[int, int]) -> None:
    """Maps the last line of a comment or decorator that starts its line to its first."""
    row, column = node.start_point
    start = node.start_byte
    if column < 200 and not code[start - column : start].strip():
        leads[_last_line(node)] = row + 1
        # A documentation comment may stand a line apart, unless it opens the file.
        if row and code.startswith(b"/**", start) and code.startswith(b"\n\n", node.end_byte):
            leads[_last_line(node) + 1] = row + 1


def _import(captures: Captures, code: bytes, language: Language) -> Import:
    def written(capture: str) -> str:
        nodes = sorted(captures.get(capture, []), key=lambda node: node.start_byte)
        return ".".join(_text(node, code).strip("\"'`<>") for node in nodes)

    module, name, alias = written("from"), "*" if "all" in captures else written("name"), written("alias")
    if "default" in captures:
        name, alias = (name, "default") if "export" in captures else ("default", alias)
    if "from" in captures and "name" in captures and captures["name"][0].parent == captures["from"][0]:
        module = module.removesuffix(name).rstrip(".")
    if not name and not alias:
        alias = _MAJOR_VERSION.sub("", module).rpartition("/")[2] if language.modules == "folders" else module
    place = (captures.get("name") or captures.get("alias") or captures.get("import") or captures["export"])[0]
    return Import(module, name, alias or name, place.start_point[0] + 1, "export" in captures)


def _nested(
    found: list[_Found], code: bytes, leads: dict[int, int], docs: dict[int, int], language: Language
) -> list[Definition]:
    definitions: list[Definition] = []
    around: list[tuple[_Found, int]] = []
    members: set[str] = set()
    for one in found:
        while around and not _holds(around[-1][0], one):
            around.pop()
        parent = around[-1][1] if around else -1
        if one.kind == "attribute":
            parent = next((at for _, at in reversed(around) if definitions[at].kind in TYPES), parent)
        holder = definitions[parent] if parent >= 0 else None
        if holder and holder.kind in FUNCTIONS and one.kind in VALUES and one.kind != "attribute":
            continue
        name = " ".join(_text(one.name, code)[:_MAX_NAME_CHARS].split()).strip("\"'`").lstrip(":$@#") or "_"
        own = _written_owners(one, code, language)
        qualified = ".".join([*_owners(one, own, holder), name])
        if one.kind == "attribute" and qualified in members:
            continue
        members.add(qualified)
        first = one.node.start_point[0] + 1
        leads.pop(first, None)
        while first - 1 in leads:
            first = leads.pop(first - 1)
        line, last = one.name.start_point[0] + 1, _last_line(one.node)
        signature_end, doc_end = _head(one.node, line, docs)
        kind = _kind(one.kind, name, holder)
        holds_it = holder is not None and holder.kind in _HOLDS_MEMBERS
        is_member = holds_it or bool(own) or one.kind in ("method", "field", "attribute")
        is_announced = kind in FUNCTIONS and one.node.type in language.announcements
        around.append((one, len(definitions)))
        lines = line, first, last, signature_end, doc_end
        offset = one.name.start_byte
        definitions.append(Definition(name, qualified, kind, parent, *lines, offset, is_member, is_announced))
    return definitions


def _holds(outer: _Found, inner: _Found) -> bool:
    """`a, b = pair`, `res.set = res.header = function` and `typedef struct a {} b` make two side by side."""
    is_chained = outer.end == inner.end and (outer.start == inner.start or bool(outer.owners))
    is_renamed = outer.kind == inner.kind == "type" and outer.name.start_byte >= inner.end
    return inner.start < outer.end and not is_chained and not is_renamed


def _written_owners(one: _Found, code: bytes, language: Language) -> list[str]:
    written = (_TYPE_ARGUMENTS.sub("", _text(owner, code)[:_MAX_NAME_CHARS]) for owner in one.owners)
    return [word for owner in written for word in _WORD.findall(owner) if word not in language.not_owners]


def _owners(one: _Found, own: list[str], holder: Definition | None) -> list[str]:
    if holder is None or holder.kind == "test" or (own and holder.kind in FUNCTIONS):
        return own
    if one.kind == "attribute" and holder.kind in FUNCTIONS:
        return [holder.owner or holder.qualified]
    return [holder.qualified, *own]


def _head(node: Node, line: int, docs: dict[int, int]) -> tuple[int, int]:
    body = (
        node.child_by_field_name("value") or node.child_by_field_name("right") or node
    ).child_by_field_name("body")
    if body is None:
        return line, line
    # An indented body starts on its first statement, and one in braces on the signature's last line.
    opening = next((child for child in node.children if child.type == ":"), body)
    signature_end = max(line, opening.start_point[0] + 1)
    return signature_end, docs.get(body.start_byte, signature_end)


def _kind(captured: str, name: str, holder: Definition | None) -> str:
    is_member = holder is not None and holder.kind in _HOLDS_MEMBERS
    if captured in ("function", "method") and holder and holder.kind in TYPES and holder.name == name:
        return "constructor"
    if captured in ("variable", "field") and name.isupper():
        return "constant"
    return {"function": "method", "variable": "field"}.get(captured, captured) if is_member else captured
