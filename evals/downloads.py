"""Published packages at pinned versions, fetched with pip or npm and unpacked once."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

from filelock import FileLock

from handrail.core.folders import cache_folder

PINNED = re.compile(r"(?:pypi|wheel):\w[\w.-]*==\w[\w.+]*|npm:(?:@[\w.-]+/)?\w[\w.-]*@\d[\w.+-]*")


class DownloadError(Exception):
    """A package could not be fetched."""


def fetch(spec: str) -> Path:
    """The unpacked package: `pypi:click==8.1.7` (its sdist), `wheel:click==8.1.7` or `npm:express@4.21.2`."""
    if not PINNED.fullmatch(spec):
        raise DownloadError(f"{spec!r} is not pypi:NAME==VERSION, wheel:NAME==VERSION or npm:NAME@VERSION.")
    registry, package = spec.split(":")
    folder = cache_folder() / "evals" / registry / re.sub(r"==|[@/]", "-", package.lstrip("@"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            # Unpacked beside its place and then renamed, so that a cut-off download leaves nothing.
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _unpack(_download(registry, package, Path(scratch))).rename(folder)
    return folder


def _download(registry: str, package: str, folder: Path) -> Path:
    if registry == "npm":
        client, arguments = "npm", ["pack", "--ignore-scripts", package]
    else:
        form = "--only-binary" if registry == "wheel" else "--no-binary"
        name = package.partition("==")[0]
        client, arguments = "pip", ["download", "--no-deps", "--dest", ".", form, name, package]
    program = shutil.which(client)
    if program is None:
        raise DownloadError(f"Fetching {package} needs {client}, which is not on PATH.")
    run = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise DownloadError(f"{client} could not fetch {package}:\n{run.stderr.strip()[-1000:]}")
    return next(folder.iterdir())


def _unpack(archive: Path) -> Path:
    target = archive.parent / "unpacked"
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            wheel.extractall(target)
        return target
    with tarfile.open(archive) as tarball:
        tarball.extractall(target, filter="data")
    return next(path for path in target.iterdir() if path.is_dir())
