"""Telling a project's own Python modules from other people's."""

import re
from collections import defaultdict

from .files import ending_of, folder_of, join, name_of, upwards
from .layout import Project

_ENDINGS = (".py", ".pyi", ".pyx", ".so", ".pyd")
_PATH_CHANGE = re.compile(r"\bsys\.path\b|\baddsitedir\(|\bchdir\(|# %cd ")


class PythonModules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules: dict[str, str] = {}
        """A module's path with no ending, or a folder of modules, to its file or folder."""
        # A link that was not followed may be a module too.
        linked = [f"{path}__init__.py" if path.endswith("/") else path for path in project.files.gaps.reasons]
        for path in (*project.files.paths, *linked):
            if ending_of(path) in _ENDINGS:
                self._modules.setdefault(join(folder_of(path), name_of(path).partition(".")[0]), path)
                for folder in filter(None, upwards(folder_of(path))):
                    self._modules.setdefault(folder, folder)
        self._top_level: dict[str, list[str]] = defaultdict(list)
        self._anywhere: dict[str, list[str]] = defaultdict(list)
        for module, path in self._modules.items():
            self._anywhere[name_of(module)].append(folder_of(module))
            if (module != path or self._is_package(module)) and not self._is_package(folder_of(module)):
                self._top_level[name_of(module)].append(folder_of(module))

    def resolve(self, importer: str, module: str) -> str | None:
        """The project's file or folder that the import means, if it means one."""
        parts = module.lstrip(".").split(".")
        if dots := len(module) - len(module.lstrip(".")):
            root = join(folder_of(importer), *[".."] * (dots - 1))
            return self._deepest(root, parts) or root
        for root in self._roots(importer, parts[0]):
            if (found := self._deepest(root, parts)) and found != importer:
                return found
        return self._on_own_path(importer, parts)

    def is_bare_folder(self, path: str) -> bool:
        """A folder with no `__init__.py`, to which other packages can add."""
        return self._modules.get(path) == path and not self._is_package(path)

    def _on_own_path(self, importer: str, parts: list[str]) -> str | None:
        """A notebook or a script has its own folder on the path, even in a package, and may add others."""
        folders = self._anywhere.get(parts[0], [])
        text = self._project.files.read(importer, required=False) if folders else ""
        is_run = ending_of(importer) == ".ipynb" or "__main__" in text
        changes_path = bool(_PATH_CHANGE.search(text))
        for folder in folders:
            is_beside = folder == folder_of(importer)
            on_path = (is_run and is_beside) or (changes_path and (is_beside or name_of(folder) in text))
            if on_path and (found := self._deepest(folder, parts)) != importer:
                return found
        return None

    def _roots(self, importer: str, top: str) -> list[str]:
        role = self._project.role(importer)
        near = [
            join(folder, inner)
            for folder in upwards(folder_of(importer))
            # Inside a package `import redis` is never the redis.py beside it. Scripts and tests do that.
            if not folder or role != "product" or not self._is_package(folder)
            for inner in ("", "src", "lib")
        ]
        # What the path is set to at run time cannot be known, so any top-level module may be on it.
        far = [
            root
            for root in self._top_level.get(top, [])
            if self._project.role(join(root, "_")) in ("product", "tooling", role)
        ]
        return near + far

    def _deepest(self, root: str, parts: list[str]) -> str | None:
        paths = (join(root, *parts[:length]) for length in range(len(parts), 0, -1))
        return next((self._modules[path] for path in paths if path in self._modules), None)

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and name_of(folder) != "src" and f"{folder}/__init__" in self._modules
