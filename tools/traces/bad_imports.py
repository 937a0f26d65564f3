"""Causes where an import fails: a wrong path, a package that is not there, a name that is not exported."""

import posixpath
import re

from ..dependencies.import_names import npm_package
from .packages import missing_package
from .scene import Cause, Scene, closest
from .source import Source, family_of

_ENDING = re.compile(r"(?:/index|/__init__)?(?:\.d)?\.\w+$")


def missing_module(scene: Scene, module: str) -> Cause:
    if scene.source.is_python:
        return _missing_python_module(scene, module)
    # Node reports an ES module by its full path. The line has it as it was written.
    written = re.search(r"""['"](\.[^'"]*)['"]""", scene.place.code)
    if written:
        return _missing_file(scene, written[1])
    if package := npm_package(module):
        return missing_package(scene.project, "npm", package, scene.source.path)
    return _missing_behind_alias(scene, module)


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
    return missing_package(scene.project, "python", module, scene.source.path)


def _missing_file(scene: Scene, written: str) -> Cause:
    folder = posixpath.dirname(scene.source.path)
    wanted = posixpath.normpath(posixpath.join(folder, written.partition("?")[0]))
    modules = _modules(scene)
    if wanted in scene.project.paths:
        return Cause(written, f"{wanted} exists now, so the error is older, or is from a copy that lacks it")
    if wanted in modules:
        return Cause(
            written, f"it lacks the file's ending, which an ES module needs: the file is {modules[wanted]}"
        )
    stem, ending = posixpath.splitext(wanted)
    is_code = bool(re.fullmatch(r"\.[cm]?[jt]sx?", ending))
    # Bundlers also import styles and images.
    modules |= {
        path: path for path in scene.project.paths if ending and not is_code and path.endswith(ending)
    }
    close = _closest_file(stem if is_code else wanted, modules)
    if close is None:
        return Cause(written, "a missing module: there is no such file")
    meant = posixpath.relpath(f"/{modules[close] if is_code else close}", f"/{folder}")
    meant = meant if meant.startswith(".") else f"./{meant}"
    return Cause(
        written, f"a missing module: there is no such file; the closest is `{meant}` ({modules[close]})"
    )


def _closest_file(wanted: str, modules: dict[str, str]) -> str | None:
    """One beside it with a name that is alike, or one of the same name elsewhere."""
    folder, name = posixpath.split(wanted)
    beside = {posixpath.basename(path): path for path in modules if posixpath.dirname(path) == folder}
    same = [path for path in modules if posixpath.basename(path) == name]
    return beside.get(name) or beside.get(closest(name, beside) or "") or next(iter(same), None)


def _missing_behind_alias(scene: Scene, module: str) -> Cause:
    """`@/lib/cart` stands for a path from some folder of the project."""
    folder, name = posixpath.split(_ENDING.sub("", module.partition("/")[2]))
    modules = _modules(scene)
    beside = {
        posixpath.basename(key): path
        for key, path in modules.items()
        if folder and f"/{posixpath.dirname(key)}".endswith(f"/{folder}")
    }
    if name in beside:
        return Cause(module, f"{beside[name]} exists, so the alias is not set up for the tool that failed")
    if close := closest(name, beside):
        return Cause(module, f"a missing module: there is no such file; the closest is {beside[close]}")
    return Cause(module, "a missing module: there is no such file, or it is an alias that is not set up")


def _modules(scene: Scene) -> dict[str, str]:
    """The files of the same language, by their paths as an import gives them."""
    return {
        _ENDING.sub("", path): path
        for path in scene.project.paths
        if family_of(path) == family_of(scene.source.path)
    }


def _module_source(scene: Scene, module: str) -> Source | None:
    modules = _modules(scene)
    if scene.source.is_python:
        found = [path for key, path in modules.items() if f"/{key}".endswith("/" + module.replace(".", "/"))]
        return scene.project.open(found[0]) if found else None
    wanted = posixpath.normpath(posixpath.join(posixpath.dirname(scene.source.path), module))
    # Rollup names the module by its path from the root.
    names = [wanted, _ENDING.sub("", wanted), _ENDING.sub("", module)]
    path = next(filter(None, map(modules.get, names)), None)
    return scene.project.open(path) if path else None
