"""Reading setup.cfg and setup.py. Nothing in setup.py is run: only literal values are understood."""

import ast
import re
import warnings
from typing import Any

from .documents import Table, items, parse_ini, read_document, string, strings, table
from .files import ProjectFiles, join
from .package import Package, Scope
from .requirements import declare, read_requirements, scope_of_extra
from .wording import entry_point

_UNKNOWN = object()


def read_setup_cfg(files: ProjectFiles, package: Package, path: str, seen: set[str]) -> None:
    document = read_document(files, path, parse_ini)
    options = {
        **table(document.data, "metadata"),
        **table(document.data, "options"),
        "extras_require": table(document.data, "options.extras_require"),
        "entry_points": table(document.data, "options.entry_points"),
    }
    _apply(files, package, path, document.text, options, seen)


def read_setup_py(files: ProjectFiles, package: Package, path: str, seen: set[str]) -> None:
    text = files.read(path)
    try:
        tree = parse_python(text)
    except SyntaxError as error:
        files.report_broken(path, error.lineno, f"cannot be parsed: {error.msg}")
        return
    names: Table = {}
    options: Table = {}
    for node in sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0)):
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(
                ast.Name(name), value=ast.expr() as value
            ):
                names[name] = _value(value, names)
            case ast.Assign(targets=[ast.Subscript(ast.Name(name), ast.Constant(str(key)))], value=value):
                table(names, name)[key] = _value(value, names)
            case ast.AugAssign(ast.Name(name), ast.Add(), value) | ast.Call(
                ast.Attribute(ast.Name(name), "append" | "extend"), [value]
            ):
                names[name] = items(names, name) + items(_value(value, names))
            case ast.Call(ast.Name("setup") | ast.Attribute(attr="setup"), keywords=keywords):
                options |= _keywords(keywords, names)
            case _:
                pass
    if _UNKNOWN in items(options, "install_requires"):
        # Such a list nearly always comes from a requirements file, and those are read anyway.
        package.complete &= "requirements" in text and any(
            files.workspace.is_file(join(package.folder, name))
            for name in ("requirements.txt", "requirements/base.txt", "requirements/default.txt")
        )
    _apply(files, package, path, text, options, seen)


def parse_python(text: str) -> ast.Module:
    """Raises `SyntaxError`, and keeps the compiler's warnings about others' code off the screen."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error)) from None


def _keywords(keywords: list[ast.keyword], names: Table) -> Table:
    found: Table = {}
    for keyword in keywords:
        value = _value(keyword.value, names)
        if keyword.arg:
            found[keyword.arg] = value
        else:
            found |= table(value) or {"install_requires": _UNKNOWN} | found
    return found


def _value(node: ast.expr | None, names: Table) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names.get(name, _UNKNOWN)
        case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
            return [item for element in elements for item in items(_value(element, names))]
        case ast.Starred(inner):
            return _value(inner, names)
        case ast.BinOp(left, ast.Add(), right) | ast.IfExp(_, left, right):
            both = _value(left, names), _value(right, names)
            joined = [*items(both[0]), *items(both[1])]
            return joined if any(isinstance(side, list) for side in both) else _UNKNOWN
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {string(_value(key, names)): _value(value, names) for key, value in pairs}
        case ast.Call(ast.Name("dict"), [], keywords):
            return _keywords(keywords, names)
        case _:
            return _UNKNOWN


def _apply(
    files: ProjectFiles, package: Package, path: str, text: str, options: Table, seen: set[str]
) -> None:
    package.name = package.name or string(options, "name")
    package.description = package.description or string(options, "description")
    if string(options, "version")[:1].isdigit():
        package.version = package.version or options["version"]
    lists: list[tuple[Scope, str, str, Any]] = [
        ("runtime", "", "install_requires", options.get("install_requires")),
        ("dev", "tests_require", "tests_require", options.get("tests_require")),
    ]
    for extra, listed in table(options, "extras_require").items():
        lists.append((scope_of_extra(extra.partition(":")[0]), extra, "extras_require", listed))
    for scope, title, key, listed in lists:
        group, _, marker = title.partition(":")  # As in `:python_version < "3.11"`.
        for entry in _entries(listed):
            if entry.startswith("file:"):
                for name in entry.removeprefix("file:").split(","):
                    included = join(package.folder, name.strip())
                    package.declarations += read_requirements(files, included, scope, seen)
            elif not entry.startswith("%("):
                written = f"{entry}; {marker}" if marker and ";" not in entry else entry
                package.declarations += declare(files, written, scope, path, _line(text, key, entry), group)
    for entry in _entries(table(options, "entry_points").get("console_scripts")):
        command, _, target = entry.partition("=")
        package.entry_points.append(entry_point(target, command))


def _entries(listed: Any) -> list[str]:
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for item in strings(listed) for line in item.split("\n"))
    return [line for line in lines if line]


def _line(text: str, key: str, entry: str) -> int | None:
    written = re.compile(rf"""(?:["']|^[ \t]*|= *){re.escape(entry)}(?=["']|[ \t]*(?:#|$))""", re.MULTILINE)
    match = written.search(text, max(text.find(key), 0)) or written.search(text)
    return text.count("\n", 0, match.end()) + 1 if match else None
