"""From settings to a model that is ready to answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..core.errors import ModelError, UsageError
from ..core.events import Emit, Notice, ignore
from ..core.extras import require_extra
from ..core.model import Model
from ..core.settings import Settings
from . import address, catalog, embedding_files, inventory, managed, sizing
from .catalog import Offer
from .errors import ServerDown
from .inventory import Installed
from .pulling import pull
from .server import Server, identify

Choose = Callable[[Sequence[Offer]], str | None]


def connect(settings: Settings, emit: Emit = ignore, choose: Choose | None = None) -> Model:
    """Find or start a server, and download the model if it was named or chosen."""
    name = (settings.model or "").strip()
    server = existing_server(settings, emit)
    if not name and server and (model := default_model(server, inventory.installed(server), settings)):
        return open_model(server, model, settings, emit)
    if not name:
        name = _ask_for_model(server, choose)
    server = server or start_server(name, settings, emit)
    return open_model(server, _obtain(server, name, emit), settings, emit)


def existing_server(settings: Settings, emit: Emit = ignore) -> Server | None:
    """The user's server. With none configured or running, the managed one if that needs no download."""
    urls = address.server_urls(settings.base_url or address.DEFAULT_URL)
    if managed.running_url() in urls:
        return _managed_server(settings, emit)
    failures: list[ServerDown] = []
    for url in urls:
        try:
            return identify(
                Server(url, authorization=address.authorization(settings), timeout=settings.timeout)
            )
        except ServerDown as failure:
            failures.append(failure)
    if settings.base_url:
        raise failures[0]
    return _managed_server(settings, emit) if managed.program() else None


def start_server(name: str, settings: Settings, emit: Emit) -> Server:
    """The managed server, for a model that is about to be downloaded."""
    catalog.ollama_tag(name)  # A malformed name should fail before Ollama is downloaded for it.
    return _managed_server(settings, emit)


def default_model(server: Server, models: Sequence[Installed], settings: Settings) -> Installed | None:
    """The installed model that a turn would use: the one named, else the best."""
    if name := (settings.model or "").strip():
        return _find(server, models, name)
    return inventory.best(server, models, _memory_gb(server))


def not_installed(server: Server, models: Sequence[Installed], name: str) -> str:
    missing = f"The server at {server.url} has no model {name}."
    if close := inventory.close_names(models, name):
        return f"{missing} Did you mean {' or '.join(close[:3])}?"
    if server.kind == "openai" and models:
        return f"{missing} It has {', '.join(model.name for model in models[:5])}."
    return missing


def open_model(server: Server, model: Installed, settings: Settings, emit: Emit = ignore) -> Model:
    details = inventory.details(server, model)
    if not details.chats:
        raise ModelError(f"{model.name} cannot chat. `handrail models` lists the models that can.")
    traits = sizing.fit(details, settings, gpu=server.is_local and sizing.has_gpu())
    # The clients are imported late: each takes most of a second, and only one is needed.
    if server.kind == "ollama":
        from .ollama_client import OllamaModel

        revive = (lambda: managed.start(emit)) if server.managed else None
        return OllamaModel(server, model.tag, traits, settings.seed, emit, revive)
    try:
        require_extra("openai", "langchain_openai")
    except UsageError as missing:
        raise ModelError(f"{server.url} is an OpenAI-compatible server. {missing}") from None
    from .openai_client import OpenAIModel

    return OpenAIModel(server, model.tag, traits, settings.seed, emit)


def _find(server: Server, models: Sequence[Installed], name: str) -> Installed | None:
    return inventory.find(models, catalog.ollama_tag(name) if server.kind == "ollama" else name)


def _managed_server(settings: Settings, emit: Emit) -> Server:
    return replace(identify(Server(managed.start(emit), timeout=settings.timeout)), managed=True)


def _memory_gb(server: Server | None) -> float | None:
    """Unknown for a server on another machine."""
    return catalog.memory_gb() if server is None or server.is_local else None


def _ask_for_model(server: Server | None, choose: Choose | None) -> str:
    if server and server.kind == "openai":
        raise ModelError(f"The server at {server.url} has no chat model. Load one there.")
    offers = catalog.offers(_memory_gb(server))
    if choose and (name := choose(offers)):
        return name
    options = " or ".join(f"--model {offer.name} ({offer.download}, {offer.note})" for offer in offers)
    where = f" at {server.url}" if server and not server.managed else ""
    raise ModelError(
        f"No suitable model is installed{where}. Name one to download it: {options}. "
        f"An embedding model for search ({embedding_files.SIZE}) comes with it."
    )


def _obtain(server: Server, name: str, emit: Emit) -> Installed:
    models = inventory.installed(server)
    if model := _find(server, models, name):
        if model.unsuitable == "cloud":
            emit(Notice(f"{name} is a cloud model: Ollama sends your questions and code to its host."))
        return model
    missing = not_installed(server, models, name)
    if server.kind == "openai":
        raise ModelError(f"{missing} Name one of its models with --model.")
    if inventory.other_tags(models, name) and not catalog.source(name):
        raise ModelError(f"{missing} To download {name}:latest, run: handrail models pull {name}")
    try:
        return pull(server, name, emit)
    except ModelError as error:
        raise ModelError(
            f"{missing} {error}" if inventory.close_names(models, name) else str(error)
        ) from None
