"""Finding a project's packages, and which of them each file belongs to."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from ..workspace import Workspace
from .compiled_manifests import COMPILED_READERS
from .conda_manifest import ENVIRONMENT_FOLDERS, is_environment_file
from .files import ProjectFiles, folder_of, join, name_of, upwards, within
from .npm_manifest import read_npm_package
from .outer_roots import outer_roots
from .package import Ecosystem, Package
from .python_manifest import MANIFESTS, read_python_package
from .requirements import is_for_development, is_requirements_file
from .roles import Role, role_of


class Project:
    def __init__(self, workspace: Workspace, stop: threading.Event | None = None) -> None:
        self.files = ProjectFiles(workspace, stop)
        self._by_folder: dict[tuple[Ecosystem, str], Package] = {}
        self._examples: set[str] = set()
        self._roles: dict[str, Role] = {}
        for package in sorted(_read_packages(self.files), key=lambda one: len(one.folder)):
            self._by_folder.setdefault((package.ecosystem, package.folder), package)
        outer = list(outer_roots(workspace.root))
        for package in self._by_folder.values():
            _join_outer_root(workspace.root / package.folder, package, outer)
            above = self.packages_over(package.ecosystem, package.folder)[1:]
            package.member_of = next((root for root in above if _has_member(root, package.folder)), None)
            if package.member_of:
                package.manager = package.member_of.manager
        self._by_folder = {key: one for key, one in self._by_folder.items() if not _is_only_a_marker(one)}
        has_root = any(not folder for _, folder in self._by_folder)
        self.packages = [one for one in self._by_folder.values() if not (has_root and _is_example(one))]
        """Outermost first. An example or a test's input with a manifest of its own is not one of them."""
        self._folders = {package.folder for package in self.packages}
        self._examples = {folder for _, folder in self._by_folder} - self._folders

    def packages_over(self, ecosystem: Ecosystem, folder: str) -> list[Package]:
        """The packages that hold the folder, nearest first."""
        return [
            package
            for above in upwards(folder)
            if above not in self._examples and (package := self._by_folder.get((ecosystem, above)))
        ]

    def home(self, path: str) -> str:
        """The folder of the nearest package of any ecosystem."""
        return next((above for above in upwards(folder_of(path)) if above in self._folders), "")

    def role(self, path: str) -> Role:
        if path not in self._roles:
            self._roles[path] = self._find_role(path)
        return self._roles[path]

    def _find_role(self, path: str) -> Role:
        home = self.home(path)
        if any(len(above) > len(home) for above in self._examples.intersection(upwards(folder_of(path)))):
            return "sample"
        inner = within(home, path)
        top, _, rest = inner.partition("/")
        if top in ("tools", "tasks", "demo") and join(home, top, "__init__.py") in self.files:
            return role_of(rest)  # A Python package of that name, not a folder of scripts.
        return role_of(inner)


def _join_outer_root(place: Path, package: Package, outer: list[tuple[Path, Package]]) -> None:
    for folder, root in outer:
        if root.ecosystem == package.ecosystem and _has_member(root, place.relative_to(folder).as_posix()):
            package.manager, package.has_modern_yarn = root.manager, root.has_modern_yarn
            package.outer_root = folder
            package.inherited = {root.key(one.name) for one in root.declarations}
            return


def _is_only_a_marker(package: Package) -> bool:
    """An inner package.json may only set the module format, or point at a file."""
    says_more = package.member_of or package.declarations or package.scripts or package.member_patterns
    return package.ecosystem == "npm" and bool(package.folder) and package.complete and not says_more


def _is_example(package: Package) -> bool:
    among_tests = role_of(join(folder_of(package.folder), "_")) == "test"
    return not package.member_of and (among_tests or role_of(join(package.folder, "_")) == "example")


def _read_packages(files: ProjectFiles) -> Iterator[Package]:
    python_folders: dict[str, list[str]] = defaultdict(list)
    requirement_files: list[str] = []
    for path in files.paths:
        name, folder = name_of(path), folder_of(path)
        is_manifest = name == "package.json" or name in COMPILED_READERS or name in MANIFESTS
        is_list = is_requirements_file(path) or is_environment_file(files, path)
        if not (is_manifest or is_list) or role_of(path) in ("sample", "generated"):
            continue
        if name == "package.json":
            yield read_npm_package(files, path, folder)
        elif name in COMPILED_READERS:
            package = COMPILED_READERS[name](files, path, folder)
            package.complete = not files.is_broken(path)
            yield package
        elif name not in MANIFESTS:
            requirement_files.append(path)
        elif not (name == "setup.py" and folder and join(folder, "__init__.py") in files):
            python_folders.setdefault(folder, [])
    for path in sorted(requirement_files, key=len):
        python_folders[_home_of_requirements(path, python_folders)].append(path)
    for folder, paths in python_folders.items():
        package = read_python_package(files, folder, paths)
        if not folder or package.name or package.declarations or not package.complete:
            yield package


def _home_of_requirements(path: str, known: dict[str, list[str]]) -> str:
    """docs/requirements.txt belongs to the package around it, and api/requirements.txt makes a new one."""
    folder = folder_of(path)
    if name_of(folder) in ("requirements", *ENVIRONMENT_FOLDERS):
        folder = folder_of(folder)
    if folder in known:
        return folder
    serves_another = is_for_development(name_of(folder)) or role_of(join(folder, "_")) in ("test", "tooling")
    return next((above for above in upwards(folder) if above in known), folder) if serves_another else folder


def _has_member(root: Package, folder: str) -> bool:
    parts = within(root.folder, folder).split("/")
    matching = [one for one in root.member_patterns if _glob(join(one.lstrip("!")).split("/"), parts)]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _glob(pattern: list[str], parts: list[str]) -> bool:
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_glob(pattern[1:], parts[skipped:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _glob(pattern[1:], parts[1:])
