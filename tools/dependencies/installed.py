"""Reading what is installed in the project's own environment. None of its programs is run."""

import json
import re
from functools import cache

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ...core.errors import ToolError
from ..project.documents import dig, string, table
from ..project.files import ProjectFiles, join, name_of, upwards
from ..project.package import Package
from ..project.virtual_environment import find_environment
from .import_names import NAMESPACES, prefixes
from .releases import Release, Releases

_SITE_FOLDERS = ("lib/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")


def read_installed(files: ProjectFiles, package: Package) -> Releases | None:
    return (
        _node_modules(files, package) if package.ecosystem == "npm" else _site_packages(files, package.folder)
    )


def marker_holds(marker: str, environment: dict[str, str]) -> bool:
    try:
        return not marker or Marker(marker).evaluate({"extra": "", **environment})
    except (ValueError, UndefinedComparison, UndefinedEnvironmentName):
        return False


def npm_release(manifest: object) -> Release:
    """From an installed package.json, or its entry in a lock file."""
    peers = {name: string(versions) for name, versions in table(manifest, "peerDependencies").items()}
    commands = {name_of(string(manifest, "name"))} if string(manifest, "bin") else set(table(manifest, "bin"))
    optional = {name for name in peers if dig(manifest, "peerDependenciesMeta", name, "optional")}
    needs = {name: versions for name, versions in peers.items() if name not in optional}
    return Release(string(manifest, "version"), needs, optional, commands=commands)


def _node_modules(files: ProjectFiles, package: Package) -> Releases | None:
    root = files.workspace.root
    homes = [join(above, "node_modules") for above in upwards(package.folder)]
    # Build tools make a node_modules that holds only their hidden caches.
    homes = [home for home in homes if _names_in(files, home, "[!.]*")]

    @cache
    def find(name: str) -> Release | None:
        for home in homes if ".." not in name and not name.startswith("/") else []:
            if text := files.read(join(home, name, "package.json"), required=False):
                try:
                    return npm_release(json.loads(text))
                except (ValueError, RecursionError):
                    return Release()
            if (root / home / name[:200]).is_symlink():  # Linked from outside the workspace, so not read.
                return Release()
        is_hoisted = package.outer_root and (package.outer_root / "node_modules" / name[:200]).is_dir()
        return Release() if is_hoisted else None

    return Releases(homes[0], find) if homes else None


def _site_packages(files: ProjectFiles, folder: str) -> Releases | None:
    environment = find_environment(files.workspace, folder)
    if environment is None:
        return None
    records: dict[str, str] = {
        canonicalize_name(name_of(path).partition("-")[0].removesuffix(".egg")): path
        for site in _SITE_FOLDERS
        for path in _names_in(files, environment, f"{site}/*-info")
    }
    settings = files.read(join(environment, "pyvenv.cfg"), required=False)
    version = re.search(r"^version(?:_info)? *= *(\d+\.\d+)(\.\d+)?", settings, re.MULTILINE) or re.search(
        r"/python(\d+\.\d+)()/", " ".join(records.values())
    )
    markers = (
        {"python_version": version[1], "python_full_version": version[1] + (version[2] or ".0")}
        if version
        else {}
    )

    @cache
    def find(name: str) -> Release | None:
        return _python_release(files, records[name], markers) if name in records else None

    def provider(module: str) -> str | None:
        wanted = prefixes(module)
        held = {module: name for name in records if (one := find(name)) for module in one.modules & wanted}
        return held[max(held, key=len)] if held else None

    return Releases(environment, find, markers, provider)


def _names_in(files: ProjectFiles, folder: str, pattern: str) -> list[str]:
    try:
        real = files.workspace.resolve(folder)
    except ToolError:
        return []
    return sorted(join(folder, path.relative_to(real).as_posix()) for path in real.glob(pattern))


def _python_release(files: ProjectFiles, record: str, markers: dict[str, str]) -> Release:
    def read(name: str) -> str:
        return files.read(join(record, name), required=False, raw=True)

    headers = read("METADATA") or read("PKG-INFO")
    version = re.search(r"^Version: *(\S+)", headers, re.MULTILINE)
    release = Release(version[1] if version else "")
    for line in re.findall(r"^Requires-Dist: *(.*)", headers, re.MULTILINE):
        try:
            needed = Requirement(line)
        except InvalidRequirement:
            continue
        if marker_holds(str(needed.marker or ""), markers):
            release.needs[canonicalize_name(needed.name)] = str(needed.specifier)
    paths = re.findall(r"^(\w[\w/]*)(?:\.[\w-]+)?\.(?:py|so|pyd),", read("RECORD"), re.MULTILINE)
    held = {path.replace("/", ".").lower().removesuffix(".__init__") for path in paths}
    # A folder with no __init__.py is a namespace, which other packages share.
    release.modules = {
        min((prefixes(module) & held) - NAMESPACES, key=len, default=module) for module in held
    }
    release.modules -= NAMESPACES
    release.modules = release.modules or set(read("top_level.txt").lower().split()) - NAMESPACES
    scripts = re.search(r"\[console_scripts\]([^\[]*)", read("entry_points.txt"))
    release.commands = set(re.findall(r"^\s*([\w.-]+) *=", scripts[1] if scripts else "", re.MULTILINE))
    return release
