"""One interface over LangGraph's saver and store, whichever database is behind them."""

import json
import os
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import SessionError, UsageError
from ..core.events import Emit, Notice, ignore
from ..core.extras import require_extra
from ..core.folders import data_folder
from ..core.settings import Settings
from ..core.state import FORMAT
from .interrupts import interrupt_deferred

# LangGraph takes longer to import than a listing may take in all, so it is imported where it is used.
if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

Namespace = tuple[str, ...]
Change = tuple[Namespace, str, Any]
"""A value to put under a key. None deletes it."""

LOCK_WAIT_SECONDS = 30.0
SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")
_LOCK_POLL_SECONDS = 0.05
_NO_LIMIT = 2**31 - 1


class SessionBusy(SessionError):
    """Another writer holds the session."""


class Database(ABC):
    name: str
    """What messages call it. It holds no password."""
    faults: tuple[type[Exception], ...]
    """What the driver raises."""

    @property
    @abstractmethod
    def saver(self) -> "BaseCheckpointSaver[str]": ...

    @property
    @abstractmethod
    def store(self) -> "BaseStore": ...

    def get(self, namespace: Namespace, key: str) -> Any:
        return self.get_many(namespace, [key]).get(key)

    def get_many(self, namespace: Namespace, keys: Sequence[str]) -> dict[str, Any]:
        from langgraph.store.base import GetOp, Item

        with self.guard():
            items = self.store.batch([GetOp(namespace, key, refresh_ttl=False) for key in keys])
            return {item.key: self.unwrap(item.value) for item in items if isinstance(item, Item)}

    def under(self, prefix: Namespace) -> list[Change]:
        """Everything in a namespace and below it."""
        with self.guard():
            items = self.store.search(prefix, limit=_NO_LIMIT, refresh_ttl=False)
            return [(item.namespace, item.key, self.unwrap(item.value)) for item in items]

    def put(self, *changes: Change) -> None:
        """Make the changes in one transaction."""
        from langgraph.store.base import PutOp

        # Values go in as JSON text, because PostgreSQL's own JSON reorders keys and refuses NUL.
        operations = [
            PutOp(namespace, key, None if value is None else {"json": to_json(value)})
            for namespace, key, value in changes
        ]
        with self.guard():
            self.store.batch(operations)

    @contextmanager
    def guard(self) -> Generator[None]:
        """Around direct use of the database: turns any failure into a message for the user."""
        try:
            with interrupt_deferred():
                self.revive()
                yield
        except (*self.faults, OSError, json.JSONDecodeError) as error:
            raise SessionError(self.explain(error)) from error

    @contextmanager
    def saving(self) -> Generator[None]:
        """Around a run of the graph, where only the driver's own errors are the database's."""
        try:
            yield
        except self.faults as error:
            raise SessionError(self.explain(error)) from error

    @contextmanager
    def hold(
        self, session: str, *, wait: bool = True, emit: Emit = ignore, check: Callable[[], object] = bool
    ) -> Generator[None]:
        """Be the session's only writer. `check` is called while waiting, and may raise to give up."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        told = False
        with ExitStack() as stack:
            while True:
                with self.guard():
                    if self.try_lock(session, stack):
                        break
                    busy = f"Session {session} is in use by {self.holder(session) or 'another process'}."
                if not wait or time.monotonic() > deadline:
                    raise SessionBusy(f"{busy} Try again when its turn has ended.")
                if not told:
                    emit(Notice(f"{busy} Waiting for its turn to end."))
                    told = True
                check()
                time.sleep(_LOCK_POLL_SECONDS)
            yield

    def live_holder(self, session: str) -> str | None:
        """Who is writing the session. A holder that was killed leaves its name, but not its lock."""
        with self.guard(), ExitStack() as stack:
            holder = self.holder(session)
            return holder if holder and not self.try_lock(session, stack) else None

    def durably(self) -> AbstractContextManager[None]:
        """What is put inside this block, and all before it, outlasts a power cut."""
        return nullcontext()

    def damaged(self) -> str:
        return f"{self.name} is damaged. Restore it from a backup, or move it aside to start afresh."

    @abstractmethod
    def clear(self, namespaces: Sequence[Namespace]) -> None:
        """Empty the namespaces. The store could only do that by reading each row, which may be damaged."""

    @abstractmethod
    def try_lock(self, session: str, stack: ExitStack) -> bool:
        """Take a lock that ends with the stack or the process, or give False at once."""

    @abstractmethod
    def holder(self, session: str) -> str | None: ...

    @abstractmethod
    def revive(self) -> None:
        """Make the connection usable again after an interruption."""

    @abstractmethod
    def explain(self, error: Exception) -> str: ...

    @abstractmethod
    def drop_pending_writes(self, thread: str) -> None:
        """LangGraph needs them only to go on with a turn. A finished one has them in its checkpoints."""

    @abstractmethod
    def erase_deleted(self) -> None:
        """Remove from the files what was deleted from the tables."""

    @abstractmethod
    def close(self) -> None: ...

    def unwrap(self, stored: Any) -> Any:
        try:
            return json.loads(stored["json"])
        except (KeyError, TypeError, ValueError):
            raise SessionError(self.damaged()) from None


def to_json(value: Any) -> str:
    """JSON that any database takes: a lone surrogate, as from a badly named file, becomes `?`."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()


def this_process() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"


def check_format(version: int, name: str) -> None:
    if version > FORMAT:
        raise SessionError(
            f"{name} has format {version}, from a newer Handrail; this one reads format {FORMAT}. "
            "It was left untouched. Upgrade Handrail to open it."
        )


@contextmanager
def open_database(settings: Settings) -> Generator[Database]:
    database = _connect(settings.database.get_secret_value().strip() if settings.database else "")
    try:
        yield database
    finally:
        database.close()


def _connect(address: str) -> Database:
    # The back ends are imported here because they import this module, and one of them is an extra.
    if address.startswith(("postgresql://", "postgres://")):
        require_extra("postgres", "langgraph.checkpoint.postgres")
        from .postgres import PostgresDatabase

        return PostgresDatabase(address)
    if address and ("://" in address or not address.endswith(SQLITE_ENDINGS)):
        raise UsageError("Bad setting --database: give a postgresql:// URL, or the path of a .db file.")
    from .sqlite import SqliteDatabase

    return SqliteDatabase(Path(address).expanduser().resolve() if address else data_folder() / "sessions.db")
