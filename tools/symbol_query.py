"""What `read_symbol` and `find_references` share: reading their arguments, and showing a definition."""

import re
from itertools import groupby

from ..core.errors import ToolError
from ..core.evidence import Evidence, file_evidence
from ..core.lines import counted, excerpt, numbered
from ..index.store import Index
from ..index.symbols.languages import MAX_PARSED_CHARS
from ..index.symbols.model import FUNCTIONS, Definition, Symbol
from ..index.symbols.naming import behind_alias, close_names, find_definitions, name_parts
from ..index.symbols.resolving import Resolver
from .tool import ToolContext

# Beyond this a class is shown as its head and its members' signatures.
MAX_CLASS_LINES = 120
MAX_LINES = 400
_HEAD_LINES = 30
_SIGNATURE_LINES = 6


def checked_scope(context: ToolContext, path: str) -> str:
    real = context.workspace.find(path)
    if not real.is_dir():
        context.workspace.read_text(path)  # Refuses what is secret, binary or too large, with the reason.
    return context.workspace.relative(real)


def is_within(path: str, scope: str) -> bool:
    return scope in (".", path) or path.startswith(f"{scope}/")


def definitions_of(resolver: Resolver, name: str) -> list[Symbol]:
    if not (parts := name_parts(name)):
        raise ToolError("Give the name of a function, class or constant, such as total or Cart.total.")
    return find_definitions(resolver, name) or (behind_alias(resolver, parts[0]) if len(parts) == 1 else [])


def not_defined(index: Index, name: str) -> str:
    close = close_names(index, name)
    return f"No definition of {name} was found in the project." + (
        f" Did you mean {' or '.join(close)}?" if close else ""
    )


def gaps(resolver: Resolver, name: str) -> list[str]:
    """Sentences about the code that could not be looked into."""
    index, word = resolver.index, name_parts(name)[-1]
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    unparsed = [
        path
        for path in index.files_containing(word)
        if index.role(path) in ("source", "test")
        and not resolver.can_read(path)
        and whole.search(index.text(path))
    ]
    if not unparsed:
        return index.unsearched
    why = f"of another language, or over {MAX_PARSED_CHARS:,} characters"
    named = ", ".join(unparsed[:5]) + (", …" if len(unparsed) > 5 else "")
    return [
        f"The word is also in {counted(len(unparsed), 'file')} not parsed ({why}): {named}.",
        *index.unsearched,
    ]


def pieces_of(index: Index, symbol: Symbol) -> list[Evidence]:
    """The whole definition in one piece, or a very long one's head and its members' signatures."""
    path, one = symbol
    lines = index.lines(path)
    definitions = index.symbols(path).definitions
    size = one.last_line - one.first_line + 1
    members = [] if one.kind in FUNCTIONS or size <= MAX_CLASS_LINES else _members(definitions, one)
    if not members:
        return [
            piece(
                path, lines, one.first_line, min(one.last_line, one.first_line + MAX_LINES - 1), one.qualified
            )
        ]
    head_end = max(one.signature_end, min(members[0].first_line - 1, one.signature_end + _HEAD_LINES))
    pieces = [piece(path, lines, one.first_line, head_end, one.qualified)]
    for _, (member, *_) in groupby(members[:MAX_LINES], key=lambda member: member.line):
        last = min(member.signature_end, member.line + _SIGNATURE_LINES - 1)
        pieces.append(piece(path, lines, member.line, last, member.qualified))
    return pieces


def piece(path: str, lines: list[str], first: int, last: int, label: str) -> Evidence:
    return file_evidence(path, first, "\n".join(map(excerpt, lines[first - 1 : last])).rstrip("\n"), label)


def shown(symbol: Symbol, pieces: list[Evidence]) -> str:
    path, one = symbol
    body = "\n".join(numbered(part["line"] or 1, part["text"].split("\n")) for part in pieces)
    is_cut = len(pieces) > 1 or one.last_line - one.first_line >= MAX_LINES
    what = "its head and its members' signatures" if len(pieces) > 1 else f"its first {MAX_LINES} lines"
    note = f"\nIt is long, so only {what} are shown. read_file gives any of its lines." if is_cut else ""
    return f"{place(path, one.first_line, one.last_line)} ({one.kind} {one.qualified})\n{body}{note}"


def place(path: str, first: int, last: int) -> str:
    return f"{path}:{first}" if first == last else f"{path}:{first}-{last}"


def _members(definitions: list[Definition], holder: Definition) -> list[Definition]:
    position = definitions.index(holder)
    return [one for one in definitions if one.parent == position and one.kind != "attribute"]
