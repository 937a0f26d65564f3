"""Causes where an import fails: a wrong path, a package that is not there, a name that is not exported."""

import posixpath
import re
import sys

from ..dependencies.fixes import install
from ..dependencies.import_names import known_modules, npm_package, python_package
from ..project.layout import Project
from ..search.languages import language_of
from .scene import Cause, Scene, closest
from .source import Source

_ENDING = re.compile(r"(?:/index|/__init__)?(?:\.d)?\.\w+$")


def missing_module(scene: Scene, module: str) -> Cause:
    if scene.source.is_python:
        return _missing_python_module(scene, module)
    # Node reports an ES module by its full path. The line has it as it was written.
    written = re.search(r"""['"](\.[^'"]*)['"]""", scene.place.code)
    if written:
        return _missing_file(scene, written[1])
    if package := npm_package(module):
        return _missing_package(scene, package)
    return Cause(module, "a missing module: there is no such file, or it is an alias that is not set up")


def missing_export(scene: Scene, name: str, module: str) -> Cause:
    target = _module_source(scene, module)
    offered = (
        {one.name: one for one in target.bindings if not one.scope and not one.is_member} if target else {}
    )
    if name in offered and not scene.source.is_python:
        return Cause(name, f"{scene.where(offered[name])} has it, but does not export it so", [offered[name]])
    if close := closest(name, offered):
        return Cause(name, f"`{module}` does not export it; the closest name is `{close}`", [offered[close]])
    elsewhere = scene.definitions(name)[:1]
    place = f"; {scene.where(elsewhere[0])} defines it" if elsewhere else ""
    return Cause(name, f"`{module}` does not export it{place}", elsewhere)


def circular_import(scene: Scene, module: str) -> Cause:
    return Cause(module, f"a circular import: it had not finished loading when {scene.source.path} used it")


def _missing_python_module(scene: Scene, module: str) -> Cause:
    package, _, name = module.rpartition(".")
    own = [path for path in _modules(scene) if f"/{path}".endswith("/" + module.replace(".", "/"))]
    if own:
        return Cause(module, f"it is in the project ({own[0]}), but that folder is not on Python's path")
    if package:
        inside = f"/{package.replace('.', '/')}"
        beside = [posixpath.split(path) for path in _modules(scene)]
        close = closest(name, [stem for folder, stem in beside if f"/{folder}".endswith(inside)])
        return Cause(
            module, f"`{package}` has no such module" + (f"; the closest is `{close}`" if close else "")
        )
    return _missing_package(scene, module)


def _missing_package(scene: Scene, name: str) -> Cause:
    project = Project(scene.project.workspace, scene.project.context.stop)
    ecosystem = "python" if scene.source.is_python else "npm"
    packages = project.packages_over(ecosystem, posixpath.dirname(scene.source.path))
    published = python_package(name) if scene.source.is_python else name
    for package in packages:
        for declared in package.declarations:
            key = package.key(declared.name)
            if key == package.key(published) or (
                scene.source.is_python and name.lower() in known_modules(key)
            ):
                detail = f"{declared.path} declares `{declared.name}`, but it is not installed"
                return Cause(name, f"a missing module: {detail}; run `{install(package, declared)}`")
    known = [declared.name for package in packages for declared in package.declarations]
    if scene.source.is_python:
        known += [*sys.stdlib_module_names, *map(posixpath.basename, _modules(scene))]
    close = closest(name, [one for one in known if not one.startswith("_")], cutoff=0.8)
    detail = f"a missing module: the package `{published}` is neither installed nor declared"
    return Cause(name, f"{detail}; the closest name is `{close}`" if close else detail)


def _missing_file(scene: Scene, written: str) -> Cause:
    folder = posixpath.dirname(scene.source.path)
    wanted = posixpath.normpath(posixpath.join(folder, written))
    modules = _modules(scene)
    if wanted in modules:
        return Cause(
            written, f"it lacks the file's ending, which an ES module needs: the file is {modules[wanted]}"
        )
    wanted = re.sub(r"\.[cm]?[jt]sx?$", "", wanted)
    name = posixpath.basename(wanted)
    beside = {
        posixpath.basename(path): path
        for path in modules
        if posixpath.dirname(path) == posixpath.dirname(wanted)
    }
    moved = [path for path in modules if posixpath.basename(path) == name and path != wanted]
    close = beside.get(closest(name, beside) or "") or next(iter(moved), None)
    if close is None:
        return Cause(written, "a missing module: there is no such file")
    meant = posixpath.relpath(f"/{close}", f"/{folder}")
    meant = meant if meant.startswith(".") else f"./{meant}"
    return Cause(
        written, f"a missing module: there is no such file; the closest is `{meant}` ({modules[close]})"
    )


def _modules(scene: Scene) -> dict[str, str]:
    """The files of the same language, by their paths as an import gives them."""
    return {
        _ENDING.sub("", path): path
        for path in scene.project.paths
        if language_of(path) and (language_of(path) == "python") == scene.source.is_python
    }


def _module_source(scene: Scene, module: str) -> Source | None:
    modules = _modules(scene)
    if scene.source.is_python:
        found = [path for key, path in modules.items() if f"/{key}".endswith("/" + module.replace(".", "/"))]
        return scene.project.open(found[0]) if found else None
    wanted = posixpath.normpath(posixpath.join(posixpath.dirname(scene.source.path), module))
    path = modules.get(wanted) or modules.get(_ENDING.sub("", wanted))
    return scene.project.open(path) if path else None
