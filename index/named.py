"""What a query names outright: files, lines of them, and definitions."""

from itertools import takewhile
from typing import NamedTuple

from .query import Query
from .store import Index
from .symbols.model import UNNAMED

MOST_NAMESAKES = 20
MOST_FILES_FOR_A_LINE = 3


class Named(NamedTuple):
    files: list[int]
    lines: dict[int, list[int]]
    """By a passage's key."""
    definitions: dict[int, list[int]]
    """By a passage's key: the lines that define a name."""


def find_named(index: Index, query: Query) -> Named:
    named = Named([], {}, {})

    def note(spots: dict[int, list[int]], path: str, line: int) -> None:
        if (key := index.key_of(path, line)) is not None:
            spots.setdefault(key, []).append(line)

    for given, line in query.places:
        files = _files_called(index, given)
        named.files.extend(files)
        for file in files if line and len(files) <= MOST_FILES_FOR_A_LINE else ():
            note(named.lines, index.files[file].path, line)
    for name in query.names:
        paths = index.files_defining(name)
        if len(paths) > MOST_NAMESAKES:
            paths = [path for path in paths if index.role(path) == "source"][: MOST_NAMESAKES * 10]
        found = [
            (path, one)
            for path in paths
            for one in index.symbols(path).definitions
            if one.name == name and one.kind not in UNNAMED
        ]
        owned = [(path, one) for path, one in found if one.owner.rpartition(".")[2] in query.names]
        if len(owned or found) <= MOST_NAMESAKES:
            for path, one in owned or found:
                note(named.definitions, path, one.line)
    return named


def _files_called(index: Index, given: str) -> list[int]:
    """Those whose paths end most like the given one, which may start anywhere, as a trace's does."""
    parts = given.split("/")[::-1]
    likeness: dict[int, tuple[int, bool]] = {}
    for file in index.files.values():
        if file.path.endswith(parts[0]):
            own = file.path.split("/")[::-1]
            if shared := sum(takewhile(bool, map(str.__eq__, own, parts))):
                likeness[file.id] = shared, shared == len(own)
    best = max(likeness.values(), default=None)
    return [file for file, like in likeness.items() if like == best]
