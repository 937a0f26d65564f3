"""Bringing an index up to date, before every look at it."""

import os
import time
from collections.abc import Callable, Iterable
from threading import Event

from ..core.errors import Cancelled, ToolError
from ..core.events import Emit, Progress
from .store import Index

MAX_FILES = 200_000
_BATCH_FILES = 200
# A file's clock may tick this slowly, so a second edit within that time could keep the same stamp.
_CLOCK_TICK_NS = 2_000_000_000
_INDEXING = "Indexing the project"


def refresh(
    index: Index,
    files: Iterable[tuple[str, os.stat_result]],
    read: Callable[[str], str | None],
    emit: Emit,
    stop: Event,
) -> None:
    """`files` are all those in the index's scope. `read` gives None for one that it had to skip."""
    known = index.stamps()
    changed: list[tuple[str, int]] = []
    now = time.time_ns()
    for count, (path, status) in enumerate(files):
        if count == MAX_FILES:
            raise ToolError(f"There are over {MAX_FILES:,} files to search. Choose a smaller folder with -C.")
        # The time of the last change cannot be set back, as the modification time can.
        stamp = hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
        if known.pop(path, 0) != stamp:
            age = min(abs(now - status.st_ctime_ns), abs(now - status.st_mtime_ns))
            changed.append((path, stamp if age > _CLOCK_TICK_NS else 0))
    for path in known:
        index.remove(path)
    for done, (path, stamp) in enumerate(changed):
        if stop.is_set():
            raise Cancelled
        if done % _BATCH_FILES == 0 and len(changed) > _BATCH_FILES:
            index.database.commit()
            emit(Progress(_INDEXING, done, len(changed), "files"))
        text = read(path)
        # With no stamp the file is read again next time, and reported again if it is skipped.
        index.put(path, 0 if text is None else stamp, text or "")
    index.database.commit()
    if len(changed) > _BATCH_FILES:
        emit(Progress(_INDEXING, len(changed), len(changed), "files"))
