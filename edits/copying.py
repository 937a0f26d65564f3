"""Where there is no sandbox: a check in a temporary copy of the project. It is not confined."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import Cancelled
from ..tools.commands.private_files import PrivateFiles
from ..tools.commands.process import SHELL, Run, run_program
from ..tools.commands.sandbox import MAX_COPIED_BYTES, SandboxFault

# Installed packages and git's objects are many and never rewritten in place, so they are linked.
# Runners keep their caches in the folders of node_modules that start with a dot.
_SHARED = re.compile(r"(?:^|/)(?:site-packages/|\.git/objects/|node_modules/(?!\.(?!pnpm/)))")


def run_in_copy(
    root: Path,
    staged: Path,
    command: str,
    private: PrivateFiles,
    environment: Mapping[str, str],
    timeout: float,
    stop: threading.Event,
) -> Run:
    with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / root.name
        try:
            _copy(root, copy, private, stop)
            for file in (one for one in staged.rglob("*") if one.is_file()):
                place = copy / file.relative_to(staged)
                place.parent.mkdir(parents=True, exist_ok=True)
                place.unlink(missing_ok=True)
                shutil.copy2(file, place)
            above = next(
                (one / "node_modules" for one in root.parents if (one / "node_modules").is_dir()), None
            )
            if above:
                (copy.parent / "node_modules").symlink_to(above)
        except OSError as error:
            raise SandboxFault(f"the project could not be copied: {error.strerror}") from None

        def moved(text: str) -> str:
            return re.sub(rf"{re.escape(str(root))}(?![\w.-])", lambda _: str(copy), text)

        variables = {name: moved(value) for name, value in environment.items()}
        variables |= {
            "PYTHONDONTWRITEBYTECODE": "1",
            "CHECK_REAL_FOLDER": str(root),
            "CHECK_COPY_FOLDER": str(copy),
        }
        run = run_program([SHELL, "-c", moved(command)], copy, variables, timeout, stop)
    return replace(run, output=run.output.replace(str(copy), str(root)))


def _copy(root: Path, copy: Path, private: PrivateFiles, stop: threading.Event) -> None:
    secrets, room = set(private.secrets), MAX_COPIED_BYTES
    for folder, folders, names in os.walk(root):
        if stop.is_set():
            raise Cancelled
        here = Path(folder)
        there = copy / here.relative_to(root)
        there.mkdir()
        left_out = (*private.own_folders, copy.parent, here / "__pycache__")
        folders[:] = [name for name in folders if here / name not in left_out]
        is_shared = (
            bool(_SHARED.search(f"{here.relative_to(root).as_posix()}/")) and here.name != "node_modules"
        )
        for name in [*folders, *names]:
            if (here / name).is_symlink():
                (there / name).symlink_to(_link_target(here / name, root, copy))
            elif name in names:
                room -= _copy_file(here / name, there / name, secrets, is_shared)
        if room < 0:
            raise SandboxFault(f"the project is too large to copy (over {MAX_COPIED_BYTES:,} bytes)")


def _link_target(link: Path, root: Path, copy: Path) -> Path:
    """A link into the project, such as a workspace package's, leads into the copy."""
    target = Path(os.path.normpath(link.parent / link.readlink()))
    for place in (target, Path(os.path.realpath(target))):
        if place.is_relative_to(root):
            return copy / place.relative_to(root)
    return target


def _copy_file(source: Path, target: Path, secrets: Collection[Path], is_shared: bool) -> int:
    """The bytes that it took."""
    if source in secrets:
        target.touch()
    elif source.is_file() and os.access(source, os.R_OK):
        with suppress(OSError):
            if is_shared:
                target.hardlink_to(source)
                return 0
        return Path(shutil.copy2(source, target)).stat().st_size
    return 0
