"""Importing a Hugging Face model's safetensors weights into Ollama."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import ModelError
from ..core.events import Emit, Progress
from ..core.folders import cache_folder
from . import hub, inventory, managed
from .catalog import short_name
from .chat_template import ChatLayout, UnusableTemplate, learn_layout
from .converting import convert
from .errors import ServerRefused
from .hub import HubFile
from .server import Server

# The download, Ollama's copy of it, the conversion and its temporary file, and the quantized copies.
COPIES_ON_DISK = 5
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
            convert(server, tag, files, folder, layout, emit)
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
