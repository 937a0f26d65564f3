"""The project's files, walked once, and what could not be read among them."""

import posixpath
import threading
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from ...core.errors import Cancelled, ToolError
from ...core.evidence import Finding, finding
from ..unsearched import Unsearched
from ..workspace import Workspace

MAX_FILES = 200_000


class ProjectFiles:
    """Folders are written like paths, and the root is the empty string."""

    def __init__(self, workspace: Workspace, stop: threading.Event | None = None) -> None:
        self.workspace = workspace
        self._stop = stop
        self._broken: dict[tuple[str, int | None], Finding] = {}
        self._unread: set[str] = set()

    @property
    def paths(self) -> list[str]:
        return self._walked[0]

    @property
    def gaps(self) -> Unsearched:
        """What the walk could not reach."""
        return self._walked[1]

    @cached_property
    def _walked(self) -> tuple[list[str], Unsearched]:
        gaps = Unsearched()
        paths = list(islice(self.workspace.walk(".", gaps), MAX_FILES + 1))
        if len(paths) > MAX_FILES:
            raise ToolError(f"This folder has over {MAX_FILES:,} files. Give one project's folder with -C.")
        return paths, gaps

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._known

    @property
    def broken(self) -> list[Finding]:
        return list(self._broken.values())

    @property
    def unread(self) -> list[str]:
        """The files and folders whose text was needed and could not be had."""
        return [*self.gaps.reasons, *sorted(self._unread)]

    def report_unread(self, path: str, why: str) -> None:
        self._unread.add(path)
        self.report_broken(path, None, f"not read: {why}")

    def is_broken(self, path: str) -> bool:
        return any(broken == path for broken, _ in self._broken)

    def report_broken(self, path: str, line: int | None, why: str) -> None:
        self._broken.setdefault((path, line), finding("broken", path, why, path, line))

    def read(self, path: str, *, required: bool = True, raw: bool = False) -> str:
        """The text, or nothing when it cannot be read. A required file is then reported as broken.

        `raw` skips the masking, which is slow, for a file of which only names and versions are ever shown.
        """
        if self._stop and self._stop.is_set():
            raise Cancelled
        try:
            return self.workspace.read_raw(path) if raw else self.workspace.read_text(path)
        except (ToolError, OSError) as error:
            if required:
                self.report_unread(path, str(error))
            return ""


def join(folder: str, *paths: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, *paths))
    return "" if joined == "." else joined


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ending_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def within(folder: str, path: str) -> str:
    """The path as seen from a folder that holds it."""
    return path[len(folder) + 1 :] if folder else path


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it up to the root."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""
