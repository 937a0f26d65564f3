"""What the configured server and model really support, found by trying them."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..core.errors import ModelError
from ..core.events import Emit
from ..core.model import Model, ModelReply, ModelRequest
from ..core.settings import Settings
from . import connect, inventory
from .catalog import RECOMMENDED, STARTER
from .errors import PromptTooLong
from .server import Json

# The prompt does not mention it, so only a server that decodes under the schema can give it.
_WORD = "handrail"
_SCHEMA: Json = {
    "title": "review",
    "type": "object",
    "properties": {"word": {"const": _WORD}},
    "required": ["word"],
    "additionalProperties": False,
}
# A server that does not refuse would have to read the whole of the long prompt.
MAX_TRIED_WINDOW = 32_768


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "note", "problem"]
    detail: str


def check_server(settings: Settings, emit: Emit) -> Iterator[Check]:
    """Downloads nothing. It ends at the first problem, since each check needs the ones before."""
    stage = "server"
    try:
        server = connect.existing_server(settings, emit)
        if server is None:
            yield Check(stage, "note", "None is running. Handrail downloads and starts Ollama on first use.")
            return
        yield Check(stage, "ok", server.description)

        stage, name = "model", (settings.model or "").strip()
        models = inventory.installed(server)
        found = connect.default_model(server, models, settings)
        if found is None:
            if not name:
                raise ModelError("None that can chat is installed. See `handrail models`.")
            advice = f"Run: handrail models pull {name}" if server.kind == "ollama" else "Load it there."
            raise ModelError(f"{connect.not_installed(server, models, name)} {advice}")
        model = connect.open_model(server, found, settings, emit)
        remark = f": for trying things out. {RECOMMENDED} is recommended." if model.name == STARTER else ""
        yield Check(stage, "ok", model.name + remark)
        limit = inventory.details(server, found).window
        yield _check_window(model, limit, settings.chosen("window") or model.window)
        turn = settings.for_turn(model)
        yield Check("evidence", "ok", f"{turn.context_tokens} tokens a prompt")
        yield Check(
            "thinking",
            "ok",
            "Can be switched on." if turn.can_think else "Not offered by this model and server.",
        )

        stage = "streaming"
        yield _check_streaming(model)
        stage = "schemas"
        yield _check_schemas(model)
        stage = "odds"
        yield _check_odds(model)
        stage = "long prompts"
        if limit and (served := model.window if server.kind == "ollama" else limit) <= MAX_TRIED_WINDOW:
            yield _check_long_prompts(model, served)
    except ModelError as error:
        yield Check(stage, "problem", str(error))


def _check_window(model: Model, limit: int | None, wanted: int) -> Check:
    if limit is None:
        return Check("window", "note", f"The server does not tell. Make sure that it has {wanted} tokens.")
    if limit < wanted:
        return Check("window", "note", f"{limit} tokens: the model has less than --window asks ({wanted}).")
    return Check("window", "ok", f"{model.window} tokens, of {limit} that the model has")


def _check_streaming(model: Model) -> Check:
    arrivals: list[float] = []
    request = _request("Count from one to ten in words.", max_tokens=24)
    reply = model.complete(request, lambda text: arrivals.append(time.monotonic()) if text else None)
    if not reply["text"]:
        return Check("streaming", "problem", "The reply was blank. Try another --model.")
    if len(arrivals) < 2:
        return Check("streaming", "note", "The reply came in one piece, so drafts appear all at once.")
    return Check("streaming", "ok", f"{len(arrivals)} pieces in {arrivals[-1] - arrivals[0]:.1f} s")


def _check_schemas(model: Model) -> Check:
    if _parsed(model.complete(_request("Say hello.", 24, _SCHEMA), lambda _: None)) == {"word": _WORD}:
        return Check("schemas", "ok", "Decisions are decoded under their schema.")
    return Check("schemas", "note", "The server ignores them. Decisions are validated and retried once.")


def _check_odds(model: Model) -> Check:
    if "odds" in model.complete({**_request("Say yes.", max_tokens=4), "odds": True}, lambda _: None):
        return Check("odds", "ok", "The server gives a word's probability.")
    return Check("odds", "note", "The server gives no probabilities, so reviews go by the model's verdict.")


def _check_long_prompts(model: Model, served: int) -> Check:
    try:
        model.complete(_request("one two " * served, max_tokens=4), lambda _: None)
    except PromptTooLong:
        return Check("long prompts", "ok", "Refused, not cut silently.")
    return Check("long prompts", "note", "The server cuts them silently. Update it, or raise --window.")


def _request(prompt: str, max_tokens: int, schema: Json | None = None) -> ModelRequest:
    return {
        "purpose": "review" if schema else "draft",
        "messages": [{"role": "user", "content": prompt}],
        "schema": schema,
        "temperature": 0,
        "max_tokens": max_tokens,
    }


def _parsed(reply: ModelReply) -> object:
    try:
        return json.loads(reply["text"])
    except ValueError:
        return None
