"""Sessions in one SQLite file, which is the default."""

import errno
import hashlib
import json
import shutil
import sqlite3
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from ..core.errors import SessionError
from ..core.folders import private_file
from ..core.state import FORMAT
from .database import Change, Database, Namespace, check_format, this_process

if TYPE_CHECKING:
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.store.sqlite import SqliteStore

APPLICATION_ID = int.from_bytes(b"Hrai")
BUSY_SECONDS = 60
# A full check reads every page. In a larger file, damage is reported when it is met.
MAX_CHECKED_BYTES = 20_000_000


class SqliteDatabase(Database):
    faults = (sqlite3.Error,)

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self._locks = path.with_name(f"{path.name}-locks")
        self._connections: list[sqlite3.Connection] = []
        self._in_use = threading.Lock()
        self._saver: SqliteSaver | None = None
        self._store: SqliteStore | None = None
        with self.guard():
            if not _has_content(path):
                self._create()
            self._check()
            # The saver and the store manage transactions differently, so each has its own connection.
            self._for_saver = self._open(implicit_transactions=True)
            self._for_store = self._open(implicit_transactions=False)

    @property
    def saver(self) -> "SqliteSaver":
        if self._saver is None:
            from langgraph.checkpoint.sqlite import SqliteSaver

            from .serializer import Serializer

            self._saver = SqliteSaver(self._for_saver, serde=Serializer())
            self._saver.lock = self._in_use
        return self._saver

    @property
    def store(self) -> "SqliteStore":
        if self._store is None:
            from langgraph.store.sqlite import SqliteStore

            self._store = SqliteStore(self._for_store)
            self._store.lock = self._in_use
        return self._store

    def under(self, prefix: Namespace) -> list[Change]:
        """Reads the store's table directly, so that listing sessions need not import LangGraph."""
        query = "SELECT prefix, key, value FROM store WHERE prefix = :name OR prefix GLOB :below"
        name = ".".join(prefix)
        with self.guard(), self._in_use:
            rows = self._for_store.execute(query, {"name": name, "below": f"{name}.*" if name else "*"})
            return [(tuple(at.split(".")), key, self.unwrap(json.loads(value))) for at, key, value in rows]

    def clear(self, namespaces: Sequence[Namespace]) -> None:
        with self.guard(), self.saver.cursor() as cursor:
            cursor.executemany("DELETE FROM store WHERE prefix = ?", [(".".join(one),) for one in namespaces])

    def try_lock(self, session: str, stack: ExitStack) -> bool:
        try:
            stack.enter_context(self._lock(self._lock_name(session), timeout=0))
        except Timeout:
            return False
        note = self._holder_note(session)
        stack.callback(note.unlink, missing_ok=True)
        private_file(note).write_text(this_process(), encoding="utf-8")
        return True

    def holder(self, session: str) -> str | None:
        try:
            return self._holder_note(session).read_text(encoding="utf-8")
        except FileNotFoundError:
            return None

    @contextmanager
    def durably(self) -> Generator[None]:
        self._store_pragma("synchronous = FULL")
        yield
        self._store_pragma("synchronous = NORMAL")

    def revive(self) -> None:
        # Ctrl-C or a full disk can come between a BEGIN and its COMMIT.
        with self._in_use:
            for connection in self._connections:
                connection.rollback()

    def explain(self, error: Exception) -> str:
        # After a failed write, the store's own COMMIT fails too and hides the cause.
        while isinstance(error.__context__, sqlite3.Error):
            error = error.__context__
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or isinstance(error, json.JSONDecodeError):
            return self.damaged()
        if code.startswith("SQLITE_BUSY"):
            return f"Another program has kept {self.name} locked for {BUSY_SECONDS} s. End it and try again."
        if self._is_full(error, code):
            return (
                f"The disk that holds {self.name} is full. Finished turns are safe. Free some space and try "
                "again: even reading needs a little, and deleting needs room for a copy of that file."
            )
        return (
            f"Cannot use {self.name}: {getattr(error, 'strerror', None) or error}. Finished turns are safe. "
            "Check that the disk has free space and that the folder is writable."
        )

    def drop_pending_writes(self, thread: str) -> None:
        with self.guard(), self._in_use:
            self._for_store.execute("DELETE FROM writes WHERE thread_id = ?", (thread,))

    def erase_deleted(self) -> None:
        # `secure_delete` misses the stale copies that moving rows between pages leaves behind.
        with self.guard(), self._in_use:
            self._for_store.execute("VACUUM")
            busy, _, _ = self._for_store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise SessionError(
                f"Another program is reading {self.name}, so deleted text is still in its log. "
                "End that program and run `handrail sessions prune`."
            )

    def close(self) -> None:
        for connection in self._connections:
            connection.close()

    def _is_full(self, error: Exception, code: str) -> bool:
        """SQLite calls it an I/O error where there is no room for the index of its log."""
        if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
            return True
        if code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and self._path.parent.is_dir():
            return shutil.disk_usage(self._path.parent).free == 0
        return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)

    def _create(self) -> None:
        """Build the file aside, so that neither a crash nor a second process meets half of the tables."""
        from langgraph.checkpoint.sqlite import SqliteSaver
        from langgraph.store.sqlite import SqliteStore

        with self._lock("create", timeout=BUSY_SECONDS):
            if _has_content(self._path):
                return
            fresh = self._locks / "new.db"
            for leftover in self._locks.glob("new.db*"):
                leftover.unlink()
            with closing(sqlite3.connect(private_file(fresh), isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = NORMAL")
                SqliteSaver(connection).setup()
                SqliteStore(connection).setup()
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT}")
            fresh.replace(self._path)

    def _check(self) -> None:
        """Look before anything is written, so that a file that is refused stays as it is."""
        address = f"{self._path.as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS)) as connection:

            def pragma(name: str) -> str:
                return str(connection.execute(f"PRAGMA {name}").fetchone()[0])

            if int(pragma("application_id")) != APPLICATION_ID:
                raise SessionError(f"{self.name} is not a Handrail database. Move it aside or name another.")
            check_format(int(pragma("user_version")), self.name)
            if self._path.stat().st_size <= MAX_CHECKED_BYTES and pragma("quick_check(1)") != "ok":
                raise SessionError(self.damaged())

    def _open(self, *, implicit_transactions: bool) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path,
            timeout=BUSY_SECONDS,
            check_same_thread=False,
            isolation_level="IMMEDIATE" if implicit_transactions else None,
            # A failed commit leaves LangGraph's cursor open. Collecting it resets its statement, which
            # another thread may be running by then if statements are shared.
            cached_statements=0,
        )
        self._connections.append(connection)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _store_pragma(self, pragma: str) -> None:
        with self.guard(), self._in_use:
            self._for_store.execute(f"PRAGMA {pragma}")

    def _lock(self, name: str, timeout: float) -> FileLock:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._locks.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self._locks / f"{name}.lock", timeout=timeout, mode=0o600)

    def _holder_note(self, session: str) -> Path:
        return self._locks / f"{self._lock_name(session)}.holder"

    @staticmethod
    def _lock_name(session: str) -> str:
        return hashlib.sha256(session.encode()).hexdigest()[:24]


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
