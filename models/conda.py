"""Installing conda-forge's build of Ollama into the cache, with no root and no conda."""

import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

from ..core.errors import ModelError
from ..core.events import Emit, Progress
from ..core.folders import cache_folder
from ..core.text import clip
from .relay import relay

OLLAMA = "ollama >=0.24"


def installed_program() -> Path | None:
    return _program() if _finished_mark().exists() and _program().exists() else None


def install_ollama(emit: Emit) -> Path:
    # Whatever an interrupted install left behind is incomplete.
    shutil.rmtree(_prefix(), ignore_errors=True)
    downloads = cache_folder() / "downloads" / "conda"
    try:
        with closing(relay(_install(downloads))) as steps:
            for step in filter(None, steps):
                emit(step)
    except Exception as error:  # py-rattler's errors share no base class.
        cause = clip(" ".join(str(error).split()), 300)
        raise ModelError(
            f"Cannot download Ollama from conda-forge: {cause}. "
            "Check the network, or install Ollama yourself (ollama.com) and try again."
        ) from None
    _finished_mark().touch()
    shutil.rmtree(downloads, ignore_errors=True)
    return _program()


async def _install(downloads: Path) -> AsyncIterator[Progress]:
    import rattler

    label = "Installing Ollama from conda-forge"
    yield Progress(label, 0, 2, "steps")
    machine = [package.into_generic() for package in rattler.VirtualPackage.detect()]
    # A Mac's build uses its GPU anyway. Elsewhere the CUDA build is a far larger download.
    has_gpu = sys.platform == "darwin" or any(package.name.normalized == "__cuda" for package in machine)
    client = rattler.Client.default_client()
    records = await rattler.solve(
        ["conda-forge"],
        [OLLAMA if has_gpu else f"{OLLAMA} cpu*"],
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", client=client),
        virtual_packages=machine,
    )
    yield Progress(label, 1, 2, "steps")
    await rattler.install(
        records, _prefix(), cache_dir=downloads / "packages", client=client, show_progress=False
    )
    yield Progress(label, 2, 2, "steps")


def _prefix() -> Path:
    return cache_folder() / "ollama"


def _program() -> Path:
    return _prefix() / ("Library/bin/ollama.exe" if sys.platform == "win32" else "bin/ollama")


def _finished_mark() -> Path:
    return _prefix() / ".installed"
