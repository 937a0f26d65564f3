"""What the index needs of a project's folder. The workspace guard provides it."""

from collections.abc import Iterator
from typing import Protocol


class Files(Protocol):
    def read_text(self, path: str) -> str: ...

    def walk(self) -> Iterator[str]: ...
