"""Reading the release that a lock file holds for each of a package's dependencies."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from typing import Any

from packaging.utils import canonicalize_name

from ..project.documents import Table, items, parse_yaml_documents, read_document, string, table
from ..project.files import ProjectFiles, join, upwards, within
from ..project.npm_manifest import SECTIONS
from ..project.package import Package
from .installed import npm_release
from .releases import Release, Releases

Locked = dict[str, Release]


class Locks:
    """Each lock file is parsed once, however many members share it."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self._parsed: dict[str, Table] = {}

    def of(self, package: Package) -> Releases | None:
        folder = (package.member_of or package).folder
        for name, (manager, parse, read) in _FORMATS.items():
            path = join(folder, name)
            if manager == package.manager and self._files.workspace.is_file(path):
                if path not in self._parsed:
                    self._parsed[path] = read_document(self._files, path, parse, raw=True).data
                inner = "" if folder == package.folder else within(folder, package.folder)
                locked = read(self._parsed[path], package, inner)
                return Releases(path, locked.get) if locked else None
        return None


def _npm(data: Table, package: Package, inner: str) -> Locked:
    locked = {name: npm_release(entry) for name, entry in table(data, "dependencies").items()}
    for name in (one.name for one in package.declarations):
        entries = (table(data, "packages", join(above, "node_modules", name)) for above in upwards(inner))
        if entry := next(filter(None, entries), None):
            locked[name] = npm_release(entry)
    return locked


def _parse_pnpm(text: str) -> Any:
    """Since pnpm 11 a document that locks pnpm itself may come before the project's."""
    return next((one for one in reversed(parse_yaml_documents(text)) if one), None)


def _pnpm(data: Table, _package: Package, inner: str) -> Locked:
    importer = table(data, "importers", inner or ".") if "importers" in data else data
    locked: Locked = {}
    for section in SECTIONS:
        for name, entry in table(importer, section).items():
            resolved = string(entry) or string(entry, "version")
            version = re.split(r"[(_]", resolved)[0]
            keys = (f"{name}@{version}", f"/{name}@{resolved}", f"/{name}/{resolved}")
            details = next(filter(None, (table(data, "packages", key) for key in keys)), dict[str, Any]())
            locked[name] = npm_release({**details, "version": version})
    return locked


def _parse_yarn(text: str) -> Table:
    """Yarn 1 has a format of its own and later ones write YAML. These lines are alike in both."""
    versions: Table = {}
    for wanted, version in re.findall(r'^([^\s#].*):\n +version:? "?([^\s"]+)', text, re.MULTILINE):
        versions |= {one.strip('" ').replace("@npm:", "@"): version for one in wanted.split(",")}
    return versions


def _yarn(data: Table, package: Package, _inner: str) -> Locked:
    locked: Locked = {}
    for one in package.declarations:
        if version := string(data, f"{one.name}@{one.versions}".replace("@npm:", "@")):
            locked[one.name] = Release(version)
    return locked


def _python(data: Table, _package: Package, _inner: str) -> Locked:
    entries = [(canonicalize_name(string(entry, "name")), entry) for entry in items(data, "package")]
    times = Counter(name for name, _ in entries)
    locked: Locked = {}
    for name, entry in entries:
        needed = list(table(entry, "dependencies")) or [
            string(one, "name") or re.split(r"[^\w.-]", string(one))[0]
            for one in items(entry, "dependencies")
        ]
        # A package may be locked at several versions, for different interpreters.
        version = string(entry, "version") if times[name] == 1 else ""
        locked[name] = Release(version, {canonicalize_name(one): "" for one in needed})
    return locked


def _pipenv(data: Table, _package: Package, _inner: str) -> Locked:
    entries = table(data, "develop") | table(data, "default")
    return {
        canonicalize_name(name): Release(string(one, "version").lstrip("=")) for name, one in entries.items()
    }


_FORMATS: dict[str, tuple[str, Callable[[str], Any], Callable[[Table, Package, str], Locked]]] = {
    "npm-shrinkwrap.json": ("npm", json.loads, _npm),
    "package-lock.json": ("npm", json.loads, _npm),
    "pnpm-lock.yaml": ("pnpm", _parse_pnpm, _pnpm),
    "yarn.lock": ("yarn", _parse_yarn, _yarn),
    "uv.lock": ("uv", tomllib.loads, _python),
    "poetry.lock": ("poetry", tomllib.loads, _python),
    "pdm.lock": ("pdm", tomllib.loads, _python),
    "Pipfile.lock": ("pipenv", json.loads, _pipenv),
}
