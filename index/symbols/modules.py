"""Which of the project's files an import means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..store import Index
from .languages import Language, language_of

_ALIAS_MARKS = ("@", "~", "#", "$")
Stems = dict[str, list[str]]


class Module(NamedTuple):
    stem: str
    """A file's path without its ending, or a folder's."""
    files: tuple[str, ...]


class Modules:
    """Of one family of languages."""

    def __init__(self, index: Index, language: Language) -> None:
        self._index = index
        self._language = language
        self._found: dict[tuple[str, str], Module | None] = {}

    def find(self, importer: str, written: str) -> Module | None:
        key = posixpath.dirname(importer), written
        if key not in self._found:
            stems = self._by_names(*key) if self._language.modules == "names" else self._by_path(*key)
            self._found[key] = next(filter(None, map(self.at, stems)), None)
        return self._found[key]

    def at(self, stem: str) -> Module | None:
        return Module(stem, tuple(self._files[stem])) if stem in self._files else None

    def is_own_package(self, name: str) -> bool:
        return any(name == package.replace("-", "_") for package in self._packages)

    def may_be_own(self, importer: str, written: str) -> bool:
        """For a module that was not found: whether some setting could still make it the project's."""
        if self._language.modules == "names":
            beside = posixpath.join(posixpath.dirname(importer), written.partition(".")[0])
            return written.startswith(".") or (beside in self._files and beside != stem_of(importer))
        if self._language.modules == "folders" or written.startswith("node:"):
            return False
        package = "/".join(written.split("/")[: 2 if written.startswith("@") else 1])
        is_declared = any(f'"{package}"' in self._index.text(manifest) for manifest in self._manifests)
        return package in self._packages or not is_declared

    @cached_property
    def _manifests(self) -> list[str]:
        return [path for path in self._index.paths() if path.rpartition("/")[2] == self._language.manifest]

    @cached_property
    def _packages(self) -> dict[str, str]:
        """Each package's folder, by its name."""
        names = (
            (re.search(self._language.package_name, self._index.text(one)), one) for one in self._manifests
        )
        return {name[1]: posixpath.dirname(manifest) for name, manifest in names if name}

    @cached_property
    def _files(self) -> Stems:
        return self._layout[0]

    @cached_property
    def _layout(self) -> tuple[Stems, Stems]:
        return _lay_out(self._language.family, tuple(self._index.paths()))

    def _ending_in(self, tail: str, folder: str) -> list[str]:
        """The closest to the folder first."""
        stems = [
            one for one in self._layout[1].get(tail.rpartition("/")[2], []) if f"/{one}".endswith(f"/{tail}")
        ]
        return sorted(stems, key=lambda one: (not self._files[one], -shared_depth(one, folder), len(one)))

    def _by_names(self, folder: str, written: str) -> Iterator[str]:
        tail = written.lstrip(".").replace(".", "/")
        if dots := len(written) - len(written.lstrip(".")):
            yield _joined(folder, *[".."] * (dots - 1), tail)
            return
        for stem in self._ending_in(tail, folder):
            # Inside a package, `import json` is never the json.py beside the importer.
            root = stem[: -len(tail)].rstrip("/")
            is_top = not root or root.endswith("src") or not self._is_package(root)
            if is_top and (self._files[stem] or f"{folder}/".startswith(root) or root.endswith("src")):
                yield stem
        # The workspace may itself be a package.
        if tail.partition("/")[0] == self._index.workspace.root.name:
            yield tail.partition("/")[2]

    def _is_package(self, folder: str) -> bool:
        return any(f"{folder}/{name}" in self._files for name in self._language.folder_files)

    def _by_path(self, folder: str, written: str) -> Iterator[str]:
        # TypeScript imports `./a.js` to mean a.ts.
        tails = list(dict.fromkeys([written, stem_of(written)]))
        if written.startswith("."):
            paths = [_joined(folder, tail) for tail in tails]
            yield from paths
            # A package's main file often stands in a folder of sources.
            if paths[0] in self._packages.values():
                yield from (_joined(paths[0], inner) for inner in ("src", "lib"))
            return
        for tail in tails:
            for name in sorted(self._packages, key=len, reverse=True):
                if f"{tail}/".startswith(f"{name}/"):
                    home, rest = self._packages[name], tail[len(name) + 1 :]
                    yield from (_joined(home, inner, rest) for inner in ("", "src", "lib"))
            if self._language.modules == "folders" and self._packages:
                continue
            if self._language.manifest and not self.may_be_own(folder, written):
                continue
            # An alias or a search path stands for some folder of the project.
            if "/" in tail or self._language.sees == "project":
                yield from self._ending_in(tail.lstrip("".join(_ALIAS_MARKS) + "/"), folder)
            if "/" in tail and (tail.startswith(_ALIAS_MARKS) or self._language.modules == "folders"):
                yield from self._ending_in(tail.partition("/")[2], folder)


@lru_cache(maxsize=4)
def _lay_out(family: str, paths: tuple[str, ...]) -> tuple[Stems, Stems]:
    """The files of each stem, and the stems by their last part. A folder is a stem too, if with no files."""
    files: Stems = {}
    for path in paths:
        if (language := language_of(path)) is None or language.family != family:
            continue
        stem, folder = stem_of(path), path.rpartition("/")[0]
        if language.modules == "folders" or stem.rpartition("/")[2] in language.folder_files:
            files.setdefault(folder, []).append(path)
        if language.modules != "folders":
            files.setdefault(stem, []).append(path)
        while language.modules == "names" and folder:
            files.setdefault(folder, [])
            folder = folder.rpartition("/")[0]
    by_last_part: Stems = defaultdict(list)
    for stem in files:
        by_last_part[stem.rpartition("/")[2]].append(stem)
    return files, by_last_part


def stem_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix(".d") if language_of(path) else path


def shared_depth(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one.split("/"), other.split("/")]))


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path
