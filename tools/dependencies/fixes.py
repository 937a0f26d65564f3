"""The command that mends each fault, for the package's own manager."""

import re
import shlex

from ..project.commands import in_folder
from ..project.documents import read_facts, table
from ..project.files import within
from ..project.package import Declaration, Package
from ..project.wording import code

_COMMANDS = read_facts(__file__, "managers.toml")


def add(package: Package, name: str, *, dev: bool, sibling: bool = False) -> str:
    if package.manager == "conda":
        return f"add it to {code(package.manifest)} and run {install(package)}"
    commands = _COMMANDS[package.dialect]
    wanted = name + commands.get("sibling", "") if sibling else name
    command = _run(package, commands["add"], [commands.get("dev", "") if dev else "", shlex.quote(wanted)])
    if package.manager != "pip":
        return command
    listed = [one.path for one in package.declarations if (one.scope == "dev") == dev]
    listed.sort(key=lambda path: dev and not re.search("dev|test", path))
    return f"add it to {code(next(iter(listed), package.manifest or 'requirements.txt'))} and run {command}"


def remove(package: Package, declared: Declaration) -> str:
    if declared.conda_name:
        return f"delete this line and run {_run(package, 'conda remove', [shlex.quote(declared.conda_name)])}"
    if _is_edited_by_hand(package, declared):
        return f"delete this line and run {_run(package, 'pip uninstall', [shlex.quote(declared.name)])}"
    arguments = [_group_flag(package, declared), shlex.quote(declared.name)]
    return _run(package, _COMMANDS[package.dialect]["remove"], arguments)


def change(package: Package, declared: Declaration, versions: str) -> str:
    """Declare another range."""
    if declared.conda_name:
        return f"write that range here and run {install(package, declared)}"
    wanted = shlex.quote(declared.name + ("@" if package.ecosystem == "npm" else "") + versions)
    if _is_edited_by_hand(package, declared):
        return f"write that range here and run {_run(package, 'pip install', [wanted])}"
    return _run(package, _COMMANDS[package.dialect]["add"], [_group_flag(package, declared), wanted])


def install(package: Package, declared: Declaration | None = None) -> str:
    """Install what is declared: one package where the manager allows that, or else all."""
    if declared.conda_name if declared else package.manager == "conda":
        path = declared.path if declared else package.manifest
        return _run(package, "conda env update --file", [shlex.quote(within(package.folder, path))])
    if declared and _is_edited_by_hand(package, declared):
        extras = f"[{','.join(sorted(declared.extras))}]" if declared.extras else ""
        return _run(package, "pip install", [shlex.quote(declared.name + extras + declared.versions)])
    if package.manager == "pip":
        listed = package.manifest.endswith((".txt", ".in"))
        source = f"-r {shlex.quote(within(package.folder, package.manifest))}" if listed else "-e ."
        return _run(package, "pip install", [source])
    commands = _COMMANDS[package.dialect]
    flag = ""
    if declared and declared.group not in ("", "dev") and package.manager == "uv":
        flag = _group_flag(package, declared).replace("--optional", "--extra")
    return _run(package.member_of or package, commands["install"], [flag], whole=True)


def lock(package: Package) -> str:
    commands = _COMMANDS[package.dialect]
    return _run(package.member_of or package, commands.get("lock", commands["install"]), [], whole=True)


def _is_edited_by_hand(package: Package, declared: Declaration) -> bool:
    is_managed = declared.path.endswith(("package.json", "pyproject.toml", "Pipfile"))
    return package.manager in ("pip", "conda") or not is_managed or declared.group.startswith("hatch:")


def _group_flag(package: Package, declared: Declaration) -> str:
    commands = _COMMANDS[package.dialect]
    is_extra = declared.group in table(package.data, "project", "optional-dependencies")
    flag: str = commands.get("extra" if is_extra else "group", "") if declared.group else ""
    return flag.format(shlex.quote(declared.group))


def _run(package: Package, command: str, arguments: list[str], *, whole: bool = False) -> str:
    """As typed at the workspace's root. Every manager finds a member from inside its folder."""
    at_root = _COMMANDS[package.dialect].get("root", "") if package.member_patterns and not whole else ""
    words = " ".join(filter(None, [command, at_root, *arguments]))
    return code(in_folder(package.folder, words), 500)
