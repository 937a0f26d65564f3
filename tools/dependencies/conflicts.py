"""Versions that cannot hold together, and declared packages that are not installed or locked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from ...core.evidence import Finding, finding
from ..project.package import Declaration, Package
from ..project.wording import code, listed
from . import fixes
from .installed import marker_holds
from .state import PackageState
from .versions import allows, exclude_each_other

_ENVIRONMENTS = [
    {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.0", "sys_platform": platform}
    | {"platform_system": system, "os_name": "nt" if platform == "win32" else "posix"}
    for minor, (platform, system) in product(
        range(8, 16), (("linux", "Linux"), ("darwin", "Darwin"), ("win32", "Windows"))
    )
]


def conflicts(state: PackageState, siblings: Sequence[Package]) -> list[Finding]:
    """At most one for each package: the first, since the others usually follow from it."""
    found: dict[str, Finding] = {}
    for one in (*_between_declarations(state, siblings), *_with_releases(state), *_with_needs(state)):
        found.setdefault(state.package.key(one["name"]), one)
    return list(found.values())


def not_installed(state: PackageState) -> Iterator[Finding]:
    package, installed = state.package, state.installed
    if installed is None:
        return
    expected = {name: one for name, one in reversed(state.declarations()) if _is_expected(state, name, one)}
    for name, one in reversed(expected.items()):
        if installed.find(name) is None:
            detail = f"declared, but not in {code(installed.path)}. Fix: {fixes.install(package, one)}"
            yield finding("not_installed", one.name, detail, one.path, one.line)


def stale_lock(state: PackageState) -> Iterator[Finding]:
    locked = state.locked
    lacking = [
        code(one.name)
        for name, one in state.declarations()
        if locked
        and one.scope in ("runtime", "dev")
        and not (one.marker or re.match(r"\w+:|\*", one.versions) or one.path != state.package.manifest)
        and locked.find(name) is None
    ]
    if locked and lacking:
        detail = f"it lacks {listed(lacking, 5)} as declared. Fix: {fixes.lock(state.package)}"
        yield finding("stale_lock", locked.path, detail, locked.path)


def _is_expected(state: PackageState, name: str, declared: Declaration) -> bool:
    """Extras and most groups are installed by choice, so they count only when the tests import them."""
    if not (
        declared.is_library and state.installed and marker_holds(declared.marker, state.installed.markers)
    ):
        return False
    if declared.scope != "dev":
        return declared.scope == "runtime"
    uses = state.imported.declared.get(name, [])
    by_default = declared.group in ("devDependencies", "dev") and state.package.manager != "pip"
    return by_default or any(use.role == "test" and use.imported.need in ("required", "lazy") for use in uses)


def _between_declarations(state: PackageState, siblings: Sequence[Package]) -> Iterator[Finding]:
    package = state.package
    # The members of a Python workspace share one environment. npm gives each what it asks for.
    others = [one for sibling in siblings if package.ecosystem == "python" for one in sibling.declarations]
    earlier: dict[str, list[Declaration]] = defaultdict(list)
    for one in others:
        earlier[package.key(one.name)].append(one)
    for name, second in state.declarations():
        for first in earlier[name]:
            differ = first.versions != second.versions and _apply_together(first, second)
            if differ and exclude_each_other(package.ecosystem, first.versions, second.versions):
                place = code(f"{first.path}:{first.line}")
                detail = (
                    f"declared as {code(second.versions)} here and as {code(first.versions)} at {place}, "
                    f"and no version is both. Fix, to keep the latter: "
                    f"{fixes.change(package, second, first.versions)}"
                )
                yield finding("conflict", second.name, detail, second.path, second.line)
        earlier[name].append(second)


def _apply_together(first: Declaration, second: Declaration) -> bool:
    """Two extras or two requirements files may well be alternatives, such as old and new versions to test."""
    same_list = (first.path, first.group) == (second.path, second.group)
    if not (same_list or {first.scope, second.scope} & {"runtime", "peer"}):
        return False
    if not same_list and first.scope == second.scope and first.path.endswith((".txt", ".yml", ".yaml")):
        return False
    return any(marker_holds(first.marker, one) and marker_holds(second.marker, one) for one in _ENVIRONMENTS)


def _with_releases(state: PackageState) -> Iterator[Finding]:
    package = state.package
    markers = state.installed.markers if state.installed else {}
    overridden = str([package.data.get(key) for key in ("overrides", "resolutions", "pnpm")])
    for releases, word in ((state.locked, "locked"), (state.installed, "installed")):
        for name, one in state.declarations():
            release = releases.find(name) if releases else None
            chosen = one.scope == "runtime" or one.group in ("devDependencies", "dev")
            applies = marker_holds(one.marker, markers) if word == "installed" else not one.marker
            if not (releases and release and chosen and applies) or f"'{name}'" in overridden:
                continue
            if allows(package.ecosystem, one.versions, release.version) is False:
                fix = fixes.lock(package) if word == "locked" else fixes.install(package, one)
                detail = (
                    f"declared as {code(one.versions)}, but {code(release.version)} is {word} "
                    f"in {code(releases.path)}. Fix: {fix}"
                )
                yield finding("conflict", one.name, detail, one.path, one.line)


def _with_needs(state: PackageState) -> Iterator[Finding]:
    package = state.package
    declared = dict(reversed(state.declarations()))
    for name, one in declared.items():
        release = state.release(name)
        for needed, versions in release.needs.items() if release else ():
            present = state.release(needed)
            if present and allows(package.ecosystem, versions, present.version) is False:
                target = declared.get(needed)
                wanted = replace(one, name=needed, versions=versions, extras=frozenset[str]())
                if target or package.ecosystem == "npm":
                    fix = fixes.change(package, target or wanted, versions)
                else:
                    fix = fixes.install(package, wanted)
                detail = (
                    f"{code(one.name)} needs {code(versions)}, but the project has {code(present.version)}. "
                    f"Fix: {fix}"
                )
                at = target or one
                yield finding("conflict", target.name if target else needed, detail, at.path, at.line)
