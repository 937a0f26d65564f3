"""Which files differ between a commit and the disk."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.secret_files import is_secret
from .listing import NOT_INSTALLED
from .repository import Repository, fields, literal

_LINK, _SUBMODULE = "120000", "160000"
Status = Literal["changed", "new", "deleted", "renamed", "no longer tracked"]
_STATUSES: dict[str, Status] = {"A": "new", "D": "deleted", "R": "renamed"}


@dataclass(frozen=True)
class Change:
    repository: Repository
    base: str | None
    path: str
    status: Status
    old_path: str
    old_blob: str | None = None
    is_text: bool = True
    """False for a link or a repository, which has no lines to compare."""
    is_tracked: bool = True

    @property
    def place(self) -> Path:
        return self.repository.top / self.path


def changes(repository: Repository, base: str | None, place: Path) -> Iterator[Change]:
    """Those at or under `place`, in submodules too."""
    inside = repository.relative(place) if place.is_relative_to(repository.top) else "."
    options = ("-z", "--others", "--exclude-standard", *NOT_INSTALLED)
    untracked = fields(repository.run("ls-files", *options, "--", literal(inside)))
    tracked = [one for one in _tracked(repository, base, place) if one.place.is_relative_to(place)]
    yield from tracked
    known = {change.place for change in tracked}
    for path in untracked:
        if repository.top / path not in known:
            yield Change(repository, base, path, "new", path, None, not path.endswith("/"), is_tracked=False)


def _tracked(repository: Repository, base: str | None, place: Path) -> Iterator[Change]:
    """The whole repository is compared, since a rename may come from anywhere in it."""
    start = base or repository.run("hash-object", "-t", "tree", "--stdin").decode().strip()
    rows = iter(
        fields(repository.compare("diff", "--raw", "--numstat", "-M", "-z", "--no-abbrev", start, "--"))
    )
    listed: list[tuple[list[str], str, str]] = []
    # The raw list also has files that were only touched. Those that really differ are counted too.
    differing: set[str] = set()
    for row in rows:
        if row.startswith(":"):
            facts, old_path = row[1:].split(), next(rows)
            listed.append((facts, old_path, next(rows) if facts[4][0] == "R" else old_path))
        else:
            differing.add(row.split("\t", 2)[2] or (next(rows), next(rows))[1])
    submodules = dict.fromkeys(_submodules(repository), "HEAD")
    for (old_mode, mode, blob, _, letter), old_path, path in listed:
        status = _STATUSES.get(letter[0], "changed")
        if status == "deleted" and os.path.lexists(repository.top / path):
            status = "no longer tracked"
        if path in submodules and old_mode == _SUBMODULE:
            submodules[path] = blob
        if path in differing:
            is_text = {old_mode, mode}.isdisjoint({_LINK, _SUBMODULE})
            yield Change(repository, base, path, status, old_path, None if status == "new" else blob, is_text)
    # Git would look into them under their own configuration, filters included.
    for path, recorded in submodules.items():
        inner = Repository(repository.top / path)
        if inner.top.is_relative_to(place):
            yield from changes(inner, inner.commit_of(recorded) or inner.commit_of("HEAD"), place)


def _submodules(repository: Repository) -> Iterator[str]:
    if os.path.lexists(repository.top / ".gitmodules"):
        for row in fields(repository.run("ls-files", "-z", "--stage")):
            if row.startswith(_SUBMODULE):
                folder = repository.top / (path := row.partition("\t")[2])
                if not folder.is_symlink() and os.path.lexists(folder / ".git"):
                    yield path


def once_secret(repository: Repository, base: str, paths: Iterable[str]) -> set[str]:
    """Those of the paths that came from a secret file, by any number of renames."""
    names = {path: {path} for path in paths}
    waiting = set(names)
    while waiting:
        adding = (
            "--format=%H",
            "--no-renames",
            "--diff-filter=A",
            base,
            "--",
            *map(literal, sorted(waiting)),
        )
        commits = repository.compare("log", *adding)
        renaming = ("--no-walk", "--stdin", "--format=", "-M", "--diff-filter=R", "--name-status", "-z")
        rows = fields(repository.compare("log", *renaming, given=commits)) if commits else []
        asked, waiting = waiting, set[str]()
        for old, new in zip(rows[1::3], rows[2::3], strict=True):
            for known in names.values() if new in asked else ():
                if new in known and old not in known:
                    known.add(old)
                    waiting.add(old)
    return {path for path, known in names.items() if any(map(is_secret, known))}
