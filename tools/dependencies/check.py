"""Comparing what each package declares with what it imports and what is installed."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.evidence import Finding, finding
from ..project.files import folder_of, within
from ..project.layout import Project
from ..project.package import Package
from ..project.python_modules import PythonModules
from ..project.script_modules import ScriptModules
from ..project.source import Source
from ..project.sources import Checked, may_use_packages, read_sources
from ..project.wording import code, listed
from . import fixes
from .configuration import read_configuration
from .conflicts import conflicts, not_installed, stale_lock
from .imported import Use, match_npm_imports, match_python_imports
from .indirect_use import IndirectUse
from .installed import read_installed
from .locks import Locks
from .missing import missing
from .state import PackageState


class EcosystemCheck:
    """All the packages of one ecosystem, since a monorepo's root declares for its members too."""

    def __init__(self, project: Project, ecosystem: Checked) -> None:
        self._project = project
        self._ecosystem: Checked = ecosystem
        self._packages = [package for package in project.packages if package.ecosystem == ecosystem]
        self.sources = read_sources(project, ecosystem) if self._packages else []
        self._sources: dict[Package, list[Source]] = defaultdict(list)
        for source in self.sources:
            if over := project.packages_over(ecosystem, folder_of(source.path)):
                self._sources[over[0]].append(source)
        self.states = list(self._read_states(ecosystem)) if self._packages else []

    def findings(self) -> Iterator[Finding]:
        used = {state.package: self._used(state) for state in self.states}
        for at, state in enumerate(self.states):
            package = state.package
            root = package.member_of
            earlier = [one for one in self._packages[:at] if root and root in (one, one.member_of)]
            yield from missing(self._project, state)
            yield from conflicts(state, earlier)
            yield from not_installed(state)
            yield from stale_lock(state)
            # What an inner package uses without declaring it comes from here.
            inner = [one for one in self._packages if package in self._holders(one)[1:]]
            borrowed = {
                name for one in inner for name in used[one] if not one.declares(name) or _is_peer(one, name)
            }
            yield from self._unless_unread(package, list(_unused(state, used[package] | borrowed)))

    def _unless_unread(self, package: Package, unused: list[Finding]) -> list[Finding]:
        """Nothing is unused while a part of the package was not read."""
        inside = f"{package.folder}/" if package.folder else ""
        unread = [
            code(path)
            for path in self._project.files.unread
            if (path.startswith(inside) or path == "./") and may_use_packages(self._ecosystem, path)
        ]
        if not (unused and unread):
            return unused
        names = listed([code(one["name"]) for one in unused], 8)
        detail = f"no use was found for {names}, but there may be one in {listed(unread, 3)}"
        return [finding("not_checked", "", detail, package.manifest or None)]

    def _holders(self, package: Package) -> list[Package]:
        return self._project.packages_over(package.ecosystem, package.folder)

    def _read_states(self, ecosystem: Checked) -> Iterator[PackageState]:
        project = self._project
        locks = Locks(project.files)
        modules = ScriptModules(project) if ecosystem == "npm" else PythonModules(project)
        for package in self._packages:
            uses = [
                Use(source.path, source.role, one, frozenset(map(package.key, source.installs)))
                for source in self._sources[package]
                for one in source.imports
            ]
            installed = read_installed(project.files, package)
            if isinstance(modules, ScriptModules):
                imported = match_npm_imports(uses, self._holders(package), modules)
            else:
                imported = match_python_imports(uses, self._holders(package), modules, installed)
            yield PackageState(package, installed, locks.of(package), imported)

    def _used(self, state: PackageState) -> set[str]:
        package, project = state.package, self._project
        inside = f"{package.folder}/" if package.folder else ""
        paths = [
            path
            for path in project.files.paths
            if path.startswith(inside) and project.role(path) not in ("sample", "generated")
        ]
        indirect = IndirectUse(
            package,
            [within(package.folder, path) for path in paths],
            [source for source in self.sources if source.path.startswith(inside)],
            read_configuration(project.files, package, paths),
            state.release,
        )
        # A peer is a promise to the package's users, whether or not the package imports it.
        peers = {one.name for one in package.declarations if one.scope == "peer"}
        return indirect.grow({*state.imported.declared, *state.imported.undeclared, *peers})


def _is_peer(package: Package, name: str) -> bool:
    return any(one.name == name and one.scope == "peer" for one in package.declarations)


def _unused(state: PackageState, used: set[str]) -> Iterator[Finding]:
    package = state.package
    reported: set[str] = set()
    for name, one in state.declarations():
        # npm's optional dependencies are mostly builds for one platform, loaded by a computed name.
        exempt = one.scope == "indirect" or not one.is_library or one.group == "optionalDependencies"
        # A bare upper bound holds back what another package brings in.
        exempt |= package.ecosystem == "python" and all(
            part.startswith(("<", "!=")) for part in one.versions.split(",")
        )
        if not (exempt or name in used or name in reported):
            reported.add(name)
            detail = (
                f"declared, but no import, script or configuration uses it. Fix: {fixes.remove(package, one)}"
            )
            yield finding("unused", one.name, detail, one.path, one.line)
