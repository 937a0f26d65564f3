"""Running a command inside bubblewrap: no network, no home folder, no secrets, and writes thrown away."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import Cancelled, ToolError
from ...core.text import clip
from ..git.repository import GitError
from .git_view import LISTS, GitView, git_view
from .private_files import PrivateFiles
from .process import SHELL, Run, run_program
from .toolchain import SYSTEM_FOLDERS, TOOLCHAIN, toolchain_paths

MAX_COPIED_BYTES = 2_000_000_000
PROBE_SECONDS = 30
ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
STARTED = "handrail-sandbox-started"
"""Printed just before the command. Without it, a failure is the sandbox's own."""
_APPARMOR = re.compile("RTM_NEWADDR|uid map: Permission denied")
APPARMOR_REMEDY = (
    " On Ubuntu 24.04 and later the cause is AppArmor, which restricts user namespaces. To allow them for "
    "bubblewrap, put `abi <abi/4.0>, profile bwrap {} flags=(unconfined) {{ userns, }}` into "
    "/etc/apparmor.d/bwrap and run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`."
)


class NoSandbox(ToolError):
    """Says why no sandbox can be had."""


class BlockedSandbox(NoSandbox):
    """bubblewrap is installed, and the system does not let it start."""


class SandboxFault(ToolError):
    """The sandbox could not be set up, so the command never started."""


@dataclass(frozen=True)
class Sandbox:
    program: str
    root: Path
    overlay: bool
    """Without an overlay, the command gets a copy of the workspace."""
    staged: Path | None = None
    """A folder of files that the command sees in place of the workspace's own."""
    variables: Mapping[str, str] = field(default_factory=dict[str, str])
    """Passed in besides the toolchain's."""
    shown: tuple[Path, ...] = ()
    """Outside folders that the command may read, besides the toolchain's."""

    def run(
        self,
        command: str,
        private: PrivateFiles,
        environment: Mapping[str, str],
        timeout: float,
        stop: threading.Event,
    ) -> Run:
        # bwrap's own environment can be read from inside, so it gets no more than the command does.
        passed = {name: environment[name] for name in TOOLCHAIN["variables"] if name in environment}
        passed |= self.variables
        # A subfolder is a mount of its own, and git would not look above it for its repository.
        passed["GIT_DISCOVERY_ACROSS_FILESYSTEM"] = "1"
        runs_git = bool(re.search(r"\bgit\b", command))
        try:
            git = git_view(self.root, private.repositories, runs_git=runs_git)
            with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
                mounts = self._mounts(Path(scratch), private, git, passed.get("PATH", ""), stop)
                start = [SHELL, "-c", _start_script(git, runs_git), SHELL, command]
                arguments = [self.program, *ISOLATION, *mounts, "--chdir", str(self.root), *start]
                run = run_program(arguments, self.root, passed, timeout, stop)
        except (OSError, GitError) as error:
            raise SandboxFault(clip(str(error), 300)) from None
        before, started, output = run.output.partition(STARTED)
        if not started:
            raise SandboxFault(clip(before, 300) or "it did not start in time")
        return Run(run.exit_code, output.removeprefix("\n"), run.lines - before.count("\n") - 1)

    def _mounts(
        self, scratch: Path, private: PrivateFiles, git: GitView, search_path: str, stop: threading.Event
    ) -> list[str]:
        arguments = _system_view()
        # In a container, a user with no home of their own gets "/".
        for folder in sorted({"/tmp", "/var/tmp", str(Path.home()), str(Path.home().resolve())} - {"/"}):
            arguments += ["--tmpfs", folder]
        for path in [*toolchain_paths(self.root, search_path), *git.shown, *self.shown]:
            arguments += ["--ro-bind", str(path.resolve()), str(path)]
        stand_ins = dict.fromkeys(private.secrets, b"") | git.stand_ins
        # A workspace may lie inside its repository's folder, so it goes on last.
        for number, folder in enumerate([*git.folders, self.root]):
            # One layer holds all the stand-ins, since bubblewrap takes only a few thousand mounts.
            own = [path for path in stand_ins if path.is_relative_to(folder)]
            layer = _write(scratch / str(number), {path.relative_to(folder): stand_ins[path] for path in own})
            if self.staged and folder == self.root:
                shutil.copytree(self.staged, layer, dirs_exist_ok=True)
            if self.overlay:
                arguments += _overlay(folder, layer)
            else:
                _copy_around(folder, layer, stop)
                arguments += ["--bind", str(layer), str(folder)]
        lists = _write(scratch / "lists", {Path(name): data for name, data in git.lists.items()})
        empty = scratch / "empty"
        empty.touch()
        for path in [*_private_settings(), *private.own_folders]:
            arguments += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", str(empty), str(path)]
        return [*arguments, "--ro-bind", str(lists), str(LISTS)]


def _start_script(git: GitView, runs_git: bool) -> str:
    """Git is prepared first. If that fails, a command that needs git does not run."""
    steps = [f"{step} || exit" if runs_git else step for step in git.script]
    return "\n".join([*steps, f"echo {STARTED}", f'exec {SHELL} -c "$1"'])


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
        remedy = APPARMOR_REMEDY.format(os.path.realpath(program)) if _APPARMOR.search(problem) else ""
        raise BlockedSandbox(f"There is no sandbox: bubblewrap cannot start here ({problem}).{remedy}")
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


def _overlay(folder: Path, *above: Path) -> list[str]:
    layers = [word for layer in (folder, *above) for word in ("--overlay-src", str(layer))]
    return [*layers, "--tmp-overlay", str(folder)]


def _write(folder: Path, files: Mapping[Path, bytes]) -> Path:
    folder.mkdir()
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def _private_settings() -> Iterator[Path]:
    """What in /etc only its owner may read. It matters when Handrail runs as root."""
    for folder, folders, names in os.walk("/etc"):
        for path in [Path(folder, name) for name in folders + names]:
            if os.access(path, os.R_OK) and not path.lstat().st_mode & stat.S_IROTH:
                yield path
                if path.name in folders:
                    folders.remove(path.name)


def _is_larger(root: Path, limit: int) -> bool:
    for folder, _, names in os.walk(root):
        limit -= sum(Path(folder, name).lstat().st_size for name in names)
        if limit < 0:
            return True
    return False


def _copy_around(folder: Path, target: Path, stop: threading.Event) -> None:
    """Copy all but the files that `target` has already."""

    def left_out(inner: str, names: list[str]) -> list[str]:
        if stop.is_set():
            raise Cancelled
        return [name for name in names if not can_copy(Path(inner, name))]

    def can_copy(path: Path) -> bool:
        ordinary = os.access(path, os.R_OK) and (path.is_file() or path.is_dir())
        is_replaced = (target / path.relative_to(folder)).is_file()
        return path != target.parent and not is_replaced and (path.is_symlink() or ordinary)

    shutil.copytree(folder, target, symlinks=True, ignore=left_out, dirs_exist_ok=True)
