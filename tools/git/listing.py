"""Git's own list of a folder's files: those that it tracks, and the others that it does not ignore."""

import os
import re
import sys
import unicodedata
from pathlib import Path

from ..ignore_rules import SKIPPED_FOLDERS
from .repository import Repository, fields, literal, output_of

_UNOPENED = re.compile(r"could not open directory '(.*)/': ")
NOT_INSTALLED = [f"--exclude={name}" for name in sorted(SKIPPED_FOLDERS)]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


# On these systems git may spell a name in another case, or with other accents, than the disk does.
_key = _folded if sys.platform in ("darwin", "win32") else str


class Listing:
    """What lies under `folder`, which its paths spell as `prefix`. Raises `GitError`."""

    def __init__(self, folder: Path, prefix: str) -> None:
        repository = Repository.holding(folder)
        inside = repository.relative(folder)
        options = ["-z", "-t", "--cached", "--others", "--exclude-standard", *NOT_INSTALLED]
        done = repository.attempt("ls-files", *options, "--", literal(inside))
        rows = fields(output_of(done))
        # A folder that git cannot open is listed too, so that the walk meets it and says so.
        rows += [f"? {path}" for path in _UNOPENED.findall(os.fsdecode(done.stderr))]
        start = len("? " if inside == "." else f"? {inside}/")
        self._listed = {_key(prefix + row[start:].removesuffix("/")) for row in rows}
        self._folders = {path.rpartition("/")[0] for path in self._listed}
        for path in list(self._folders):
            while (path := path.rpartition("/")[0]) not in self._folders:
                self._folders.add(path)
        self.sparse = [
            prefix + row[start:]
            for row in rows
            if row[0] == "S" and not os.path.lexists(folder / row[start:])
        ]
        """Tracked files that a sparse checkout leaves off the disk."""
        self.is_ignored = not rows and repository.ignores(folder)
        """Whether git ignores the folder itself, and so has nothing to say about what is in it."""

    def __contains__(self, path: str) -> bool:
        """A file, or a folder with a repository of its own."""
        return _key(path) in self._listed

    def leads_into(self, folder: str) -> bool:
        return _key(folder) in self._folders
