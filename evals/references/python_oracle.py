"""A sample of a Python project's definitions, with their references as jedi finds them."""

import ast
import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import jedi
import jedi.inference.references

_DEFINING = re.compile(r"\s*(async\s+def|def|class)\s+$")


def sample(root: Path, sources: list[str], count: int) -> list[dict[str, object]]:
    # jedi stops after 30 files, which would make right references look wrong.
    jedi.inference.references._PARSED_FILE_LIMIT = 10_000
    paths = [str(root), str(root / "src"), sysconfig.get_path("stdlib")]
    project = jedi.Project(root, sys_path=paths, smart_sys_path=False)
    symbols = [
        (path, *found)
        for path in sources
        if path.endswith(".py")
        for found in _definitions(ast.parse((root / path).read_bytes()).body, "")
    ]
    random.Random(0).shuffle(symbols)
    chosen = []
    for path, name, line in symbols:
        if len(chosen) == count:
            break
        if references := _references(project, root, path, name.rpartition(".")[2], line):
            chosen.append({"path": path, "name": name, "references": references})
    return chosen


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, int]]:
    for node in body:
        names = []
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [one.id for one in targets if isinstance(one, ast.Name)]
        yield from ((owner + name, node.lineno) for name in names if not name.startswith("__"))
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, f"{owner}{node.name}.")


def _references(project: jedi.Project, root: Path, path: str, name: str, line: int) -> list[tuple[str, int]]:
    script = jedi.Script(path=root / path, project=project, environment=jedi.InterpreterEnvironment())
    column = re.search(rf"\b{name}\b", (root / path).read_text("utf-8").split("\n")[line - 1]).start()
    found = {
        (one.module_path.relative_to(root).as_posix(), one.line)
        for one in script.get_references(line, column, include_builtins=False)
        if one.module_path
        and one.module_path.is_relative_to(root)
        and not _DEFINING.match(one.get_line_code()[: one.column])
    }
    return sorted(found - {(path, line)})
