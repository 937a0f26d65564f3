"""Comparing what each package declares with what it imports and what is installed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.evidence import Finding, finding
from ..project.files import folder_of, join, within
from ..project.layout import Project
from ..project.package import Package
from ..project.python_modules import PythonModules
from ..project.script_modules import ScriptModules
from ..project.source import Source
from ..project.sources import Checked, read_sources
from ..project.wording import code, count, listed
from . import fixes
from .configuration import read_configuration
from .conflicts import conflicts, not_installed, stale_lock
from .imported import Use, match_npm_imports, match_python_imports
from .indirect_use import IndirectUse
from .installed import read_installed
from .locks import Locks
from .state import PackageState


class EcosystemCheck:
    """All the packages of one ecosystem, since a monorepo's root declares for its members too."""

    def __init__(self, project: Project, ecosystem: Checked) -> None:
        self._project = project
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
            if package.complete:
                yield from self._missing(state)
            yield from conflicts(state, earlier)
            yield from not_installed(state)
            yield from stale_lock(state)
            # What an inner package uses without declaring it comes from here.
            inner = [one for one in self._packages if package in self._holders(one)[1:]]
            borrowed = {
                name for one in inner for name in used[one] if not one.declares(name) or _is_peer(one, name)
            }
            yield from _unused(state, used[package] | borrowed)

    def _holders(self, package: Package) -> list[Package]:
        return self._project.packages_over(package.ecosystem, package.folder)

    def _read_states(self, ecosystem: Checked) -> Iterator[PackageState]:
        project = self._project
        locks = Locks(project.files)
        modules = ScriptModules(project) if ecosystem == "npm" else PythonModules(project)
        for package in self._packages:
            uses = [
                Use(source.path, role, one)
                for source in self._sources[package]
                if (role := project.role(source.path))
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

    def _missing(self, state: PackageState) -> Iterator[Finding]:
        package = state.package
        siblings = {package.key(one.name) for one in self._packages if one.member_of}
        tolerated: list[str] = []
        for name, uses in sorted(state.imported.undeclared.items()):
            needed = [use for use in uses if _must_be_declared(use, package)]
            if not needed:
                tolerated += (
                    [code(name)] if any(use.role not in ("sample", "generated") for use in uses) else []
                )
                continue
            first = min(needed, key=lambda use: (use.role != "product", use.imported.need != "required"))
            dev = first.role != "product" or name.startswith("@types/")
            fix = fixes.add(package, name, dev=dev, sibling=name in siblings)
            files = count(len({use.path for use in uses}), "file")
            detail = f"imported in {files}, but not declared. Fix: {fix}"
            yield finding("missing", name, detail, first.path, first.imported.line)
        if tolerated:
            detail = f"not declared, and imported only with a fallback or by examples: {listed(tolerated, 8)}"
            yield finding("optional", "", detail, package.manifest or None)


def _must_be_declared(use: Use, package: Package) -> bool:
    # Python's type checkers bring stubs of their own. TypeScript fails to compile without the package.
    needs = ("required", "types") if package.ecosystem == "npm" else ("required",)
    return use.imported.need in needs and use.role in ("product", "test", "tooling")


def _is_peer(package: Package, name: str) -> bool:
    return any(one.name == name and one.scope == "peer" for one in package.declarations)


def _unused(state: PackageState, used: set[str]) -> Iterator[Finding]:
    package = state.package
    reported: set[str] = set()
    for name, one in state.declarations():
        # npm's optional dependencies are mostly builds for one platform, loaded by a computed name.
        exempt = one.scope == "indirect" or one.group == "optionalDependencies"
        if not (exempt or name in used or name in reported):
            reported.add(name)
            detail = (
                f"declared, but no import, script or configuration uses it. Fix: {fixes.remove(package, one)}"
            )
            yield finding("unused", one.name, detail, one.path, one.line)


def summary(project: Project, states: Sequence[PackageState], sources: int, faults: int) -> Iterator[Finding]:
    """What was checked, and what could not be."""
    declared = sum(len({name for name, _ in state.declarations()}) for state in states)
    manifests = dict.fromkeys(one.path for state in states for one in state.package.declarations)
    where = f" in {listed(map(code, manifests), 3)}" if manifests else ""
    checked = f"{count(declared, 'package')} declared{where}, against {count(sources, 'source file')}"
    for path in dict.fromkeys(one.path for state in states for one in (state.locked, state.installed) if one):
        checked += f", {code(path)}"
    yield finding("checked", "", f"{checked}. {count(faults, 'problem') if faults else 'No problems'} found.")
    bare = [state.package for state in states if state.installed is None and state.package.declarations]
    for root in dict.fromkeys(package.member_of or package for package in bare):
        if project.files.workspace.is_file(join(root.folder, ".pnp.cjs")):
            detail = "Yarn's Plug'n'Play is in use, so installed versions were not checked"
        else:
            lacking = "node_modules" if root.ecosystem == "npm" else "virtual environment"
            detail = (
                f"there is no {lacking} in the project, so installed versions were not checked. "
                f"To install: {fixes.install(root)}"
            )
        yield finding("environment", "", detail, root.manifest)
