"""Which of the project's files and folders a message names."""

import re
from collections import defaultdict
from functools import cached_property

from ..core.errors import ToolError
from ..core.paths import looks_like_file, path_tokens
from ..core.ports import NamedFile, NamedPaths
from ..index.roles import role_of
from .workspace import Workspace

MAX_NAMED = 20
MAX_NAMESAKES = 3
# Files that people name with no ending, in any case.
_BARE_NAMES = re.compile(r"readme|licen[sc]e|changelog|makefile|dockerfile|contributing|procfile", re.I)
_FOLDER_WORD = r"(?:folder|directory|dir)"


def named_paths(workspace: Workspace, text: str) -> NamedPaths:
    finder = _Finder(workspace)
    found: list[NamedFile] = []
    missing: list[str] = []
    quoted = [name for name in re.findall(r"[`'\"]([^`'\"\n]+ [^`'\"\n]+)[`'\"]", text) if finder.exact(name)]
    for name in quoted:
        text = text.replace(name, " ")
    for typed in [*quoted, *path_tokens(text)]:
        name = typed.removeprefix("@").replace("\\", "/")
        if not (_is_marked(typed, text) or _BARE_NAMES.fullmatch(name)):
            continue
        paths = finder.matches(name)
        # Where many samples and fixtures bear a name, the user more likely means a file of their own.
        is_common = len(paths) > 1 and all(role_of(path) in ("test", "example") for path in paths)
        if not is_common or typed.startswith("@"):
            found += [_describe(workspace, typed, path) for path in paths]
        is_folder = name.endswith("/") or text.rstrip("?. ").endswith(f"files in {name.lower()}")
        if not paths and (is_folder or looks_like_file(name)):
            missing.append(name)
        if len(found) + len(missing) >= MAX_NAMED:
            break
    return {"found": found, "missing": missing, "project": workspace.root.name}


def _is_marked(token: str, text: str) -> bool:
    """A plain word such as "tests" names a folder only where the message says so."""
    if re.search(r"[./\\]|^@", token):
        return True
    word = f"`?{re.escape(token)}`?"
    return bool(
        re.search(rf"{word} {_FOLDER_WORD}\b|\b{_FOLDER_WORD} {word}|\bfiles (?:are )?in {word}", text)
    )


def _describe(workspace: Workspace, typed: str, path: str) -> NamedFile:
    real = workspace.resolve(path)
    return {"typed": typed, "path": path, "folder": real.is_dir(), "size": real.stat().st_size}


class _Finder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def exact(self, name: str) -> str | None:
        try:
            return self._workspace.relative(self._workspace.resolve(name))
        except ToolError:
            return None

    def matches(self, name: str) -> list[str]:
        """The path itself, else the shallowest ones that end with it."""
        if path := self.exact(name):
            return [path]
        name = name.removeprefix("./").rstrip("/").lower()
        if _BARE_NAMES.fullmatch(name):
            namesakes = [
                path for key, paths in self._by_name.items() if key.split(".")[0] == name for path in paths
            ]
            return sorted(namesakes, key=lambda path: path.count("/"))[:1]
        namesakes = self._by_name.get(name.rpartition("/")[2], [])
        paths = [path for path in namesakes if f"/{path.lower()}".endswith(f"/{name}")]
        if not paths and re.match(r"/|[a-z]:/", name):
            # A path from another machine ends with the project's own.
            paths = [path for path in namesakes if "/" in path and name.endswith(f"/{path.lower()}")]
        return sorted(paths, key=lambda path: path.count("/"))[:MAX_NAMESAKES]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = list(self._workspace.walk())
        folders = dict.fromkeys(path.rpartition("/")[0] for path in files if "/" in path)
        by_name: dict[str, list[str]] = defaultdict(list)
        for path in [*files, *folders]:
            by_name[path.rpartition("/")[2].lower()].append(path)
        return by_name
