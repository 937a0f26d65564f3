"""Reading a Python package's manifests: pyproject.toml, Pipfile, setuptools' files and requirements."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from .conda_manifest import read_environment
from .documents import Document, Table, dig, items, leaves, parse_ini, read_document, string, strings, table
from .files import ProjectFiles, join, upwards, within
from .package import Declaration, Package, Scope
from .places import Keys, TomlLines
from .requirements import declare, is_compiled, is_for_development, read_requirements, scope_of_extra
from .setuptools_manifest import read_setup_cfg, read_setup_py
from .wording import entry_point

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
_LOCK_FILES = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_TASK_TABLES = (("poe", "tasks"), ("pdm", "scripts"), ("taskipy", "tasks"), ("rye", "scripts"))


def read_python_package(files: ProjectFiles, folder: str, requirement_files: Sequence[str]) -> Package:
    present = {name: path for name in MANIFESTS if (path := join(folder, name)) in files}
    package = Package("python", folder, "")
    seen: set[str] = set()
    readers = (_read_pyproject, read_setup_py, read_setup_cfg, _read_pipfile)
    for name, reader in zip(MANIFESTS, readers, strict=True):
        if name in present:
            reader(files, package, present[name], seen)
            if not package.manifest and (package.name or package.declarations):
                package.manifest = present[name]
    environments = [path for path in requirement_files if path.endswith((".yml", ".yaml"))]
    lists = [path for path in requirement_files if path not in environments]
    main = [path for path in environments if not is_for_development(within(folder, path))]
    from_conda = [] if package.declarations else main
    listed = _read_requirement_files(files, package, lists, seen)
    for path in environments:
        read_environment(files, package, path, seen)
    listed = [*from_conda, *listed, *environments]
    package.manifest = package.manifest or next(iter([*listed, *present.values()]), "")
    package.manager = _manager(files, package)
    if package.manager == "pip" and from_conda:
        package.manager, package.manifest = "conda", from_conda[0]
    package.supplied = {package.key(name) for name in _supplied(files, package)}
    # One bad requirement spoils only its own line.
    package.complete &= not any(
        broken["path"] in (*present.values(), *listed) and "valid requirement" not in broken["detail"]
        for broken in files.broken
    )
    return package


def _supplied(files: ProjectFiles, package: Package) -> list[str]:
    lines = ["setuptools", "nox", *strings(package.data, "build-system", "requires")]
    environments = [table(package.data, "tool", "tox", "env_run_base")]
    environments += table(package.data, "tool", "tox", "env").values()
    if (path := join(package.folder, "tox.ini")) in files:
        environments += read_document(files, path, parse_ini).data.values()
    lines += [line for one in environments for listed in strings(one, "deps") for line in listed.split("\n")]
    # In tox.ini a line may begin with a condition, such as `py312:`.
    return [name[1] for line in lines if (name := re.match(r"(?:[\w,!{}-]+: +)?(\w[\w.-]*)", line))]


def _read_requirement_files(
    files: ProjectFiles, package: Package, paths: Sequence[str], seen: set[str]
) -> list[str]:
    def scope(path: str) -> Scope:
        return "dev" if is_for_development(within(package.folder, path)) else "runtime"

    has_manifest = bool(package.declarations)
    sources = [
        path
        for path in sorted(paths, key=lambda path: (scope(path) == "dev", path.count("/"), len(path)))
        if not (path.endswith(".txt") and path.removesuffix(".txt") + ".in" in files)
        and not (has_manifest and is_compiled(files.read(path)))
    ]
    for path in sources:
        package.declarations += read_requirements(files, path, scope(path), seen)
    return sources


def _read_pyproject(files: ProjectFiles, package: Package, path: str, seen: set[str]) -> None:
    document = read_document(files, path, tomllib.loads)
    data = package.data = document.data
    tools = table(data, "tool")
    about = table(tools, "poetry") | table(data, "project")
    package.name, package.version, package.description = (
        string(about, key) for key in ("name", "version", "description")
    )
    for name, target in (table(about, "scripts") | table(about, "gui-scripts")).items():
        package.entry_points.append(entry_point(next(leaves(target), ""), name))
    for keys in _TASK_TABLES:
        package.scripts |= {name: " ".join(leaves(task)) for name, task in table(tools, *keys).items()}
    package.member_patterns = uv_members(data)

    lines = TomlLines(document.text)
    for scope, group, keys in _requirement_lists(data):
        if not isinstance(dig(data, *keys), list | None):
            files.report_broken(path, lines.find(keys), f"{'.'.join(keys)} must be a list")
        for entry in strings(data, *keys):
            if not entry.startswith("-e") and "{root:" not in entry:
                package.declarations += declare(files, entry, scope, path, lines.find(keys, entry), group)
    for scope, group, keys in _poetry_tables(data):
        package.declarations += _table_declarations(document, lines, scope, group, keys)
    dynamic = table(tools, "setuptools", "dynamic")
    for extra, source in {"": dynamic.get("dependencies"), **table(dynamic, "optional-dependencies")}.items():
        for name in strings(source, "file"):
            included = join(package.folder, name)
            package.declarations += read_requirements(files, included, scope_of_extra(extra), seen)


def uv_members(pyproject: Table) -> list[str]:
    members = table(pyproject, "tool", "uv", "workspace")
    return strings(members, "members") + [f"!{one}" for one in strings(members, "exclude")]


def _requirement_lists(data: Table) -> Iterator[tuple[Scope, str, Keys]]:
    yield "runtime", "", ("project", "dependencies")
    yield "dev", "dev", ("tool", "uv", "dev-dependencies")
    for extra in table(data, "project", "optional-dependencies"):
        yield scope_of_extra(extra), extra, ("project", "optional-dependencies", extra)
    for keys in (("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        for group in table(data, *keys):
            yield "dev", group, (*keys, group)
    for environment in table(data, "tool", "hatch", "envs"):
        for key in ("dependencies", "extra-dependencies"):
            yield "dev", f"hatch:{environment}", ("tool", "hatch", "envs", environment, key)


def _poetry_tables(data: Table) -> Iterator[tuple[Scope, str, Keys]]:
    yield "runtime", "", ("tool", "poetry", "dependencies")
    yield "dev", "dev", ("tool", "poetry", "dev-dependencies")
    for group in table(data, "tool", "poetry", "group"):
        yield "dev", group, ("tool", "poetry", "group", group, "dependencies")


def _read_pipfile(files: ProjectFiles, package: Package, path: str, _seen: set[str]) -> None:
    document = read_document(files, path, tomllib.loads)
    lines = TomlLines(document.text)
    package.declarations += _table_declarations(document, lines, "runtime", "", ("packages",))
    package.declarations += _table_declarations(document, lines, "dev", "dev", ("dev-packages",))
    package.scripts |= {name: string(line) for name, line in table(document.data, "scripts").items()}


def _table_declarations(
    document: Document, lines: TomlLines, scope: Scope, group: str, keys: Keys
) -> Iterator[Declaration]:
    for name, choices in table(document.data, *keys).items():
        for choice in items(choices) if name != "python" else []:
            yield Declaration(
                name,
                string(choice) or string(choice, "version"),
                "optional" if dig(choice, "optional") is True else scope,
                document.path,
                lines.find((*keys, name)),
                group,
                _poetry_marker(choice),
                frozenset(strings(choice, "extras")),
            )


def _poetry_marker(choice: Any) -> str:
    bounds = re.findall(r"(\^|~=?|[<>=!]=?)\s*([\d.]*\d)", string(choice, "python"))
    conditions = [
        f"python_version {'>=' if sign[0] in '^~' else sign} '{version}'" for sign, version in bounds
    ]
    if platform := string(choice, "platform"):
        conditions.append(f"sys_platform == '{platform}'")
    if markers := string(choice, "markers"):
        conditions.append(f"({markers})")
    return " and ".join(conditions)


def _manager(files: ProjectFiles, package: Package) -> str:
    for above in upwards(package.folder) if package.data else [package.folder]:
        for name, manager in _LOCK_FILES.items():
            if files.workspace.is_file(join(above, name)):
                return manager
    tools = table(package.data, "tool")
    if "poetry" in tools:
        return "poetry"
    return "uv" if "uv" in tools and "project" in package.data else "pip"
