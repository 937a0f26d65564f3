"""Importing a Hugging Face model into Ollama. Whatever can rule it out is checked before its weights come."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..core.errors import ModelError
from ..core.events import Emit, Progress
from ..core.folders import cache_folder
from . import gguf_files, hub, inventory, managed
from .catalog import Source, short_name
from .chat_template import learn_template
from .converting import can_convert, create
from .errors import ServerRefused, Unimportable
from .gguf_writing import Blueprint, blueprint, write_gguf
from .hub import HubFile, Listing
from .server import Json, Server

# The download, its conversion, Ollama's copy, and the quantized file with its temporary one.
COPIES_WHEN_CONVERTED = 5
COPIES_OF_GGUF = 2
_SMALL_FILES = (
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "merges.txt",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "vocab.json",
)
# Ollama's converter reads these two. Other packed weights (AWQ, GPTQ, MLX) it does not.
_READABLE_PACKING = ("fp8", "mxfp4")
_TAKE_GGUF = "Name a GGUF repository of it, or an Ollama tag instead"


def import_model(server: Server, source: Source, tag: str, emit: Emit) -> None:
    with managed.one_at_a_time("import", "import a model", emit):
        if inventory.find(inventory.installed(server), tag):
            return
        listing = hub.list_files(source.repository)
        folder = cache_folder() / "downloads" / source.repository.replace("/", "--")
        job = _Import(server, tag, listing, folder / listing.revision, emit)
        try:
            job.run(source.level)
        except Unimportable as problem:
            raise ModelError(f"Cannot import {source.repository}: {problem}") from None
        except ServerRefused as refusal:
            raise ModelError(
                f"Cannot import {source.repository}: Ollama refuses it ({refusal.reason}). "
                "Update Ollama, or name an Ollama tag instead."
            ) from None
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class _Import:
    server: Server
    tag: str
    listing: Listing
    folder: Path
    emit: Emit

    def run(self, level: str | None) -> None:
        packed = gguf_files.weights_among(self.listing.names)
        shards = [name for name in self.listing.names if hub.is_safetensors(name)]
        if level and not packed:
            raise Unimportable("it has no GGUF files to choose from", f"Leave out :{level}")
        if not shards and not packed:
            raise Unimportable("it has no safetensors or GGUF weights")
        self.folder.mkdir(parents=True, exist_ok=True)
        if shards and not level:
            self._from_safetensors([self.listing.file(name) for name in shards])
        else:
            self._from_gguf(self.listing.file(gguf_files.choose(packed, level)))

    def _from_gguf(self, file: HubFile) -> None:
        self._check_room(file.size * COPIES_OF_GGUF)
        label = f"Checking {short_name(self.tag)}"
        self.emit(Progress(label, 0, 1, "steps"))
        start = hub.download_start(file, self.folder, gguf_files.HEADER_BYTES)
        chat = learn_template(gguf_files.chat_settings(start))
        self.emit(Progress(label, 1, 1, "steps"))
        self._download([file])
        files = {self.folder / file.name: file.sha256}
        create(self.server, self.tag, files, chat, quantize=False, emit=self.emit)

    def _from_safetensors(self, shards: Sequence[HubFile]) -> None:
        small = [self.listing.file(name) for name in self.listing.names if name in _SMALL_FILES]
        for file in small:
            hub.download(file, self.folder, lambda _: None)
        settings = self._read("tokenizer_config.json")
        if (template := self.folder / "chat_template.jinja").exists():
            settings["chat_template"] = template.read_text(encoding="utf-8", errors="replace")
        chat = learn_template(settings)
        config = self._read("config.json")
        tokenizer = self._read("tokenizer.json") if "tokenizer.json" in self.listing.names else {}
        plan = blueprint(config, tokenizer, settings)
        if plan is None:
            self._check_ollama_converts(config)
        self._check_room(sum(file.size for file in shards) * COPIES_WHEN_CONVERTED)
        self._download(shards)
        if plan is None:
            files = {self.folder / file.name: file.sha256 for file in [*small, *shards]}
        else:
            files = {self._write(plan, shards): None}
        create(self.server, self.tag, files, chat, quantize=True, emit=self.emit)

    def _check_ollama_converts(self, config: Json) -> None:
        packing = config.get("quantization_config") or config.get("quantization")
        if packing and not any(method in str(packing) for method in _READABLE_PACKING):
            raise Unimportable("its weights are packed for another program", _TAKE_GGUF)
        if not {"tokenizer.json", "tokenizer.model"}.intersection(self.listing.names):
            raise Unimportable("it has no tokenizer.json or tokenizer.model", _TAKE_GGUF)
        if not config.get("architectures"):
            raise Unimportable("its config.json names no architecture", _TAKE_GGUF)
        if not can_convert(self.server, (self.folder / "config.json").read_bytes()):
            kind = self.server.quoted(str(config["architectures"][0]))
            raise Unimportable(f"neither Handrail nor this Ollama can convert this {kind}", _TAKE_GGUF)

    def _write(self, plan: Blueprint, shards: Sequence[HubFile]) -> Path:
        label, target = f"Converting {short_name(self.tag)}", self.folder / "converted.gguf"
        paths = [self.folder / file.name for file in shards]
        try:
            write_gguf(plan, paths, target, lambda done, of: self.emit(Progress(label, done, of, "steps")))
        except (ValueError, LookupError) as error:
            cause = self.server.quoted(str(error))
            raise Unimportable(f"its weights cannot be converted ({cause})", _TAKE_GGUF) from None
        return target

    def _read(self, name: str) -> Json:
        try:
            content = json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            content = None
        if not isinstance(content, dict):
            raise Unimportable(f"it has no readable {name}")
        return cast(Json, content)

    def _check_room(self, size: int) -> None:
        needed = size - sum(path.stat().st_size for path in self.folder.iterdir())
        if (free := shutil.disk_usage(self.folder).free) < needed:
            raise ModelError(
                f"The import needs {needed / 1e9:.1f} GB, and {cache_folder()} has {free / 1e9:.1f} GB. "
                "Free some space, or move the cache with HANDRAIL_CACHE."
            )

    def _download(self, files: Sequence[HubFile]) -> None:
        hub.download_all(files, self.folder, f"Downloading {short_name(self.tag)}", self.emit)
