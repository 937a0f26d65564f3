"""Running a command inside bubblewrap: no network, no home folder, no secrets, and writes thrown away."""

import os
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Cancelled, ToolError
from ...core.folders import config_folder, data_folder
from ..secret_files import is_secret
from .process import SHELL, Run, run_program
from .toolchain import SYSTEM_FOLDERS, TOOLCHAIN, toolchain_paths

MAX_COPIED_BYTES = 2_000_000_000
PROBE_SECONDS = 30
ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


class NoSandbox(ToolError):
    """Says why no sandbox can be had."""


@dataclass(frozen=True)
class Sandbox:
    program: str
    root: Path
    overlay: bool
    """Without an overlay, the command gets a copy of the workspace."""

    def run(self, command: str, environment: Mapping[str, str], timeout: float, stop: threading.Event) -> Run:
        # bwrap's own environment can be read from inside, so it gets no more than the command does.
        passed = {name: environment[name] for name in TOOLCHAIN["variables"] if name in environment}
        with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
            empty = Path(scratch, "empty")
            empty.touch()
            arguments = [self.program, *ISOLATION, *_system_view()]
            # In a container, a user with no home of their own gets "/".
            for folder in sorted({"/tmp", "/var/tmp", str(Path.home()), str(Path.home().resolve())} - {"/"}):
                arguments += ["--tmpfs", folder]
            for path in toolchain_paths(self.root, passed.get("PATH", "")):
                arguments += ["--ro-bind", str(path.resolve()), str(path)]
            if self.overlay:
                arguments += _overlay(self.root)
            else:
                arguments += ["--bind", str(_copy(self.root, Path(scratch, "copy"), stop)), str(self.root)]
            for path in dict.fromkeys([*_private_settings(), *_secrets(self.root)]):
                arguments += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", str(empty), str(path)]
            arguments += ["--chdir", str(self.root), SHELL, "-c", command]
            return run_program(arguments, self.root, passed, timeout, stop)


def find_sandbox(root: Path) -> Sandbox:
    """A sandbox that was just seen to start for this workspace. Raises `NoSandbox`."""
    # A program that came with the project is no sandbox.
    folders = [folder for folder in os.get_exec_path() if not Path(folder).resolve().is_relative_to(root)]
    program = shutil.which("bwrap", path=os.pathsep.join(folders))
    if program is None:
        raise NoSandbox("There is no sandbox: bubblewrap (bwrap) is not installed. It needs Linux.")
    if Path.home().resolve().is_relative_to(root):
        raise NoSandbox(
            "There is no sandbox: the workspace holds your home folder. Choose a project with -C."
        )
    if _start_problem(program, _overlay(root)) is None:
        return Sandbox(program, root, overlay=True)
    if problem := _start_problem(program, []):
        raise NoSandbox(f"There is no sandbox: bubblewrap cannot start here ({problem}).")
    if _is_larger(root, MAX_COPIED_BYTES):
        raise NoSandbox(
            f"There is no sandbox: this bubblewrap cannot make an overlay, and the workspace is too large to "
            f"copy (over {MAX_COPIED_BYTES:,} bytes). Version 0.11 needs no copy."
        )
    return Sandbox(program, root, overlay=False)


def _start_problem(program: str, mounts: list[str]) -> str | None:
    arguments = [program, *ISOLATION, *_system_view(), *mounts, SHELL, "-c", ":"]
    try:
        run = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return type(error).__name__
    return (run.stderr.decode(errors="replace").strip() or "it gave no reason") if run.returncode else None


def _system_view() -> list[str]:
    """Only listed folders are shown, so other projects, mounted disks and services' sockets are not there."""
    shown = [word for folder in map(str, SYSTEM_FOLDERS) for word in ("--ro-bind-try", folder, folder)]
    return [*shown, "--proc", "/proc", "--dev", "/dev"]


def _overlay(root: Path) -> list[str]:
    return ["--overlay-src", str(root), "--tmp-overlay", str(root)]


def _private_settings() -> Iterator[Path]:
    """What in /etc only its owner may read. It matters when Handrail runs as root."""
    for folder, folders, names in os.walk("/etc"):
        for path in [Path(folder, name) for name in folders + names]:
            if os.access(path, os.R_OK) and not path.lstat().st_mode & stat.S_IROTH:
                yield path
                if path.name in folders:
                    folders.remove(path.name)


def _secrets(root: Path) -> Iterator[Path]:
    """The workspace's secret files, ignored ones too, and Handrail's own folders if they lie in it."""
    own = {config_folder().resolve(), data_folder().resolve()}
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        if here in own and here != root:
            yield here
            folders.clear()
        elif here != root and (here.name in ("node_modules", "site-packages") or "pyvenv.cfg" in names):
            # Installed packages need their certificates, and a virtual environment may be named .env.
            folders.clear()
        else:
            for name in names:
                if is_secret((here / name).relative_to(root).as_posix()):
                    real = Path(os.path.realpath(here / name))
                    if real.is_relative_to(root) and real.is_file():
                        yield real


def _is_larger(root: Path, limit: int) -> bool:
    for folder, _, names in os.walk(root):
        limit -= sum(Path(folder, name).lstat().st_size for name in names)
        if limit < 0:
            return True
    return False


def _copy(root: Path, target: Path, stop: threading.Event) -> Path:
    def left_out(folder: str, names: list[str]) -> list[str]:
        if stop.is_set():
            raise Cancelled
        return [name for name in names if not can_copy(Path(folder, name))]

    def can_copy(path: Path) -> bool:
        ordinary = os.access(path, os.R_OK) and (path.is_file() or path.is_dir())
        return path != target.parent and (path.is_symlink() or ordinary)

    return shutil.copytree(root, target, symlinks=True, ignore=left_out)
