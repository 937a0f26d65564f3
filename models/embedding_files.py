"""The small model with which search compares meanings. `index.embedding` loads it."""

from pathlib import Path

from ..core.errors import ModelError
from ..core.events import Emit, Notice
from ..core.folders import cache_folder

NAME = "embedding"
SIZE = "99 MB"
PULL = f"handrail models pull {NAME}"
MAX_TOKENS = 320
_REPOSITORY = "ibm-granite/granite-embedding-small-english-r2"
# Stored indexes hold this revision's vectors.
_REVISION = "2ab6fa8ea2d674564defd37171ae19079b864b33"
_FILES = ("tokenizer.json", "config.json", "model.safetensors")


def folder() -> Path:
    return cache_folder() / NAME / _REVISION[:12]


def vocabulary_file() -> Path:
    return folder() / "tokenizer.json"


def graph_file() -> Path:
    return folder() / "model.onnx"


def is_installed() -> bool:
    return vocabulary_file().exists() and graph_file().exists()


def download(emit: Emit) -> None:
    from . import embedding_graph, hub, managed

    with managed.one_at_a_time(NAME, "download the embedding model", emit):
        if is_installed():
            return
        listing = hub.Listing(_REPOSITORY, _REVISION, _FILES)
        folder().mkdir(parents=True, exist_ok=True)
        files = [listing.file(name) for name in _FILES]
        hub.download_all(files, folder(), "Downloading the embedding model", emit)
        _, config, weights = (folder() / name for name in _FILES)
        partial = graph_file().with_suffix(".part")
        partial.write_bytes(embedding_graph.convert(config, weights, MAX_TOKENS))
        partial.replace(graph_file())
        weights.unlink()


def download_if_possible(emit: Emit) -> None:
    """Search works without it, so a failure here must not cost the user the chat model."""
    try:
        download(emit)
    except ModelError as error:
        emit(Notice(f"Search will match words only. {error} To try again: {PULL}"))
