"""The stored index of one workspace: its chunks, and the terms in each. It can always be rebuilt."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from .chunks import Chunk, cut
from .lines import split_lines
from .roles import role_of
from .terms import TOKEN, terms_of

# Raise it whenever the schema, the terms, the chunks or the roles change. Other versions are rebuilt.
FORMAT = 6

SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, digest INTEGER, role TEXT, chars INTEGER
);
CREATE TABLE file_terms (file INTEGER PRIMARY KEY, rows BLOB);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, end INTEGER,
    kind TEXT, name TEXT, label TEXT, head INTEGER, part_end INTEGER, comments TEXT
);
CREATE INDEX chunks_by_file ON chunks (file);
CREATE INDEX chunks_by_name ON chunks (name COLLATE NOCASE) WHERE head IS NOT NULL;
CREATE VIRTUAL TABLE terms USING fts5(
    name, place, body, content='', detail=column, columnsize=0, tokenize="ascii tokenchars '_-'"
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# A file with no text still has a path to find.
_NO_TEXT = Chunk(0, 0, "text", "", "", None, 0, "")
_ENTRIES = """
SELECT chunks.id, path, role, start, end, kind, name, label, head, part_end, comments
FROM chunks JOIN files ON files.id = file
"""
_IN_SCOPE = "(path = :scope OR (path >= :low AND path < :high))"


class Entry(NamedTuple):
    id: int
    path: str
    role: str
    chunk: Chunk


class Index:
    """Look-ups see only `scope`: a file, a folder, or `.` for everything."""

    def __init__(self, database: sqlite3.Connection, scope: str) -> None:
        self.database = database
        self.scope = scope
        # "0" is the character after "/".
        low, high = ("", "\U0010ffff") if scope == "." else (scope + "/", scope + "0")
        self._bounds = {"scope": scope, "low": low, "high": high}
        self._scoped_ids: set[int] | None = None

    def stamps(self) -> dict[str, str]:
        return dict(self.database.execute(f"SELECT path, stamp FROM files WHERE {_IN_SCOPE}", self._bounds))

    def put(self, path: str, stamp: str, text: str) -> None:
        digest = len(text) << 32 | zlib.crc32(text.encode(errors="replace"))
        restamp = "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?"
        if self.database.execute(restamp, (stamp, path, digest)).rowcount:
            return
        self.remove(path)
        file = self.database.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)",
            (path, stamp, digest, role_of(path, text), len(text)),
        ).lastrowid
        lines = split_lines(text)
        (last,) = self.database.execute("SELECT coalesce(max(id), 0) FROM chunks").fetchone()
        chunks = list(enumerate(cut(path, text, lines) or [_NO_TEXT], last + 1))
        place = terms_of(path)
        rows = [
            (
                number,
                terms_of(chunk.name),
                f"{place} {terms_of(chunk.label)}",
                " ".join(dict.fromkeys(terms_of("\n".join(lines[chunk.start : chunk.end])).split())),
            )
            for number, chunk in chunks
        ]
        self.database.executemany(
            "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, file, *chunk) for number, chunk in chunks],
        )
        self.database.executemany("INSERT INTO terms (rowid, name, place, body) VALUES (?, ?, ?, ?)", rows)
        # FTS5 needs a row's terms to delete it. Compressed, they take a third of what its own copy would.
        packed = zlib.compress(json.dumps(rows).encode(), 1)
        self.database.execute("INSERT INTO file_terms VALUES (?, ?)", (file, packed))

    def remove(self, path: str) -> None:
        find = "SELECT id, rows FROM files JOIN file_terms ON file = id WHERE path = ?"
        for file, packed in self.database.execute(find, (path,)).fetchall():
            self.database.executemany(
                "INSERT INTO terms (terms, rowid, name, place, body) VALUES ('delete', ?, ?, ?, ?)",
                json.loads(zlib.decompress(packed)),
            )
            self.database.execute("DELETE FROM chunks WHERE file = ?", (file,))
            self.database.execute("DELETE FROM file_terms WHERE file = ?", (file,))
            self.database.execute("DELETE FROM files WHERE id = ?", (file,))

    def sizes(self) -> dict[str, int]:
        """Each file's number of characters."""
        return dict(self.database.execute(f"SELECT path, chars FROM files WHERE {_IN_SCOPE}", self._bounds))

    def paths_ending(self, tail: str) -> list[str]:
        """The paths that are `tail`, or end with it after a slash."""
        select = f"SELECT path FROM files WHERE substr('/' || path, -length(:tail)) = :tail AND {_IN_SCOPE}"
        return [path for (path,) in self.database.execute(select, {**self._bounds, "tail": "/" + tail})]

    def chunk_count(self) -> int:
        if self.scope != ".":
            return len(self._ids_in_scope())
        return self.database.execute("SELECT count(*) FROM chunks").fetchone()[0]

    def holding(self, terms: Iterable[str], column: Literal["name", "body"] | None = None) -> set[int]:
        """The ids of the chunks that hold any of the terms."""
        # FTS5 would read a term with any other character as a phrase, and fail.
        match = " OR ".join(f'"{term}"' for term in terms if TOKEN.fullmatch(term))
        if not match:
            return set()
        (found,) = self.database.execute(
            "SELECT json_group_array(rowid) FROM terms WHERE terms MATCH ?",
            (f"{column}: ({match})" if column else match,),
        ).fetchone()
        ids: set[int] = set(json.loads(found))
        return ids if self.scope == "." else ids & self._ids_in_scope()

    def run_together(self, word: str) -> list[str]:
        """The terms that are the word with another term joined to it: poolsize, for pool."""
        self.database.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, terms, row)"
        )
        select = """
            SELECT term FROM (
                SELECT term, substr(term, length(:word) + 1) AS rest FROM vocabulary
                WHERE term >= :word || 'a' AND term <= :word || '{'
            )
            WHERE length(rest) > 2 AND EXISTS (SELECT 1 FROM terms WHERE terms MATCH '"' || rest || '"')
        """
        return [term for (term,) in self.database.execute(select, {"word": word})]

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        return self._select("chunks.id IN (SELECT value FROM json_each(:ids))", ids=json.dumps(list(ids)))

    def in_file(self, path: str) -> list[Entry]:
        return self._select("path = :path", path=path)

    def named(self, name: str) -> list[Entry]:
        """The heads of the parts with this name, in any case."""
        return self._select("name = :name COLLATE NOCASE AND head IS NOT NULL", name=name)

    def _select(self, condition: str, **values: str) -> list[Entry]:
        rows: Sequence[Sequence[Any]] = self.database.execute(
            f"{_ENTRIES} WHERE {condition}", values
        ).fetchall()
        entries = [Entry(row[0], row[1], row[2], Chunk(*row[3:])) for row in rows]
        if self.scope != ".":
            entries = [entry for entry in entries if entry.id in self._ids_in_scope()]
        return sorted(entries, key=lambda entry: (entry.path, entry.chunk.start))

    def _ids_in_scope(self) -> set[int]:
        if self._scoped_ids is None:
            select = f"SELECT chunks.id FROM files JOIN chunks ON file = files.id WHERE {_IN_SCOPE}"
            self._scoped_ids = {number for (number,) in self.database.execute(select, self._bounds)}
        return self._scoped_ids
