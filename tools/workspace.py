"""The workspace guard: every tool reaches the project's files through it."""

import difflib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from ..core.decoding import decode
from ..core.errors import ToolError, UsageError
from ..core.folders import data_folder
from ..core.text import clip
from .ignore_rules import FOLDER_MARKERS, SKIPPED_FOLDERS, IgnoreFile, is_ignored
from .secret_files import is_secret

MAX_TEXT_BYTES = 10_000_000
MAX_PATH_CHARS = 4096
_MOST_SUGGESTION_FILES = 20_000


class BinaryFileError(ToolError):
    """The file holds no text."""


class LargeFileError(ToolError):
    """The file is text, and too large to read."""


class MissingPathError(ToolError):
    """Nothing has that path."""


class Workspace:
    """Paths in and out are relative to the root, with `/` as separator."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(os.path.realpath(Path(root).expanduser()))
        if not self.root.is_dir():
            raise UsageError(f"{root} is not a folder. Give the project's folder with -C.")

    def resolve(self, path: str) -> Path:
        """The real location of something that exists inside the workspace."""
        if "\0" in path or len(path) > MAX_PATH_CHARS or not _is_unicode(path):
            raise ToolError(f"{clip(ascii(path), 80)} is not a valid path.")
        try:
            real = Path(os.path.realpath(self.root / path, strict=True))
        except OSError as error:
            # The same words for all that lies outside, so that they do not tell what exists there.
            self._require_inside(path, Path(os.path.realpath(self.root / path)))
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                raise ToolError(f"{clip(path, 200)} cannot be opened: {error.strerror}.") from None
            if "\\" in path:
                return self.resolve(path.replace("\\", "/"))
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

    def relative(self, real: Path) -> str:
        return real.relative_to(self.root).as_posix()

    def is_file(self, path: str) -> bool:
        try:
            return self.resolve(path).is_file()
        except ToolError:
            return False

    def read_text(self, path: str) -> str:
        """Any ordinary text file, ignored ones too, with `\\n` line ends. Raises `ToolError` otherwise."""
        real = self.resolve(path)
        if real.is_dir():
            raise ToolError(f"{path} is a folder. list_dir shows what is in it.")
        if is_secret(self.relative(real)) or is_secret(PurePosixPath(path).name):
            raise ToolError(f"{path} holds secrets, so it is not read.")
        if not real.is_file():
            raise ToolError(f"{path} is not an ordinary file.")
        try:
            size = real.stat().st_size
            with real.open("rb") as file:
                # The start of a giant file is enough to tell a video from a log.
                text = decode(file.read(size if size <= MAX_TEXT_BYTES else 4096))
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from None
        if text is None:
            raise BinaryFileError(
                f"{path} is binary ({size:,} bytes), or UTF-16 without a byte order mark, so it is not read."
            )
        if size > MAX_TEXT_BYTES:
            raise LargeFileError(f"{path} has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}.")
        return text

    def walk(self, under: str = ".") -> Iterator[str]:
        """The project's own files in a fixed order: nothing ignored, installed, secret, special or linked."""
        return (path for path, _ in self.scan(under))

    def scan(
        self, under: str = ".", on_skip: Callable[[str], None] = lambda _path: None
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """`walk` with each file's entry. `on_skip` hears of folders and names that cannot be read."""
        waiting = [self._start(under)]
        first = True
        own_folder = os.path.realpath(data_folder())
        while waiting:
            folder, rules = waiting.pop()
            entries = self._entries(folder, on_skip)
            if not first and not FOLDER_MARKERS.isdisjoint(entries):
                continue
            first = False
            if ".gitignore" in entries:
                rules = rules + self._ignore_file(folder, folder + ".gitignore")
            inner: list[tuple[str, list[IgnoreFile]]] = []
            for name, entry in entries.items():
                path = folder + name
                if name in SKIPPED_FOLDERS:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if entry.path != own_folder and not is_ignored(rules, path + "/", name + "/"):
                        inner.append((path + "/", rules))
                elif entry.is_file(follow_symlinks=False) and not (
                    is_secret(path) or is_ignored(rules, path, name)
                ):
                    yield path, entry
            waiting += reversed(inner)

    def children(self, under: str) -> list[tuple[os.DirEntry[str], bool]]:
        """All that one folder holds, each with whether a walk passes over it as ignored or installed."""
        folder, rules = self._start(under)
        rules += self._ignore_file(folder, folder + ".gitignore")

        def refuse(path: str) -> None:
            if path == folder:
                raise ToolError(f"{under} cannot be listed. Check its permissions.")

        def passed_over(name: str, entry: os.DirEntry[str]) -> bool:
            if not entry.is_dir(follow_symlinks=False):
                return is_ignored(rules, folder + name, name)
            return (
                name in SKIPPED_FOLDERS
                or is_ignored(rules, f"{folder}{name}/", name + "/")
                or any(os.path.lexists(Path(entry.path, marker)) for marker in FOLDER_MARKERS)
            )

        return [(entry, passed_over(name, entry)) for name, entry in self._entries(folder, refuse).items()]

    def _require_inside(self, path: str, real: Path) -> None:
        if not real.is_relative_to(self.root):
            raise ToolError(f"{path} is outside the workspace.") from None

    def _start(self, under: str) -> tuple[str, list[IgnoreFile]]:
        """A folder's prefix, and the rules from above it. An ignored folder that is named is walked."""
        folder, rules = "", self._ignore_file("", ".git/info/exclude")
        for name in self.resolve(under).relative_to(self.root).parts:
            rules += self._ignore_file(folder, folder + ".gitignore")
            folder += name + "/"
            if is_ignored(rules, folder, name + "/"):
                rules = []
        return folder, rules

    def _ignore_file(self, folder: str, path: str) -> list[IgnoreFile]:
        with suppress(ToolError):
            return [IgnoreFile(folder, self.read_text(path))]
        return []

    def _entries(self, folder: str, on_skip: Callable[[str], None]) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(f"{str(self.root).rstrip('/')}/{folder}") as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            on_skip(folder)
            return {}
        for name in [name for name in entries if not _is_unicode(name)]:
            on_skip(folder + ascii(entries.pop(name).name))
        return dict(sorted(entries.items()))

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


def _is_unicode(name: str) -> bool:
    """False for a name in another encoding, which can be neither stored nor shown."""
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)
