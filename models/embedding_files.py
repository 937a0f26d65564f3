"""The small model with which search compares meanings. `index.embedding` loads it."""

from pathlib import Path

from ..core.errors import ModelError
from ..core.events import Emit, Notice
from ..core.folders import cache_folder

NAME = "embedding"
SIZE = "23 MB"
PULL = f"handrail models pull {NAME}"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Stored indexes hold this revision's vectors.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def folder() -> Path:
    return cache_folder() / NAME


def is_installed() -> bool:
    return all((folder() / Path(name).name).exists() for name in _FILES)


def download(emit: Emit) -> None:
    from . import hub, managed

    with managed.one_at_a_time(NAME, "download the embedding model", emit):
        if not is_installed():
            listing = hub.Listing(_REPOSITORY, _REVISION, _FILES)
            folder().mkdir(parents=True, exist_ok=True)
            files = [listing.file(name) for name in _FILES]
            hub.download_all(files, folder(), "Downloading the embedding model", emit)


def download_if_possible(emit: Emit) -> None:
    """Search works without it, so a failure here must not cost the user the chat model."""
    try:
        download(emit)
    except ModelError as error:
        emit(Notice(f"Search will match words only. {error} To try again: {PULL}"))
