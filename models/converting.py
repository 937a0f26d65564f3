"""Having Ollama make a model of downloaded files, and leaving no other copy behind."""

import hashlib
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ..core.events import Emit, Progress
from . import hub, managed
from .catalog import short_name
from .chat_template import ChatTemplate
from .errors import ServerRefused
from .inventory import UNFINISHED
from .server import SLOW_WORK_SECONDS, Json, Server

# Below about a billion parameters, four bits a weight cost too much accuracy.
SMALL_MODEL_BYTES = 2 * 10**9
STEPS = 3
_NO_WEIGHTS = (2).to_bytes(8, "little") + b"{}"


def can_convert(server: Server, config: bytes) -> bool:
    """Whether this Ollama knows the architecture. It is asked to convert the model without any weights."""
    files = {"config.json": config, "model.safetensors": _NO_WEIGHTS}
    digests = {name: f"sha256:{hashlib.sha256(content).hexdigest()}" for name, content in files.items()}
    trial = f"{UNFINISHED}/trial"
    with _leaving_nothing(server, trial) as uploaded:
        uploaded += [digests[name] for name in files if _upload(server, files[name], digests[name])]
        try:
            _create(server, {"model": trial, "files": digests})
        except ServerRefused as refusal:
            return "unsupported architecture" not in refusal.reason
    return True


def create(
    server: Server, tag: str, files: Mapping[Path, str | None], chat: ChatTemplate, quantize: bool, emit: Emit
) -> None:
    """`files` has each file's SHA-256, where it is known. The tag appears only at the end."""
    label = f"Importing {short_name(tag)}"
    # The stage before it is a model too, so that it can be deleted.
    stage = f"{UNFINISHED}/full/{tag.partition('/')[2]}"
    small = sum(path.stat().st_size for path in files) < SMALL_MODEL_BYTES
    level = {"quantize": "q8_0" if small else "q4_K_M"} if quantize else {}
    emit(Progress(label, 0, STEPS, "steps"))
    digests = {path.name: f"sha256:{known or hub.sha256(path)}" for path, known in files.items()}
    with _leaving_nothing(server, stage) as uploaded:
        for path in files:
            with path.open("rb") as content:
                if _upload(server, content, digests[path.name]):
                    uploaded.append(digests[path.name])
        emit(Progress(label, 1, STEPS, "steps"))
        template = {"template": chat.for_ollama(), "parameters": {"stop": chat.stops}}
        _create(server, {"model": stage, "files": digests, **template})
        emit(Progress(label, 2, STEPS, "steps"))
        _create(server, {"model": tag, "from": stage, **level})
        if not quantize:
            uploaded.clear()  # The upload is the model.
    emit(Progress(label, STEPS, STEPS, "steps"))


def _create(server: Server, model: Json) -> None:
    for _status in server.follow("/api/create", model):
        pass


def _upload(server: Server, content: bytes | Iterable[bytes], digest: str) -> bool:
    """False when the server has the file already."""
    with server.explaining(), server.client(SLOW_WORK_SECONDS) as client:
        if client.head(f"/api/blobs/{digest}").is_success:
            return False
        server.checked(client.post(f"/api/blobs/{digest}", content=content))
    return True


@contextmanager
def _leaving_nothing(server: Server, stage: str) -> Generator[list[str]]:
    """Deletes the stage at the end, and the uploads whose digests were put in the list."""
    uploaded: list[str] = []
    try:
        yield uploaded
    finally:
        with suppress(httpx.HTTPError), server.client() as client:
            client.request("DELETE", "/api/delete", json={"model": stage})
        # No request deletes an upload. Any other server prunes them when it is restarted.
        if server.managed:
            for digest in uploaded:
                (managed.models_folder() / "blobs" / digest.replace(":", "-")).unlink(missing_ok=True)
