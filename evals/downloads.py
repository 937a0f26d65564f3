"""Published projects at pinned versions, fetched once with pip, npm or git."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from handrail.core.folders import cache_folder

PINNED = re.compile(
    r"(?:pypi|wheel):\w[\w.-]*==\w[\w.+]*"
    r"|npm:(?:@[\w.-]+/)?\w[\w.-]*@\d[\w.+-]*"
    r"|git:\w[\w-]*/\w[\w.-]*@[0-9a-f]{40}"
)
FORMS = "pypi:NAME==VERSION, wheel:NAME==VERSION, npm:NAME@VERSION or git:OWNER/REPO@COMMIT"


class DownloadError(Exception):
    """A package could not be fetched."""


def fetch(spec: str) -> Path:
    """The project's folder.

    `pypi:click==8.1.7` is an sdist, and `wheel:click==8.1.7` and `npm:express@4.21.2` are what they say.
    `git:OWNER/REPO@COMMIT`, with the full hash, is a clone from GitHub whose history ends at that commit.
    """
    if not PINNED.fullmatch(spec):
        raise DownloadError(f"{spec!r} is not {FORMS}.")
    registry, package = spec.split(":")
    folder = cache_folder() / "evals" / registry / re.sub(r"==|[@/]", "-", package.lstrip("@"))
    if registry == "git":
        return made_once(folder, lambda scratch: _clone(package, scratch))
    return made_once(folder, lambda scratch: _unpack(_download(registry, package, scratch)))


def made_once(folder: Path, make: Callable[[Path], Path]) -> Path:
    """If the folder is missing, `make` builds it inside a scratch folder and says where."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            # Made beside its place and then renamed, so that a cut-off download leaves nothing.
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                make(Path(scratch)).rename(folder)
    return folder


def _clone(package: str, folder: Path) -> Path:
    repository, commit = package.split("@")
    clone = folder / "clone"
    clone.mkdir()
    # Fetching the one commit leaves later history out, so that "the last change" stays the same.
    for arguments in (
        ["init", "--initial-branch=main"],
        ["fetch", "--no-tags", f"https://github.com/{repository}", commit],
        ["-c", "core.autocrlf=false", "reset", "--hard", commit],
    ):
        _run("git", arguments, clone, package)
    return clone


def _download(registry: str, package: str, folder: Path) -> Path:
    if registry == "npm":
        _run("npm", ["pack", "--ignore-scripts", package], folder, package)
    else:
        form = "--only-binary" if registry == "wheel" else "--no-binary"
        name = package.partition("==")[0]
        _run("pip", ["download", "--no-deps", "--dest", ".", form, name, package], folder, package)
    return next(folder.iterdir())


def _run(client: str, arguments: list[str], folder: Path, package: str) -> None:
    program = shutil.which(client)
    if program is None:
        raise DownloadError(f"Fetching {package} needs {client}, which is not on PATH.")
    run = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise DownloadError(f"{client} could not fetch {package}:\n{run.stderr.strip()[-1000:]}")


def _unpack(archive: Path) -> Path:
    target = archive.parent / "unpacked"
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            wheel.extractall(target)
        return target
    with tarfile.open(archive) as tarball:
        tarball.extractall(target, filter="data")
    return next(path for path in target.iterdir() if path.is_dir())
