"""Importing a Hugging Face model's safetensors weights into Ollama."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import httpx

from ..core.errors import ModelError
from ..core.events import Emit, Progress
from ..core.folders import cache_folder
from . import hub, inventory, managed
from .catalog import short_name
from .chat_template import ChatLayout, UnusableTemplate, learn_layout
from .errors import ServerRefused
from .hub import HubFile
from .server import SLOW_WORK_SECONDS, Server

# Below about a billion parameters, four bits a weight cost too much accuracy.
SMALL_MODEL_BYTES = 2 * 10**9
# The download, Ollama's copy of it, the conversion and its temporary file, and the quantized model.
COPIES_ON_DISK = 4.5
PROGRESS_STEPS = 500


def import_model(server: Server, repository: str, tag: str, emit: Emit) -> None:
    with managed.one_at_a_time("import", "import a model", emit):
        if inventory.find(inventory.installed(server), tag):
            return
        files = hub.list_files(repository)
        weights = [file for file in files if file.is_weights]
        if not weights:
            raise _refusal(repository, "it has no safetensors weights")
        downloads = cache_folder() / "downloads" / repository.replace("/", "--")
        folder = downloads / weights[0].revision
        folder.mkdir(parents=True, exist_ok=True)

        # The small files come first: they may show that the weights are not worth downloading.
        for file in set(files) - set(weights):
            hub.download(file, folder, lambda _: None)
        layout = _layout(repository, folder)
        size = sum(file.size for file in weights)
        _check_room(folder, size)
        _download(weights, folder, f"Downloading {short_name(tag)}", emit)
        try:
            _create(server, tag, files, folder, layout, emit)
        except ServerRefused as refusal:
            raise _refusal(repository, f"Ollama cannot convert it ({refusal.reason})") from None
        shutil.rmtree(downloads, ignore_errors=True)


def _refusal(repository: str, reason: str) -> ModelError:
    return ModelError(
        f"Cannot import {repository}: {reason}. Name an instruction-tuned model, or an Ollama tag instead."
    )


def _layout(repository: str, folder: Path) -> ChatLayout:
    try:
        tokenizer = json.loads((folder / "tokenizer_config.json").read_bytes())
        if (template := folder / "chat_template.jinja").exists():
            tokenizer["chat_template"] = template.read_text(encoding="utf-8")
        return learn_layout(tokenizer)
    except UnusableTemplate as problem:
        raise _refusal(repository, str(problem)) from None
    except (FileNotFoundError, ValueError, LookupError, AttributeError):
        raise _refusal(repository, "it has no readable tokenizer_config.json") from None


def _check_room(folder: Path, size: int) -> None:
    needed = size * COPIES_ON_DISK - sum(path.stat().st_size for path in folder.iterdir())
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ModelError(
            f"The import needs {needed / 1e9:.1f} GB, and {cache_folder()} has {free / 1e9:.1f} GB. "
            "Free some space, or move the cache with HANDRAIL_CACHE."
        )


def _download(weights: Sequence[HubFile], folder: Path, label: str, emit: Emit) -> None:
    total = sum(file.size for file in weights)
    earlier = reported = 0

    def report(size: int) -> None:
        nonlocal reported
        if reported + total / PROGRESS_STEPS <= earlier + size < total:
            reported = earlier + size
            emit(Progress(label, reported, total, "bytes"))

    emit(Progress(label, 0, total, "bytes"))
    for file in weights:
        hub.download(file, folder, report)
        earlier += file.size
    emit(Progress(label, total, total, "bytes"))


def _create(
    server: Server, tag: str, files: Sequence[HubFile], folder: Path, layout: ChatLayout, emit: Emit
) -> None:
    label = f"Importing {short_name(tag)}"
    small = sum(file.size for file in files) < SMALL_MODEL_BYTES
    # Quantizing in one step would leave the full-size conversion on disk. Deleting this model removes it.
    unquantized = f"{inventory.UNFINISHED}/{tag.partition('/')[2]}"
    digests: dict[str, str] = {}
    try:
        emit(Progress(label, 0, 3, "steps"))
        for file in files:
            digests[file.name] = _upload(server, folder / file.name, file.sha256)
        emit(Progress(label, 1, 3, "steps"))
        described = {"template": layout.for_ollama(), "parameters": {"stop": layout.stops}}
        list(server.follow("/api/create", {"model": unquantized, "files": digests, **described}))
        emit(Progress(label, 2, 3, "steps"))
        quantize = "q8_0" if small else "q4_K_M"
        list(server.follow("/api/create", {"model": tag, "from": unquantized, "quantize": quantize}))
    finally:
        with suppress(httpx.HTTPError), server.client() as client:
            client.request("DELETE", "/api/delete", json={"model": unquantized})
        # No request deletes an upload. Any other server prunes them when it is restarted.
        if server.managed:
            for digest in digests.values():
                (managed.models_folder() / "blobs" / digest.replace(":", "-")).unlink(missing_ok=True)
    emit(Progress(label, 3, 3, "steps"))


def _upload(server: Server, path: Path, known_sha256: str | None) -> str:
    digest = f"sha256:{known_sha256 or hub.sha256(path)}"
    with server.explaining(), server.client(SLOW_WORK_SECONDS) as client, path.open("rb") as content:
        if not client.head(f"/api/blobs/{digest}").is_success:
            server.checked(client.post(f"/api/blobs/{digest}", content=content))
    return digest
