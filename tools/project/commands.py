"""The commands with which a project tests and builds itself. Nothing here runs one."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Callable
from typing import Literal

from ..workspace import Workspace
from .documents import table
from .files import ProjectFiles, folder_of, join, name_of, within
from .layout import Project
from .package import Package
from .virtual_environment import find_environment

Purpose = Literal["test", "build"]
_SCRIPT_NAMES = {"test": ("test", "tests", "test:unit"), "build": ("build", "compile")}
_FIXED_COMMANDS = {
    "go": {"test": "go test ./...", "build": "go build ./..."},
    "cargo": {"test": "cargo test", "build": "cargo build"},
    "maven": {"test": "mvn test", "build": "mvn compile"},
    "gradle": {"test": "gradle test", "build": "gradle assemble"},
}
_WRAPPERS = {"mvn": "mvnw", "gradle": "gradlew"}
_IN_EVERY_MEMBER = {
    "npm": "npm run {} --workspaces --if-present",
    "pnpm": "pnpm --recursive run {}",
    "yarn": "yarn workspaces run {}",
    "yarn-berry": "yarn workspaces foreach --all --topological run {}",
    "bun": "bun run --filter '*' {}",
}
_PYTHON_TEST = re.compile(r"(test.*|.*_tests?)\.py")


def project_command(workspace: Workspace, purpose: Purpose) -> str | None:
    """The command to run from the workspace's root, or None when the project has none."""
    return command_of(Project(workspace), purpose)


def command_of(project: Project, purpose: Purpose) -> str | None:
    at_root = [package for package in project.packages if not package.folder]
    for package in at_root:
        if command := _package_command(project, package, purpose):
            return command
    if purpose in make_targets(project.files):
        return f"make {purpose}"
    for package in project.packages:
        if package.folder and (command := _package_command(project, package, purpose)):
            return in_folder(package.folder, command)
    return None if at_root else _python_command(project, Package("python", "", "", manager="pip"), purpose)


def in_folder(folder: str, command: str) -> str:
    safe = f"./{folder}" if folder.startswith("-") else folder
    return f"cd {shlex.quote(safe)} && {command}" if folder else command


def make_targets(files: ProjectFiles) -> list[str]:
    text = files.read("Makefile") if "Makefile" in files else ""
    return list(dict.fromkeys(re.findall(r"^([A-Za-z][\w-]*)[ \t]*:(?!:?=)", text, re.MULTILINE)))


def _package_command(project: Project, package: Package, purpose: Purpose) -> str | None:
    finders: dict[str, Callable[[Project, Package, Purpose], str | None]] = {
        "npm": _npm_command,
        "python": _python_command,
    }
    return finders.get(package.ecosystem, _fixed_command)(project, package, purpose)


def _fixed_command(project: Project, package: Package, purpose: Purpose) -> str:
    program, _, arguments = _FIXED_COMMANDS[package.manager][purpose].partition(" ")
    if program in _WRAPPERS and join(package.folder, _WRAPPERS[program]) in project.files:
        program = f"./{_WRAPPERS[program]}"
    return f"{program} {arguments}"


def _script_for(package: Package, purpose: Purpose) -> str | None:
    # `npm init` writes a test script that only fails.
    real = (name for name, line in package.scripts.items() if line and "no test specified" not in line)
    return min(set(real) & set(_SCRIPT_NAMES[purpose]), key=_SCRIPT_NAMES[purpose].index, default=None)


def _npm_command(project: Project, package: Package, purpose: Purpose) -> str | None:
    if script := _script_for(package, purpose):
        short = script == "test" and package.manager != "bun"  # `bun test` is Bun's own runner.
        return f"{package.manager} test" if short else f"{package.manager} run {script}"
    if any(one.member_of is package and _script_for(one, purpose) == purpose for one in project.packages):
        return _IN_EVERY_MEMBER[package.dialect].format(purpose)
    return None


def _python_command(project: Project, package: Package, purpose: Purpose) -> str | None:
    python = _interpreter(project.files.workspace, package)
    if purpose == "test":
        runner = _python_test_runner(project, package)
        return runner and f"{python} {runner}"
    if "build-system" not in package.data and join(package.folder, "setup.py") not in project.files:
        return None
    if table(package.data, "tool", "poetry").get("package-mode") is False:
        return None
    if package.manager in ("uv", "poetry", "pdm"):
        return f"{package.manager} build"
    return f"{python} -m build" if package.declares("build") else f"{python} -m pip wheel --no-deps -w dist ."


def _interpreter(workspace: Workspace, package: Package) -> str:
    if environment := find_environment(workspace, package.folder):
        for program in ("bin/python", "Scripts/python.exe"):
            # Not resolved through the workspace, since this is a link to an interpreter outside it.
            if (workspace.root / environment / program).exists():
                return shlex.quote(posixpath.relpath(f"/{environment}/{program}", f"/{package.folder}"))
    if package.manager not in ("pip", "conda"):
        return f"{package.manager} run python"
    return "python" if shutil.which("python") else "python3"


def _python_test_runner(project: Project, package: Package) -> str | None:
    files = project.files
    inside = f"{package.folder}/" if package.folder else ""
    tests = [
        path
        for path in files.paths
        if path.startswith(inside) and _PYTHON_TEST.fullmatch(name_of(path)) and project.role(path) == "test"
    ]
    if not tests:
        return None
    if package.declares("pytest") or "pytest" in table(package.data, "tool"):
        return "-m pytest"
    if join(package.folder, "manage.py") in files:
        return "manage.py test"
    texts = [files.read(path, required=False) for path in tests[:50]]
    if any(
        re.search(r"^((async )?def test(_|\b)|import pytest|from pytest)", text, re.MULTILINE)
        for text in texts
    ):
        return "-m pytest"
    if not any("TestCase" in text for text in texts):
        return "-m pytest" if any("class Test" in text for text in texts) else None
    command = "-m unittest discover"
    folder = folder_of(tests[0])
    if folder != package.folder and join(folder, "__init__.py") not in files:
        command += f" -s {shlex.quote(within(package.folder, folder))}"
    by_default = all(name_of(path).startswith("test") for path in tests)
    return command if by_default else f"{command} -p '*test*.py'"
