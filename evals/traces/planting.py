"""Making the traces: copy a published project, plant one fault, and run it."""

import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from handrail.core.folders import cache_folder

from ..downloads import fetch

HERE = Path(__file__).parent
RUN_SECONDS = 600


class Project(BaseModel):
    package: str
    runner: str
    command: str
    files: dict[str, str] = {}
    """Configuration that the published package leaves out."""


class Case(BaseModel):
    project: str
    fault: str
    file: str
    old: str
    new: str
    cause: list[str]
    fails: str = ""
    options: str = ""
    unseen: bool = False

    @property
    def name(self) -> str:
        return f"{self.project}-{self.fault}"


class Suite(BaseModel):
    projects: dict[str, Project]
    cases: list[Case]


@dataclass(frozen=True)
class Planted:
    root: Path
    trace: str
    line: int
    """Where the program fails, worked out from the case and never from the trace."""


def load_suite() -> Suite:
    return Suite.model_validate(tomllib.loads((HERE / "cases.toml").read_text("utf-8")))


def work_folder() -> Path:
    return cache_folder() / "evals" / "traces"


def plant(case: Case, project: Project) -> Planted:
    """The faulty project and its output. Both are kept, so a second call runs nothing."""
    original = fetch(project.package)
    before, old, after = (original / case.file).read_text("utf-8").partition(case.old)
    if not old or case.fails not in case.new + after:
        raise SystemExit(f"{case.name}: the text to change is not in {case.file}.")
    rest = case.new + after
    line = (before + rest[: rest.index(case.fails)]).count("\n") + 1
    root, saved = work_folder() / case.name, work_folder() / f"{case.name}.txt"
    if not saved.exists():
        command = f"{project.command.format(python=sys.executable)} {case.options}"
        working_copy(project, root, command)
        (root / case.file).write_text(before + rest, "utf-8")
        run = run_in(command, root)
        if run.returncode == 0:
            raise SystemExit(f"{case.name}: the fault made nothing fail.")
        saved.write_text(run.stdout, "utf-8")
    return Planted(root, saved.read_text("utf-8"), line)


def working_copy(project: Project, root: Path, command: str) -> None:
    """A fresh copy, in which the command passes."""
    install_runners()
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(fetch(project.package), root)
    for name, text in project.files.items():
        (root / name).write_text(text, "utf-8")
    run = run_in(command, root)
    if run.returncode != 0:
        raise SystemExit(f"{root.name} fails before any fault is planted:\n{run.stdout[-2000:]}")


def install_runners() -> None:
    """Into the folder above the projects, where Node looks for their dependencies too."""
    folder = work_folder()
    if not (folder / "node_modules" / ".package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "runners.json", folder / "package.json")
        subprocess.run(
            ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True
        )


def run_in(command: str, root: Path) -> subprocess.CompletedProcess[str]:
    path = f"{work_folder() / 'node_modules' / '.bin'}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        shell=True,
        cwd=root,
        env=os.environ
        | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=RUN_SECONDS,
    )
