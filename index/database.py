"""The file that holds a workspace's index: private, used by one process at a time, and safe to delete."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from ..core.errors import Cancelled, ToolError
from ..core.events import Emit, Notice
from ..core.folders import data_folder, private_file
from .store import SCHEMA
from .symbols import parsing

# Raise it whenever the schema, the passages, the terms, the roles or the vectors change.
FORMAT = 15
UNUSED_DAYS = 60

Result = TypeVar("Result")


def with_database(
    root: Path, text_version: str, use: Callable[[sqlite3.Connection], Result], emit: Emit, stop: Event
) -> Result:
    """A damaged file is deleted, and `use` is called again on an empty one.

    `text_version` changes when the same bytes would be read as other text.
    """
    version = hashlib.sha256(f"{FORMAT} {parsing.VERSION} {text_version}".encode()).hexdigest()[:8]
    folder, name = data_folder() / "indexes", hashlib.sha256(os.fsencode(root)).hexdigest()[:20]
    path = folder / f"{name}-{version}.sqlite"

    def attempt() -> Result:
        with closing(_connect(path)) as database:
            return use(database)

    try:
        with _locked(folder / f"{name}.lock", emit, stop):
            try:
                return attempt()
            except (sqlite3.DatabaseError, msgspec.DecodeError, ValueError, IndexError):
                _delete(path)
                return attempt()
    except (OSError, sqlite3.DatabaseError) as error:
        advice = "Free some space there, or set HANDRAIL_HOME to a folder that you can write to."
        raise ToolError(f"The index cannot be kept in {folder}: {error}. {advice}") from None


@contextmanager
def _locked(path: Path, emit: Emit, stop: Event) -> Generator[None]:
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(private_file(path), mode=0o600)
    waits = 0
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.25)
            break
        if stop.is_set():
            raise Cancelled
        if (waits := waits + 1) == 8:
            emit(Notice("Waiting for another Handrail that is indexing this project."))
    try:
        yield
    finally:
        lock.release()


def _connect(path: Path) -> sqlite3.Connection:
    is_new = not path.exists()
    private_file(path).touch()
    if is_new:
        _delete_outdated(path.parent, path.stem.rpartition("-")[2])
    database = sqlite3.connect(path)
    try:
        # Deleted rows are overwritten, so what leaves a file leaves the index's bytes too.
        database.execute("PRAGMA secure_delete = ON")
        if is_new:
            # Large pages, since every search reads all the terms.
            database.executescript(f"PRAGMA page_size = 32768; BEGIN; {SCHEMA} COMMIT;")
    except sqlite3.DatabaseError:
        database.close()
        raise
    return database


def _delete_outdated(folder: Path, version: str) -> None:
    """Those of every project, since an index of another version may hold what this one would mask."""
    for other in folder.glob("*.sqlite"):
        with suppress(OSError):
            if (
                not other.stem.endswith(f"-{version}")
                or time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400
            ):
                _delete(other)


def _delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(path.name + "-journal").unlink(missing_ok=True)
