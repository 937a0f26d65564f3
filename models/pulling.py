"""Getting a model into an Ollama server."""

from ..core.errors import ModelError
from ..core.events import Emit, Notice, Progress
from . import catalog, embedding_files, inventory
from .errors import ServerRefused
from .inventory import Installed
from .server import Server


def pull(server: Server, name: str, emit: Emit) -> Installed:
    if server.kind != "ollama":
        raise ModelError(
            f"Only Ollama can download models, and {server.url} is not Ollama. Load {name} there."
        )
    tag = catalog.ollama_tag(name)
    if source := catalog.source(name):
        from .importing import import_model

        import_model(server, source, tag, emit)
    else:
        _pull_tag(server, name, emit)
    if model := inventory.find(inventory.installed(server), tag):
        embedding_files.download_if_possible(emit)
        return model
    raise ModelError(f"The server at {server.url} took {name} but does not list it. See the server's log.")


def _pull_tag(server: Server, name: str, emit: Emit) -> None:
    emit(Notice(f"Pulling {name} through Ollama."))
    finished: set[str] = set()
    try:
        for status in server.follow("/api/pull", {"model": name}):
            layer, done, total = str(status.get("digest")), status.get("completed", 0), status.get("total")
            if isinstance(done, int) and isinstance(total, int) and total and layer not in finished:
                emit(Progress(f"Downloading {name}", done, total, "bytes"))
                if done >= total:
                    finished.add(layer)
    except ServerRefused as refusal:
        raise ModelError(
            f"The server at {server.url} could not pull {name}: {refusal.reason}. "
            "Check the name and the network. `handrail models` suggests some names."
        ) from None
