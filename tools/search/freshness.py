"""Opening a workspace's index and bringing it up to date, before every search."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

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

Result = TypeVar("Result")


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
        (path, stamp)
        for path, stamp in _stamps(context, index.scope, skipped)
        if known.pop(path, None) != stamp or not stamp
    ]
    for path in known:
        index.remove(path)
    for done in range(0, len(changed), _BATCH_FILES):
        if len(changed) > _BATCH_FILES:
            context.emit(Progress("Indexing the project", done, len(changed), "files"))
        for path, stamp in changed[done : done + _BATCH_FILES]:
            _check_stop(context)
            text = skipped.text_of(context.workspace, path)
            # A skipped file keeps no stamp, so that each search tries it again and reports it.
            index.put(path, "" if text is None else stamp, text or "")
        index.database.commit()
    index.database.commit()
    if len(changed) > _BATCH_FILES:
        context.emit(Progress("Indexing the project", len(changed), len(changed), "files"))
    return skipped


def _stamps(context: ToolContext, scope: str, skipped: Skipped) -> Generator[tuple[str, str]]:
    """Each file with a text that changes when the file does. It is empty where that cannot be relied on."""
    workspace, settled = context.workspace, time.time_ns() - _CLOCK_TICK_NS
    if workspace.is_file(scope):
        yield scope, ""
        return
    for count, (path, entry) in enumerate(workspace.scan(scope, skipped.unreadable.append)):
        if count == MAX_FILES:
            raise ToolError(f"There are over {MAX_FILES:,} files to search. Choose a smaller folder with -C.")
        try:
            status = entry.stat(follow_symlinks=False)
        except OSError:
            yield path, ""
        else:
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            yield path, stamp if status.st_ctime_ns < settled else ""
