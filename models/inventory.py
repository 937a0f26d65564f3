"""The models that a server has, and the best of them for answering."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from .catalog import RECOMMENDED, STARTER, SUGGESTIONS, short_name
from .server import Server

UNFINISHED = "hf-unfinished"
"""The namespace of a model whose import is under way, or was cut off."""

_NOT_FOR_CHAT = re.compile(r"embed|rerank|bert|minilm|\bbge\b|whisper", re.IGNORECASE)
_NOT_INSTRUCTED = re.compile(r"[:-](base|text)\b")
_CLOUD = re.compile(r"[:-]cloud$")
_BILLIONS = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b\b", re.IGNORECASE)
# A model takes more than its file once loaded, and the user's other programs need room too.
_MEMORY_SHARE = 0.6


@dataclass(frozen=True)
class Installed:
    tag: str
    size: int = 0
    unsuitable: str = ""
    """Why Handrail would never choose it by itself."""
    window: int | None = None
    parameters: float | None = None

    @property
    def name(self) -> str:
        return short_name(self.tag)


@dataclass(frozen=True)
class Details:
    window: int | None
    """The trained length on Ollama, and the served length elsewhere."""
    chats: bool = True
    parameters: float | None = None
    thinks: bool | None = None
    """None where the server does not tell."""
    drops_schemas: bool = False
    """Whether `/api/chat` ignores a schema unless the model thinks first."""
    file: str | None = None
    """Where the server keeps the weights."""


class _Family(BaseModel):
    family: str | None = None


class _Tag(BaseModel):
    name: str = ""
    model: str = ""
    size: int = 0
    remote_host: str | None = None
    details: _Family | None = None


class _Meta(BaseModel):
    n_params: int | None = None


class _Served(BaseModel):
    id: str
    meta: _Meta | None = None
    max_model_len: int | None = None
    context_length: int | None = None


class _Listing(BaseModel):
    models: list[_Tag] | None = None


class _ServedListing(BaseModel):
    data: list[_Served]


class _Shown(BaseModel):
    capabilities: list[str] | None = None
    modelfile: str = ""
    model_info: dict[str, object] | None = None


class _Generation(BaseModel):
    n_ctx: int | None = None


class _Properties(BaseModel):
    default_generation_settings: _Generation = _Generation()
    chat_template: str | None = None


class _Loaded(BaseModel):
    loaded_context_length: int | None = None


def installed(server: Server) -> list[Installed]:
    try:
        if server.kind == "ollama":
            return [_from_tag(tag) for tag in _Listing(**server.ask("/api/tags")).models or []]
        return [_from_served(model) for model in _ServedListing(**server.ask("/models")).data]
    except ValidationError:
        raise server.nonsense() from None


def details(server: Server, model: Installed) -> Details:
    try:
        if server.kind == "openai":
            # Only llama.cpp has this endpoint.
            root = replace(server, url=server.url.removesuffix("/v1"))
            served = _Properties(**root.ask_if_supported("/props"))
            return Details(
                window=served.default_generation_settings.n_ctx
                or model.window
                or _loaded_window(root, model),
                parameters=model.parameters or _parameters_in(model.tag),
                thinks="enable_thinking" in served.chat_template if served.chat_template else None,
            )
        shown = _Shown(**server.ask_if_supported("/api/show", {"model": model.tag}))
    except ValidationError:
        raise server.nonsense() from None
    facts = shown.model_info or {}
    length = next(
        (value for key, value in facts.items() if re.fullmatch(r"[^.]+\.context_length", key)), None
    )
    count = facts.get("general.parameter_count")
    thinks = "thinking" in (shown.capabilities or [])
    file = re.search(r"^FROM (.+)$", shown.modelfile, re.MULTILINE)
    return Details(
        window=length if isinstance(length, int) else None,
        chats=not shown.capabilities or "completion" in shown.capabilities,
        parameters=count if isinstance(count, int) else _parameters_in(model.tag),
        thinks=thinks,
        drops_schemas=thinks and _drops_schemas(server, shown.modelfile),
        file=file[1] if file else None,
    )


def best(server: Server, models: Sequence[Installed], memory_gb: float | None) -> Installed | None:
    """The recommended model, else the largest that fits in memory, else the smallest."""
    room = memory_gb * 1e9 * _MEMORY_SHARE if memory_gb else float("inf")
    dated = {offer.name for offer in SUGGESTIONS if offer.note.startswith("older")} | {STARTER}

    def rank(model: Installed) -> tuple[bool, bool, bool, int]:
        if model.size > room:
            return (False, False, False, -model.size)
        return (True, model.name == RECOMMENDED, model.name not in dated, model.size)

    suitable = sorted((model for model in models if not model.unsuitable), key=rank, reverse=True)
    return next((model for model in suitable if details(server, model).chats), None)


def find(models: Sequence[Installed], tag: str) -> Installed | None:
    wanted = tag.lower().removesuffix(":latest")
    return next((model for model in models if model.tag.lower().removesuffix(":latest") == wanted), None)


def other_tags(models: Sequence[Installed], name: str) -> list[str]:
    """The installed tags of a model that was named without one."""
    return [model.name for model in models if model.tag.lower().startswith(f"{name.lower()}:")]


def close_names(models: Sequence[Installed], name: str) -> list[str]:
    return other_tags(models, name.partition(":")[0]) or difflib.get_close_matches(
        name, [model.name for model in models]
    )


def _loaded_window(root: Server, model: Installed) -> int | None:
    """Only LM Studio has this endpoint."""
    return _Loaded(**root.ask_if_supported(f"/api/v0/models/{quote(model.tag)}")).loaded_context_length


def _drops_schemas(server: Server, modelfile: str) -> bool:
    """Ollama waited for the end of the thinking of a model with a built-in parser, even with thinking off."""
    version = tuple(map(int, re.findall(r"\d+", server.version)[:3]))
    # Harmony models always think, so the wait does end.
    return (0, 12, 4) <= version < (0, 31, 2) and bool(re.search(r"^PARSER (?!harmony)", modelfile, re.M))


def _from_tag(tag: _Tag) -> Installed:
    name = tag.name or tag.model
    family = tag.details and tag.details.family
    return Installed(name, tag.size, "cloud" if tag.remote_host else _objection(name, family or ""))


def _from_served(model: _Served) -> Installed:
    window = model.max_model_len or model.context_length
    return Installed(model.id, 0, _objection(model.id), window, model.meta.n_params if model.meta else None)


def _parameters_in(name: str) -> float | None:
    stated = _BILLIONS.search(name.replace("_", "-"))
    return float(stated[1]) * 1e9 if stated else None


def _objection(name: str, family: str = "") -> str:
    if _CLOUD.search(name):
        return "cloud"
    if name.startswith(f"{UNFINISHED}/"):
        return "unfinished import"
    if _NOT_FOR_CHAT.search(f"{name} {family}") or _NOT_INSTRUCTED.search(name):
        return "not for chat"
    return ""
