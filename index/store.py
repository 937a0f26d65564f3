"""The stored index of one workspace: each file's symbols, passages, terms and vectors, but not its text."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from ..core.errors import ToolError
from ..core.lines import split_lines
from . import postings
from .files import Files
from .passages import Passage, cut, gist
from .postings import SLOTS
from .roles import Role, role_of
from .symbols.model import FileSymbols
from .symbols.parsing import parse_file
from .terms import terms_of

SCHEMA = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER, digest BLOB,
    role TEXT, passages INTEGER, length INTEGER
);
CREATE TABLE outlines (file INTEGER PRIMARY KEY, symbols BLOB, passages BLOB);
CREATE TABLE postings (file INTEGER PRIMARY KEY, terms BLOB, counts BLOB, slots BLOB);
CREATE TABLE definitions (file INTEGER, name TEXT, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE INDEX definitions_by_name ON definitions (name);
CREATE TABLE vectors (key INTEGER PRIMARY KEY, digest BLOB, vector BLOB);
"""
_IN_SCOPE = "(path = :scope OR (path >= :low AND path < :high))"
_BATCH_FILES = 512
# Ranking a large project reads tens of thousands, at some 15 KB each.
_KEPT_OUTLINES = 250
_SYMBOLS = msgspec.msgpack.Decoder(FileSymbols)
_PASSAGES = msgspec.msgpack.Decoder(list[Passage])


class IndexedFile(NamedTuple):
    id: int
    path: str
    role: Role
    passages: int
    length: int
    """In terms."""


def digest_of(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:12]


class Index:
    """Good for one look at the files. It sees only `scope`: a file, a folder, or `.` for everything."""

    def __init__(self, database: sqlite3.Connection, workspace: Files, scope: str) -> None:
        self.database = database
        self.workspace = workspace
        self.scope = scope
        self.unsearched: list[str] = []
        """Sentences about the files in scope that could not be looked into."""
        # "0" is the character after "/".
        low, high = ("", "\U0010ffff") if scope == "." else (scope + "/", scope + "0")
        self._bounds = {"scope": scope, "low": low, "high": high}
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._symbols = LRUCache[str, FileSymbols](_KEPT_OUTLINES)
        self._passages: dict[str, list[Passage]] = {}

    @cached_property
    def files(self) -> dict[int, IndexedFile]:
        select = f"SELECT id, path, role, passages, length FROM files WHERE {_IN_SCOPE} ORDER BY path"
        return {row[0]: IndexedFile(*row) for row in self.database.execute(select, self._bounds)}

    def paths(self) -> list[str]:
        return [file.path for file in self.files.values()]

    def role(self, path: str) -> Role:
        row = self.database.execute("SELECT role FROM files WHERE path = ?", (path,)).fetchone()
        return row[0] if row else role_of(path)

    def text(self, path: str) -> str:
        """As the workspace gives it, and empty if it does not."""
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(ToolError):
                self._texts[path] = self.workspace.read_text(path)
        return self._texts[path]

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = split_lines(self.text(path))
        return self._lines[path]

    def symbols(self, path: str) -> FileSymbols:
        """A file that is not indexed, such as an ignored one, is parsed now."""
        if path not in self._symbols:
            stored = self._outline("symbols", path)
            self._symbols[path] = _SYMBOLS.decode(stored) if stored else parse_file(path, self.text(path))
        return self._symbols[path]

    def passages(self, path: str) -> list[Passage]:
        if path not in self._passages:
            stored = self._outline("passages", path)
            self._passages[path] = _PASSAGES.decode(stored) if stored else []
        return self._passages[path]

    def at(self, key: int) -> tuple[IndexedFile, Passage]:
        file = self.files[key // SLOTS]
        return file, self.passages(file.path)[key % SLOTS - 1]

    def key_of(self, path: str, line: int) -> int | None:
        """The key of the passage that holds the line."""
        for slot, passage in enumerate(self.passages(path), 1):
            if passage.first <= line <= passage.last:
                (file,) = self.database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
                return file * SLOTS + slot
        return None

    def files_defining(self, name: str) -> list[str]:
        select = f"SELECT path FROM definitions JOIN files ON id = file WHERE name = :name AND {_IN_SCOPE}"
        return sorted(path for (path,) in self.database.execute(select, {**self._bounds, "name": name}))

    def defined_names(self) -> list[str]:
        select = f"SELECT DISTINCT name FROM definitions JOIN files ON id = file WHERE {_IN_SCOPE}"
        return [name for (name,) in self.database.execute(select, self._bounds)]

    def files_containing(self, word: str) -> list[str]:
        """Every file whose text has the identifier, and some that have it in another case or form."""
        if not (terms := terms_of(word)):
            return self.paths()
        # A compound name's last term is the whole of it.
        found = self.matches(terms[-1:]).values()
        return sorted(self.files[file].path for rows in found for file in set(rows[:, 0].tolist()))

    def matches(self, terms: Collection[int]) -> dict[int, NDArray[np.int32]]:
        """As `postings.find` gives them."""
        within = "" if self.scope == "." else f"WHERE file IN (SELECT id FROM files WHERE {_IN_SCOPE})"
        rows = self.database.execute(f"SELECT * FROM postings {within}", self._bounds)
        return postings.find(terms, iter(lambda: rows.fetchmany(_BATCH_FILES), []))

    def stamps(self) -> dict[str, int]:
        return dict(self.database.execute(f"SELECT path, stamp FROM files WHERE {_IN_SCOPE}", self._bounds))

    def put(self, path: str, stamp: int, text: str) -> None:
        execute, digest = self.database.execute, digest_of(text)
        if execute(
            "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", (stamp, path, digest)
        ).rowcount:
            return
        vectors = self.remove(path)
        symbols, lines = parse_file(path, text), split_lines(text)
        passages = cut(path, text, symbols)
        packed = postings.pack(path, lines, passages)
        length = sum(memoryview(packed.slots).cast("I")[3::2])
        row = (path, stamp, digest, role_of(path, text), len(passages), length)
        file = execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        encode = msgspec.msgpack.encode
        execute("INSERT INTO outlines VALUES (?, ?, ?)", (file, encode(symbols), encode(passages)))
        execute("INSERT INTO postings VALUES (?, ?, ?, ?)", (file, *packed))
        names = {definition.name for definition in symbols.definitions}
        self.database.executemany("INSERT INTO definitions VALUES (?, ?)", [(file, name) for name in names])
        for slot, passage in enumerate(passages if vectors else (), 1):
            if (said := digest_of(gist(path, lines, passage))) in vectors:
                execute("INSERT INTO vectors VALUES (?, ?, ?)", (file * SLOTS + slot, said, vectors[said]))

    def remove(self, path: str) -> dict[bytes, bytes]:
        """Gives the file's vectors by the digest of what they stand for, since an edit leaves most true."""
        execute = self.database.execute
        if (row := execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()) is None:
            return {}
        keys = (row[0] * SLOTS, (row[0] + 1) * SLOTS - 1)
        vectors = dict(execute("SELECT digest, vector FROM vectors WHERE key BETWEEN ? AND ?", keys))
        execute("DELETE FROM vectors WHERE key BETWEEN ? AND ?", keys)
        execute("DELETE FROM files WHERE id = ?", row)
        for table in ("outlines", "postings", "definitions"):
            execute(f"DELETE FROM {table} WHERE file = ?", row)
        return vectors

    def vectors(self, keys: Sequence[int]) -> dict[int, bytes]:
        select = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(select, (json.dumps(keys),)))

    def keep_vectors(self, rows: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Each row is a passage's key, the digest of its gist, and its vector."""
        with self.database:
            self.database.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)

    def _outline(self, column: str, path: str) -> bytes | None:
        file = f"SELECT id FROM files WHERE path = :path AND {_IN_SCOPE}"
        select = f"SELECT {column} FROM outlines WHERE file = ({file})"
        row = self.database.execute(select, {**self._bounds, "path": path}).fetchone()
        return row[0] if row else None
