"""Having Ollama turn downloaded weights into a quantized model, and leaving no other copy behind."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import httpx

from ..core.events import Emit, Notice, Progress
from . import hub, inventory, managed
from .catalog import short_name
from .chat_template import ChatLayout
from .hub import HubFile
from .inventory import UNFINISHED, Installed
from .server import SLOW_WORK_SECONDS, Json, Server
from .splitting import relabel, splitter_label

# Below about a billion parameters, four bits a weight cost too much accuracy.
SMALL_MODEL_BYTES = 2 * 10**9
STEPS = 4


def convert(
    server: Server, tag: str, files: Sequence[HubFile], folder: Path, layout: ChatLayout, emit: Emit
) -> None:
    """The tag appears only at the end. Each stage before it is a model too, so that it can be deleted."""
    label = f"Importing {short_name(tag)}"
    full_size, quantized = (f"{UNFINISHED}/{stage}/{tag.partition('/')[2]}" for stage in ("full", "small"))
    level = "q8_0" if sum(file.size for file in files) < SMALL_MODEL_BYTES else "q4_K_M"
    chat = {"template": layout.for_ollama(), "parameters": {"stop": layout.stops}}
    uploaded: list[str] = []
    try:
        emit(Progress(label, 0, STEPS, "steps"))
        digests = {file.name: f"sha256:{file.sha256 or hub.sha256(folder / file.name)}" for file in files}
        for name, digest in digests.items():
            if _upload(server, folder / name, digest):
                uploaded.append(digest)
        emit(Progress(label, 1, STEPS, "steps"))
        _create(server, {"model": full_size, "files": digests, **chat})
        emit(Progress(label, 2, STEPS, "steps"))
        _create(server, {"model": quantized, "from": full_size, "quantize": level})
        emit(Progress(label, 3, STEPS, "steps"))
        if corrected := _with_right_splitter(server, quantized, folder, emit):
            digest = f"sha256:{hub.sha256(corrected)}"
            _upload(server, corrected, digest)
            _create(server, {"model": tag, "files": {corrected.name: digest}, **chat})
        else:
            _create(server, {"model": tag, "from": quantized})
    finally:
        _clean_up(server, (full_size, quantized), uploaded)
    emit(Progress(label, STEPS, STEPS, "steps"))


def _create(server: Server, model: Json) -> None:
    for _status in server.follow("/api/create", model):
        pass


def _upload(server: Server, path: Path, digest: str) -> bool:
    """False when the server has the file already."""
    with server.explaining(), server.client(SLOW_WORK_SECONDS) as client, path.open("rb") as content:
        if client.head(f"/api/blobs/{digest}").is_success:
            return False
        server.checked(client.post(f"/api/blobs/{digest}", content=content))
    return True


def _with_right_splitter(server: Server, model: str, folder: Path, emit: Emit) -> Path | None:
    splitter = splitter_label(folder / "tokenizer.json")
    if splitter is None:
        return None
    # A server on another machine must not be able to name a file here and have it uploaded.
    file = inventory.details(server, Installed(model)).file if server.is_local else None
    if file is None or not os.access(file, os.R_OK):
        emit(
            Notice(
                "Ollama gives this model a tokenizer that reads code less well, and Handrail cannot reach "
                "the server's files to correct that. It can on the server of `handrail models serve`."
            )
        )
        return None
    corrected = folder / "model.gguf"
    return corrected if relabel(Path(file), corrected, splitter) else None


def _clean_up(server: Server, stages: Sequence[str], uploaded: Sequence[str]) -> None:
    with suppress(httpx.HTTPError), server.client() as client:
        for stage in stages:
            client.request("DELETE", "/api/delete", json={"model": stage})
    # No request deletes an upload. Any other server prunes them when it is restarted.
    if server.managed:
        for digest in uploaded:
            (managed.models_folder() / "blobs" / digest.replace(":", "-")).unlink(missing_ok=True)
