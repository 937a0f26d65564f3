"""A file of JSON lines that survives a run being killed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

Entry = TypeVar("Entry", bound=BaseModel)


class Journal(Generic[Entry]):
    def __init__(self, path: Path, shape: type[Entry]) -> None:
        self._path, self._shape = path, shape
        self._lock = FileLock(f"{path}.lock")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def read(self) -> list[Entry]:
        entries: list[Entry] = []
        for line in self._path.read_bytes().splitlines():
            # A killed run may leave half a line. Its work is then done again.
            with suppress(ValidationError):
                entries.append(self._shape.model_validate_json(line))
        return entries

    def add(self, entry: Entry) -> None:
        with self._lock, self._path.open("a", encoding="utf-8") as file:
            # The line break comes first, so that an entry never joins half a line.
            file.write("\n" + entry.model_dump_json())

    def drop(self, unwanted: Callable[[Entry], bool]) -> None:
        with self._lock:
            kept = [entry.model_dump_json() for entry in self.read() if not unwanted(entry)]
            scratch = self._path.with_suffix(".new")
            scratch.write_text("\n".join(kept), encoding="utf-8")
            scratch.replace(self._path)
