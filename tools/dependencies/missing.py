"""Packages that are imported and not declared."""

import re
from collections.abc import Iterator

from ...core.evidence import Finding, finding
from ..project.files import folder_of, join, name_of
from ..project.layout import Project
from ..project.package import Package
from ..project.wording import code, count, listed
from . import fixes
from .import_names import prefixes
from .imported import Use
from .state import PackageState


def missing(project: Project, state: PackageState) -> list[Finding]:
    """None when a manifest could not be read in full, since it may declare them."""
    if not state.package.complete:
        return []
    return [*_undeclared(project, state), *_declared_for_development(project, state)]


def _undeclared(project: Project, state: PackageState) -> Iterator[Finding]:
    package = state.package
    siblings = {package.key(one.name) for one in project.packages if one.member_of}
    tolerated: list[str] = []
    for name, uses in sorted(state.imported.undeclared.items()):
        if name in package.inherited or (
            name in package.supplied and all(use.role != "product" for use in uses)
        ):
            continue
        needed = [use for use in uses if _must_be_declared(use, package)]
        if not needed:
            if any(use.role in ("product", "example") and use.imported.need != "types" for use in uses):
                tolerated.append(code(name))
            continue
        first = min(needed, key=lambda use: (use.role != "product", use.imported.need != "required"))
        dev = first.role != "product" or name.startswith("@types/")
        spelled = _spelled(package, name, first)
        fix = fixes.add(package, spelled, dev=dev, sibling=name in siblings)
        files = count(len({use.path for use in uses}), "file")
        detail = f"imported in {files}, but not declared. Fix: {fix}"
        yield finding("missing", spelled, detail, first.path, first.imported.line)
    if tolerated:
        detail = f"not declared, and imported only on some paths or by examples: {listed(tolerated, 8)}"
        yield finding("optional", "", detail, package.manifest or None)


def _spelled(package: Package, name: str, use: Use) -> str:
    """With dots, where the project writes the other packages of that namespace so."""
    namespace = use.imported.module.lower().partition(".")[0] + "."
    if package.ecosystem == "python" and any(
        one.name.lower().startswith(namespace) for one in package.declarations
    ):
        return next((one for one in prefixes(use.imported.module) if package.key(one) == name), name)
    return name


def _declared_for_development(project: Project, state: PackageState) -> Iterator[Finding]:
    """Python only: a bundler makes this right in npm."""
    package = state.package
    shipped = {
        holder.key(one.name)
        for holder in project.packages_over(package.ecosystem, package.folder)
        for one in holder.declarations
        if one.scope in ("runtime", "optional")
    }
    for name, uses in state.imported.declared.items() if package.ecosystem == "python" else ():
        # Another package may provide the same module, as psycopg2-binary does for psycopg2.
        covered = {use for one in shipped for use in state.imported.declared.get(one, [])}
        first = next((use for use in uses if use not in covered and _is_shipped(project, use)), None)
        if first and shipped and name != package.key(package.name):
            detail = (
                "imported at run time, but declared only for development or through another package. "
                f"Fix: {fixes.add(package, name, dev=False)}"
            )
            yield finding("missing", name, detail, first.path, first.imported.line)


def _is_shipped(project: Project, use: Use) -> bool:
    in_package = join(folder_of(use.path), "__init__.py") in project.files
    for_tests = re.search("test|factor|fixture|sphinx|mypy", name_of(use.path)) or "/testing/" in use.path
    return use.role == "product" and use.imported.need == "required" and in_package and not for_tests


def _must_be_declared(use: Use, package: Package) -> bool:
    if use.imported.need == "types" and package.ecosystem == "python":
        return False  # Its type checkers bring stubs of their own, while TypeScript fails to compile.
    if use.imported.need == "lazy" and use.role == "test":
        return False  # Tests write modules and then import them.
    return use.imported.need != "optional" and use.role in ("product", "test", "tooling")
