"""The time that counts against a turn's cap."""

import threading
import time
from collections.abc import Generator
from contextlib import contextmanager

from ..core.events import Event, Progress


class Clock:
    """It stands still during waits that are not the turn's own work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waits: set[object] = set()
        self._counted, self._since = 0.0, time.monotonic()

    def restart(self) -> None:
        with self._lock:
            self._waits.clear()
            self._counted, self._since = 0.0, time.monotonic()

    def seconds(self) -> float:
        with self._lock:
            self._count()
            return self._counted

    @contextmanager
    def paused(self) -> Generator[None]:
        wait = object()
        self._note(wait, waiting=True)
        try:
            yield
        finally:
            self._note(wait, waiting=False)

    def watch(self, event: Event) -> None:
        """Work that reports progress is done once: a download, a first index, loading the model."""
        if isinstance(event, Progress):
            self._note(event.label, waiting=not event.ended)

    def resume(self) -> None:
        """Work that failed half-way never reports its end."""
        with self._lock:
            self._count()
            self._waits.clear()

    def _note(self, wait: object, *, waiting: bool) -> None:
        with self._lock:
            self._count()
            (self._waits.add if waiting else self._waits.discard)(wait)

    def _count(self) -> None:
        now = time.monotonic()
        if not self._waits:
            self._counted += now - self._since
        self._since = now
