"""Opening a workspace's index and bringing it up to date, before every search."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock, Timeout

from ...core.errors import Cancelled, ToolError
from ...core.events import Notice, Progress
from ...core.folders import data_folder, private_file
from ..tool import ToolContext
from .index import FORMAT, SCHEMA, Index
from .skipped import Skipped

MAX_FILES = 200_000
UNUSED_DAYS = 60
_BATCH_FILES = 200
# A file's clock may tick this slowly, so a second edit within that time could keep the same stamp.
_CLOCK_TICK_NS = 2_000_000_000
_INDEXING = "Indexing the project"

Result = TypeVar("Result")


class _File(NamedTuple):
    path: str
    stamp: str
    """It changes when the file does."""
    changed_ns: int


def with_index(context: ToolContext, scope: str, use: Callable[[Index, Skipped], Result]) -> Result:
    """Call `use` on an index that agrees with the files in scope. A damaged one is built again."""
    name = hashlib.sha256(os.fsencode(context.workspace.root)).hexdigest()[:20]
    path = data_folder() / "indexes" / f"{name}.sqlite"

    def attempt() -> Result:
        with closing(_connect(path)) as database:
            index = Index(database, scope)
            return use(index, _update(context, index))

    try:
        with _locked(context, path.with_suffix(".lock")):
            try:
                return attempt()
            except (sqlite3.DatabaseError, zlib.error, ValueError):
                _delete(path)
                return attempt()
    except (OSError, sqlite3.DatabaseError) as error:
        advice = "Free some space there, or set HANDRAIL_HOME to a folder that you can write to."
        raise ToolError(f"The search index cannot be kept in {path.parent}: {error}. {advice}") from None


@contextmanager
def _locked(context: ToolContext, path: Path) -> Generator[None]:
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(private_file(path), mode=0o600)
    waits = 0
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.25)
            break
        _check_stop(context)
        if (waits := waits + 1) == 8:
            context.emit(Notice("Waiting for another Handrail that is indexing this project."))
    try:
        yield
    finally:
        lock.release()


def _check_stop(context: ToolContext) -> None:
    if context.stop.is_set():
        raise Cancelled


def _connect(path: Path) -> sqlite3.Connection:
    if path.exists():
        with closing(sqlite3.connect(path)) as database:
            current = database.execute("PRAGMA user_version").fetchone()[0] == FORMAT
        if current:
            path.touch()
            return sqlite3.connect(path)
    _delete(path)
    for other in path.parent.glob("*.sqlite"):
        with suppress(FileNotFoundError):
            if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                _delete(other)
    database = sqlite3.connect(private_file(path))
    database.executescript(SCHEMA)
    return database


def _delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(path.name + "-journal").unlink(missing_ok=True)


def _update(context: ToolContext, index: Index) -> Skipped:
    skipped = Skipped()
    known = index.stamps()
    changed = [
        file for file in _files(context, index.scope, skipped) if known.pop(file.path, "") != file.stamp
    ]
    for path in known:
        index.remove(path)
    for done, file in enumerate(changed):
        _check_stop(context)
        if done % _BATCH_FILES == 0 and len(changed) > _BATCH_FILES:
            index.database.commit()
            context.emit(Progress(_INDEXING, done, len(changed), "files"))
        is_settled = time.time_ns() - file.changed_ns > _CLOCK_TICK_NS
        text = skipped.text_of(context.workspace, file.path)
        # With no stamp the next search reads the file again, and reports it again if it is skipped.
        index.put(file.path, file.stamp if is_settled and text is not None else "", text or "")
    index.database.commit()
    if len(changed) > _BATCH_FILES:
        context.emit(Progress(_INDEXING, len(changed), len(changed), "files"))
    return skipped


def _files(context: ToolContext, scope: str, skipped: Skipped) -> Iterator[_File]:
    workspace = context.workspace
    if workspace.is_file(scope):
        yield _stamped(scope, workspace.resolve(scope).stat())
        return
    for count, (path, entry) in enumerate(workspace.scan(scope, skipped.unreadable.append)):
        if count == MAX_FILES:
            raise ToolError(f"There are over {MAX_FILES:,} files to search. Choose a smaller folder with -C.")
        try:
            yield _stamped(path, entry.stat(follow_symlinks=False))
        except OSError:
            skipped.unreadable.append(path)


def _stamped(path: str, status: os.stat_result) -> _File:
    # The time of the last change cannot be set back, as the modification time can.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    return _File(path, stamp, status.st_ctime_ns)
