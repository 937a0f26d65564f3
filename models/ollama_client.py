"""A model behind Ollama's native API, through langchain-ollama."""

import importlib
import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import httpx
from langchain_core.messages import AIMessage

from ..core.errors import ModelError
from ..core.events import Emit
from ..core.model import ModelReply, ModelRequest
from .catalog import short_name
from .client import (
    ODDS_TOKENS,
    Attempt,
    Piece,
    StreamingModel,
    first_odds,
    plain_messages,
    sampling,
    stream_pieces,
)
from .schemas import decodable
from .server import CONNECT_SECONDS, SLOW_WORK_SECONDS, Json, Server, tls_context
from .sizing import Traits

if TYPE_CHECKING:
    from langchain_ollama import ChatOllama

_READ_AT_IMPORT = ("OLLAMA_HOST", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE")
# Without these, Ollama silently drops the start of a prompt or reply that does not fit.
_WHOLE = {"truncate": False, "shift": False}
_PATIENT = httpx.Timeout(None, connect=CONNECT_SECONDS)


class OllamaModel(StreamingModel):
    def __init__(
        self,
        server: Server,
        tag: str,
        traits: Traits,
        seed: int | None,
        emit: Emit,
        revive: Callable[[], str] | None = None,
    ) -> None:
        """`revive` gives the managed server's address, and starts it again if it was stopped."""
        super().__init__(server, short_name(tag), traits, seed, emit)
        self._tag = tag
        self._drops_schemas = traits.drops_schemas
        self._revive = revive
        _chat_model(server, tag)

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        if self._revive:
            self.server = replace(self.server, url=self._revive())
        return super().complete(request, on_text)

    def warm(self) -> None:
        # Any other window or `shift` than that of the requests would load the model twice.
        load = {"model": self._tag, "stream": False, "options": {"num_ctx": self.window}, **_WHOLE}
        with suppress(ModelError):
            self.server.ask("/api/generate", load, timeout=SLOW_WORK_SECONDS)

    async def _stream(self, attempt: Attempt) -> AsyncIterator[Piece]:
        chat, request = _chat_model(self.server, self._tag), attempt.request
        from ollama import ResponseError

        options = {"num_ctx": self.window, "num_predict": attempt.limit, **sampling(request)}
        if self._seed is not None:
            options["seed"] = self._seed
        fields: Json = {"options": options, "format": request["schema"] and decodable(request["schema"])}
        if attempt.odds:
            fields |= {"logprobs": True, "top_logprobs": ODDS_TOKENS}
        think = bool(attempt.think or attempt.thought)
        if request["schema"] and self._drops_schemas and not think:
            pieces = self._generate(request, fields)
        else:
            # Ollama goes on from a last message of the model's own. Any content means that thinking is over.
            begun = AIMessage("\n", additional_kwargs={"reasoning_content": attempt.thought})
            pieces = stream_pieces(
                chat, request, [begun] if attempt.thought else [], reasoning=think, **fields
            )
        try:
            with self.server.explaining():
                async for piece in pieces:
                    yield piece
        except ResponseError as error:
            raise self.server.refusal(error.status_code, json.dumps(error.error)) from None

    async def _generate(self, request: ModelRequest, fields: Json) -> AsyncIterator[Piece]:
        """Has `/api/chat` only write the prompt, since `/api/generate` honours a schema."""
        fields = {"model": self._tag, **fields}
        chat = {**fields, "messages": plain_messages(request), "think": False, "_debug_render_only": True}
        async with httpx.AsyncClient(
            base_url=self.server.url, transport=_Transport(self.server), timeout=_PATIENT, trust_env=False
        ) as client:
            prompt = (await client.post("/api/chat", json=chat)).json()["_debug_info"]["rendered_template"]
            raw = {**fields, "prompt": prompt, "raw": True, "think": False}
            async with client.stream("POST", "/api/generate", json=raw) as response:
                async for line in response.aiter_lines():
                    part = json.loads(line)
                    if "error" in part:
                        raise self.server.refusal(500, line)
                    yield Piece(
                        text=part["response"],
                        thinking="",
                        finish=part.get("done_reason", "stop") if part["done"] else None,
                        odds=first_odds(part.get("logprobs")),
                        prompt_tokens=part.get("prompt_eval_count", 0),
                        output_tokens=part.get("eval_count", 0),
                        cached_tokens=None,
                    )


class _Transport(httpx.AsyncHTTPTransport):
    """Corrects each request in the ways that the client libraries have no option for."""

    def __init__(self, server: Server) -> None:
        # Each request runs in an event loop of its own, so no connection can be kept.
        super().__init__(verify=tls_context(server.url), limits=httpx.Limits(max_keepalive_connections=0))
        self._server = server

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content) | _WHOLE
        # The library's own headers would carry OLLAMA_API_KEY to any host.
        headers = {"Authorization": self._server.authorization} if self._server.authorization else {}
        response = await super().handle_async_request(
            httpx.Request("POST", request.url, json=body, headers=headers, extensions=request.extensions)
        )
        if not response.is_success:
            raise self._server.refusal(
                response.status_code, (await response.aread()).decode(errors="replace")
            )
        return response


@cache
def _chat_model(server: Server, tag: str) -> "ChatOllama":
    _import_ollama()
    from langchain_ollama import ChatOllama

    return ChatOllama(
        model=tag,
        base_url=server.url,
        reasoning=False,
        client_kwargs={"trust_env": False, "verify": tls_context(server.url)},
        async_client_kwargs={
            "transport": _Transport(server),
            "timeout": _PATIENT,
        },
    )


def _import_ollama() -> None:
    """The import builds a client from the environment, which fails on a SOCKS proxy or a bad host."""
    try:
        importlib.import_module("ollama")
    except (ImportError, ValueError, OSError, httpx.InvalidURL):
        hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.upper() in _READ_AT_IMPORT}
        try:
            importlib.import_module("ollama")
        finally:
            os.environ.update(hidden)
