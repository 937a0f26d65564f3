"""Sessions in PostgreSQL, which several machines can share."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, LiteralString

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from ..core.errors import UsageError
from ..core.state import FORMAT
from .database import Database, Namespace, check_format, this_process
from .interrupts import interrupt_deferred
from .serializer import Serializer

# The URL can override these. Keep-alives let each end notice within a minute that the other has vanished.
CONNECTION_DEFAULTS = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "client_encoding": "UTF8",
}
_SERVER_KEEPALIVES = """
    SELECT set_config('tcp_keepalives_idle', '30', false), set_config('tcp_keepalives_interval', '10', false),
           set_config('tcp_keepalives_count', '3', false)
"""
_HOLDER = """
    SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND datname = current_database()
      AND (classid::bigint << 32 | objid::bigint) = %s
"""
# No session can have this name.
_SET_UP_LOCK = "\tset-up"


class PostgresDatabase(Database):
    """Saver, store and locks share one connection, so a writer that has lost its lock cannot write."""

    faults = (psycopg.Error,)

    def __init__(self, url: str) -> None:
        self._address = _parse(url)
        place = ":".join(str(self._address[part]) for part in ("host", "port") if part in self._address)
        self.name = f"PostgreSQL at {place or 'this machine'}"
        self._held: set[str] = set()
        with self.saving():
            self._connection = self._connect()
        self._saver = PostgresSaver(self._connection, serde=Serializer())
        self._store = PostgresStore(self._connection)
        self._store.lock = self._saver.lock
        try:
            with self.hold(_SET_UP_LOCK), self.guard():
                self._set_up()
        except BaseException:
            self.close()
            raise

    @property
    def saver(self) -> PostgresSaver:
        return self._saver

    @property
    def store(self) -> PostgresStore:
        return self._store

    def clear(self, namespaces: Sequence[Namespace]) -> None:
        with self.guard(), self._saver.lock:
            prefixes = [".".join(namespace) for namespace in namespaces]
            self._connection.execute("DELETE FROM store WHERE prefix = ANY(%s)", [prefixes])

    def try_lock(self, session: str, stack: ExitStack) -> bool:
        # The server would grant this connection the same lock twice.
        if session in self._held or not self._ask("SELECT pg_try_advisory_lock(%s)", _lock_number(session)):
            return False
        self._held.add(session)
        stack.callback(self._unlock, session)
        return True

    def holder(self, session: str) -> str | None:
        return self._ask(_HOLDER, _lock_number(session))

    def revive(self) -> None:
        if self._held:
            return
        try:
            self._ask("SELECT 1")
        except psycopg.Error:
            self._connection.close()
            self._connection = self._saver.conn = self._store.conn = self._connect()

    def explain(self, error: Exception) -> str:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return f"Cannot use {self.name}: {cause}. Finished turns are safe. Check the server and --database."

    def drop_pending_writes(self, thread: str) -> None:
        with self.guard():
            self._connection.execute("DELETE FROM checkpoint_writes WHERE thread_id = %s", (thread,))

    def erase_deleted(self) -> None:
        """The server's own vacuuming and log retention decide when deleted rows leave its files."""

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> psycopg.Connection[DictRow]:
        options: dict[str, Any] = CONNECTION_DEFAULTS | self._address | {"application_name": this_process()}
        connection = psycopg.Connection[DictRow].connect(autocommit=True, row_factory=dict_row, **options)
        connection.execute(_SERVER_KEEPALIVES)
        return connection

    def _set_up(self) -> None:
        if not self._ask("SELECT to_regclass('handrail_format')"):
            self._connection.execute("CREATE TABLE handrail_format (version integer NOT NULL)")
        version = self._ask("SELECT max(version) FROM handrail_format")
        if version is None:
            self._connection.execute("INSERT INTO handrail_format VALUES (%s)", [FORMAT])
        else:
            check_format(version, self.name)
        self._saver.setup()
        self._store.setup()

    def _unlock(self, session: str) -> None:
        try:
            with interrupt_deferred():
                self._ask("SELECT pg_advisory_unlock(%s)", _lock_number(session))
        except psycopg.Error:
            self._connection.close()
        finally:
            self._held.discard(session)

    def _ask(self, query: LiteralString, *values: object) -> Any:
        """The first value of the first row."""
        with self._saver.lock:
            row = self._connection.execute(query, values).fetchone()
        return next(iter(row.values())) if row else None


def _lock_number(session: str) -> int:
    return int.from_bytes(hashlib.sha256(f"handrail {session}".encode()).digest()[:7])


def _parse(url: str) -> dict[str, Any]:
    """No message repeats the URL, since an unescaped password spills into its other parts."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:
        parts = None
    if (
        parts is None
        or "@" in f"{parts.get('host')}{parts.get('dbname')}"
        or not re.fullmatch(r"[\d,]*", str(parts.get("port", "")))
    ):
        raise UsageError(
            "Bad setting --database: write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with %40 for @, %2F for / and %25 for % in the password."
        )
    return parts
