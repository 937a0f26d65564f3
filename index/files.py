"""What the index needs of a project's folder. The workspace guard provides it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    @property
    def root(self) -> Path: ...

    def read_text(self, path: str) -> str: ...

    def walk(self) -> Iterator[str]: ...
