"""One task for an editor: a project to work in, and a judge that the editor never sees."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..traces.planting import work_folder

JUDGE_SECONDS = 60


@dataclass(frozen=True)
class Case:
    name: str
    check: str
    build: Callable[[Path], None]
    """Writes the project into a folder that does not exist yet."""
    judge: Callable[[Path], bool]
    """It may change the folder."""
    request: str = ""
    """Empty for a fix."""
    fault: tuple[str, int] | None = None
    """The line that has to change, where that is known."""


def prepare_programs() -> Path:
    """Puts Python and the test runners on PATH, where the sandbox shows them. Gives a folder to work in."""
    # Node looks for packages in the folders above a project.
    folder = work_folder() / "fixes"
    programs = folder / "programs"
    programs.mkdir(parents=True, exist_ok=True)
    (programs / "linked-python").unlink(missing_ok=True)
    (programs / "linked-python").symlink_to(sys.executable)
    (programs / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', "utf-8")
    (programs / "python").chmod(0o755)
    os.environ["PATH"] = os.pathsep.join(
        [str(programs), str(work_folder() / "node_modules/.bin"), os.environ["PATH"]]
    )
    os.environ["PYTEST_ADDOPTS"] = "--disable-plugin-autoload -p no:cacheprovider -o addopts="
    os.environ["PYTHONPATH"] = "src"
    return folder


def run(command: str, root: Path, seconds: float = JUDGE_SECONDS) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["timeout", "-s", "KILL", str(seconds), "sh", "-c", command],
        cwd=root,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def passes(command: str, root: Path, seconds: float = JUDGE_SECONDS) -> bool:
    return run(command, root, seconds).returncode == 0


def build_committed(case: Case, root: Path) -> None:
    """Committed, so that no diff gives the fault away."""
    shutil.rmtree(root, ignore_errors=True)
    case.build(root)
    identity = "-c user.name=evaluation -c user.email=evaluation@example.com"
    run(f"git init -q && git add -A && git {identity} commit -qm Published", root).check_returncode()
