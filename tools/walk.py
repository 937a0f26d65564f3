"""Which files are the project's: those on git's list, or outside a repository those that no rule ignores."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import ToolError
from ..core.folders import data_folder
from ..core.secret_files import is_secret
from .git.listing import Listing
from .git.repository import GitError, NoRepositoryError
from .ignore_rules import FOLDER_MARKERS, SKIPPED_FOLDERS, IgnoreFile, is_ignored
from .unsearched import Unsearched

_Rules = Listing | list[IgnoreFile]
_Entries = dict[str, os.DirEntry[str]]


class Walk:
    """A folder is written as a prefix of paths: empty for the root, and else with a slash at its end."""

    def __init__(self, root: Path, read: Callable[[str], str], gaps: Unsearched) -> None:
        self._root = root
        self._read = read
        self._gaps = gaps

    def files(self, start: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        waiting = [(start, self._rules_at(start))]
        own_folder = os.path.realpath(data_folder())
        while waiting:
            folder, rules = waiting.pop()
            try:
                entries = self._entries(folder)
            except OSError:
                self._gaps.add(folder or "./", "could not be read")
                continue
            if folder != start:
                if not FOLDER_MARKERS.isdisjoint(entries):
                    continue
                rules = self._rules_inside(folder, entries, rules)
            if ".gitignore" in entries:
                rules = self._with_ignore_file(folder, rules)
            inner: list[tuple[str, _Rules]] = []
            for name, entry in entries.items():
                path = folder + name
                is_folder = entry.is_dir(follow_symlinks=False)
                if name in SKIPPED_FOLDERS or _ignores(rules, path, name, is_folder):
                    continue
                if not is_unicode(name):
                    self._gaps.add(folder + ascii(name), "named in another encoding")
                elif is_folder:
                    if entry.path != own_folder:
                        inner.append((path + "/", rules))
                elif is_secret(path):
                    continue
                elif entry.is_file(follow_symlinks=False):
                    yield path, entry
                elif entry.is_symlink():
                    self._note_link(path, entry)
            waiting += reversed(inner)

    def children(self, folder: str) -> list[tuple[os.DirEntry[str], bool]]:
        rules = self._with_ignore_file(folder, self._rules_at(folder))

        def passed_over(name: str, entry: os.DirEntry[str]) -> bool:
            if not entry.is_dir(follow_symlinks=False):
                return _ignores(rules, folder + name, name, False)
            if name in SKIPPED_FOLDERS or _is_environment(entry.path):
                return True
            # Git lists no empty folder, though it does not ignore one.
            return _ignores(rules, folder + name, name, True) and not _is_empty(entry.path)

        entries = self._entries(folder).items()
        return [(entry, passed_over(name, entry)) for name, entry in entries if is_unicode(name)]

    def _rules_at(self, start: str) -> _Rules:
        """An ignored folder that is named is walked, by the ignore files inside it."""
        if listing := self._listing(start):
            return [] if listing.is_ignored else listing
        folder, rules = "", self._ignore_file("", ".git/info/exclude")
        for name in start.split("/")[:-1]:
            rules += self._ignore_file(folder, folder + ".gitignore")
            folder += name + "/"
            if is_ignored(rules, folder, name + "/"):
                rules = []
        return rules

    def _rules_inside(self, folder: str, entries: _Entries, outer: _Rules) -> _Rules:
        """A submodule, or any repository inside the project, has a list of its own."""
        if ".git" in entries and (listing := self._listing(folder)):
            return listing
        if isinstance(outer, Listing) and not outer.leads_into(folder[:-1]):
            if not entries:
                self._gaps.add(folder, "a submodule that is not checked out")
            return []
        return outer

    def _listing(self, folder: str) -> Listing | None:
        try:
            listing = Listing(self._root / folder, folder)
        except NoRepositoryError:
            return None
        except GitError as error:
            self._gaps.add(folder or "./", f"only tracked files that a .gitignore names, since {error}")
            return None
        for path in listing.sparse:
            self._gaps.add(path, "left out of this sparse checkout")
        return listing

    def _with_ignore_file(self, folder: str, rules: _Rules) -> _Rules:
        return (
            rules if isinstance(rules, Listing) else rules + self._ignore_file(folder, folder + ".gitignore")
        )

    def _ignore_file(self, folder: str, path: str) -> list[IgnoreFile]:
        with suppress(ToolError):
            return [IgnoreFile(folder, self._read(path))]
        return []

    def _entries(self, folder: str) -> _Entries:
        with os.scandir(f"{str(self._root).rstrip('/')}/{folder}") as listing:
            return dict(sorted({entry.name: entry for entry in listing}.items()))

    def _note_link(self, path: str, link: os.DirEntry[str]) -> None:
        """What a link inside the project leads to is met under its own name."""
        target = Path(os.path.realpath(link.path))
        if os.path.lexists(target) and not (target.is_relative_to(self._root) or _is_environment(target)):
            ending = "/" if link.is_dir() else ""
            self._gaps.add(path + ending, "a link that leads out of the project, and was not followed")


def is_unicode(name: str) -> bool:
    """False for a name in another encoding, which can be neither stored nor shown."""
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)


def _ignores(rules: _Rules, path: str, name: str, is_folder: bool) -> bool:
    if isinstance(rules, Listing):
        return not (path in rules or (is_folder and rules.leads_into(path)))
    return is_ignored(rules, path + "/", name + "/") if is_folder else is_ignored(rules, path, name)


def _is_environment(folder: Path | str) -> bool:
    return any(os.path.lexists(Path(folder, marker)) for marker in FOLDER_MARKERS)


def _is_empty(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as listing:
        return next(listing, None) is None
    return False
