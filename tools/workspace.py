"""The workspace guard: every tool reaches the project's files through it."""

import difflib
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from ..core.errors import ToolError, UsageError
from ..core.masking import mask
from ..core.paths import looks_like_file
from ..core.secret_files import is_secret
from ..core.text import clip
from .file_text import BinaryFileError, LargeFileError, NotebookError, SecretFileError, byte_limit, text_of
from .unsearched import Unsearched
from .walk import Walk, is_unicode

MAX_PATH_CHARS = 4096
_MOST_SUGGESTION_FILES = 20_000


class MissingPathError(ToolError):
    """Nothing has that path."""


class Workspace:
    """Paths in and out are relative to the root, with `/` as separator."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(os.path.realpath(Path(root).expanduser()))
        if not self.root.is_dir():
            raise UsageError(f"{root} is not a folder. Give the project's folder with -C.")

    @cached_property
    def is_project(self) -> bool:
        """False for the home folder and those above it, where other programs keep their credentials."""
        home = Path.home().resolve()
        return not home.is_relative_to(self.root) and self.root != Path(self.root.anchor)

    def resolve(self, path: str) -> Path:
        """The real location of something that exists inside the workspace."""
        if not self.is_project:
            raise ToolError(
                f"{self.root} is not a project: it holds your home folder. "
                "Start Handrail in a project folder, or name one with -C FOLDER."
            )
        return self._locate(path)

    def _locate(self, path: str) -> Path:
        if "\0" in path or len(path) > MAX_PATH_CHARS or not is_unicode(path):
            raise ToolError(f"{clip(ascii(path), 80)} is not a valid path.")
        try:
            real = Path(os.path.realpath(self.root / path, strict=True))
        except OSError as error:
            # The same words for all that lies outside, so that they do not tell what exists there.
            self._require_inside(path, Path(os.path.realpath(self.root / path)))
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                raise ToolError(f"{clip(path, 200)} cannot be opened: {error.strerror}.") from None
            if "\\" in path:
                return self._locate(path.replace("\\", "/"))
            raise MissingPathError(f"{path} does not exist.") from None
        self._require_inside(path, real)
        return real

    def find(self, path: str) -> Path:
        """`resolve` for a path that a person or a model gave: a miss names the closest real paths."""
        try:
            return self.resolve(path)
        except MissingPathError as error:
            close = self._close_paths(path)
            advice = f" Did you mean {' or '.join(close)}?" if close else ""
            raise MissingPathError(f"{error}{advice}") from None

    def place_of(self, path: str) -> Path:
        """`resolve` for a path that may exist only in a commit."""
        try:
            return self.resolve(path)
        except MissingPathError:
            place = Path(os.path.realpath(self.root / path))
            self._require_inside(path, place)
            return place

    def relative(self, real: Path) -> str:
        return real.relative_to(self.root).as_posix()

    def is_file(self, path: str) -> bool:
        try:
            return self.resolve(path).is_file()
        except ToolError:
            return False

    def read_text(self, path: str) -> str:
        """Any ordinary text file, ignored ones too, with its secrets hidden. Raises `ToolError` otherwise."""
        real = self.resolve(path)
        return mask(self._text(path, real), self.relative(real))

    def read_raw(self, path: str) -> str:
        """With its secrets, for settings that are used and never shown."""
        return self._text(path, self._locate(path))

    def _text(self, path: str, real: Path) -> str:
        if real.is_dir():
            raise ToolError(f"{path} is a folder. list_dir shows what is in it.")
        if is_secret(self.relative(real)) or is_secret(PurePosixPath(path).name):
            raise SecretFileError(f"{path} holds secrets, so it is not read.")
        if not real.is_file():
            raise ToolError(f"{path} is not an ordinary file.")
        try:
            size = real.stat().st_size
            with real.open("rb") as file:
                # The start of a giant file is enough to tell a video from a log.
                data = file.read(size if size <= byte_limit(path) else 4096)
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from None
        return text_of(path, data, size)

    def text_or_gap(self, path: str, gaps: Unsearched) -> str | None:
        """None for a file that is recorded in `gaps`. A picture or a key counts as empty."""
        try:
            return self.read_text(path)
        except SecretFileError:
            return ""
        except BinaryFileError:
            if not looks_like_file(path):
                return ""
            gaps.add(path, "not text in a known encoding")
        except LargeFileError:
            gaps.add(path, f"over {byte_limit(path) // 1_000_000} MB")
        except NotebookError:
            gaps.add(path, "not a valid notebook")
        except ToolError:
            gaps.add(path, "could not be read")
        return None

    def walk(self, under: str = ".", gaps: Unsearched | None = None) -> Iterator[str]:
        """The project's own files in a fixed order: nothing ignored, installed, secret, special or linked."""
        return (path for path, _ in self.scan(under, gaps))

    def scan(
        self, under: str = ".", gaps: Unsearched | None = None
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """`walk` with each file's entry. `gaps` is told of the parts that are out of reach."""
        walk = Walk(self.root, self.read_raw, Unsearched() if gaps is None else gaps)
        return walk.files(self._prefix(under))

    def children(self, under: str) -> list[tuple[os.DirEntry[str], bool]]:
        """All that one folder holds, each with whether a walk passes over it as ignored or installed."""
        try:
            return Walk(self.root, self.read_raw, Unsearched()).children(self._prefix(under))
        except OSError:
            raise ToolError(f"{under} cannot be listed. Check its permissions.") from None

    def _prefix(self, folder: str) -> str:
        return "".join(f"{name}/" for name in self.resolve(folder).relative_to(self.root).parts)

    def _require_inside(self, path: str, real: Path) -> None:
        if not real.is_relative_to(self.root):
            raise ToolError(f"{path} is outside the workspace.") from None

    def _close_paths(self, path: str) -> list[str]:
        files = list(islice(self.walk(), _MOST_SUGGESTION_FILES))
        folders = {file.rpartition("/")[0] for file in files} - {""}
        by_name: dict[str, list[str]] = {}
        for known in [*files, *sorted(folders)]:
            by_name.setdefault(known.rpartition("/")[2].lower(), []).append(known)
        name = PurePosixPath(path).name.lower()
        names = [name] if name in by_name else difflib.get_close_matches(name, by_name, n=3, cutoff=0.7)
        candidates = [known for close in names for known in by_name[close][:200]]
        return difflib.get_close_matches(path, candidates, n=3, cutoff=0)
