"""Whether a package that could not be imported is declared and installed."""

import posixpath
import sys

from ..dependencies.fixes import install
from ..dependencies.import_names import known_modules, python_package
from ..dependencies.installed import read_installed
from ..project.layout import Project
from ..project.package import Declaration, Ecosystem, Package
from .places import ProjectSources
from .scene import Cause, closest


def missing_package(sources: ProjectSources, ecosystem: Ecosystem, name: str, importer: str | None) -> Cause:
    """With no importing file, every package of the project is asked."""
    project = Project(sources.workspace, sources.context.stop)
    if importer is None:
        packages = [one for one in project.packages if one.ecosystem == ecosystem]
    else:
        packages = project.packages_over(ecosystem, posixpath.dirname(importer))
    published = python_package(name) if ecosystem == "python" else name
    for package in packages:
        for declared in package.declarations:
            key = package.key(declared.name)
            if key == package.key(published) or (
                ecosystem == "python" and name.lower() in known_modules(key)
            ):
                state = f"{declared.path} declares `{declared.name}`"
                if where := _installed_in(project, package, declared.name):
                    return Cause(name, f"{state}, and {_elsewhere(where)}", lines=_line_of(declared))
                state = f"a missing module: {state}, but it is not installed"
                return Cause(name, f"{state}; run {install(package, declared)}", lines=_line_of(declared))
    if packages and (where := _installed_in(project, packages[0], published)):
        return Cause(name, f"the package `{published}` is not declared, but {_elsewhere(where)}")
    known = [declared.name for package in packages for declared in package.declarations]
    if ecosystem == "python":
        own = [
            posixpath.basename(path.removesuffix("/__init__.py"))
            for path in sources.paths
            if path.endswith(".py")
        ]
        known += [*sys.stdlib_module_names, *(one.removesuffix(".py") for one in own)]
    detail = f"a missing module: the package `{published}` is neither installed nor declared"
    if close := closest(name, [one for one in known if not one.startswith("_")], cutoff=0.8):
        return Cause(name, f"{detail}; the closest name is `{close}`")
    return Cause(name, detail)


def _installed_in(project: Project, package: Package, name: str) -> str:
    installed = read_installed(project.files, package)
    return installed.path if installed and installed.find(package.key(name)) else ""


def _elsewhere(folder: str) -> str:
    return f"it is installed in {folder} now, so the error is older, or is from another folder or environment"


def _line_of(declared: Declaration) -> list[tuple[str, int]]:
    return [(declared.path, declared.line)] if declared.line else []
