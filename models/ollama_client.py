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

from ..core.errors import ModelError
from ..core.events import Emit
from ..core.model import ModelReply, ModelRequest
from .catalog import short_name
from .client import Piece, StreamingModel, sampling, stream_pieces
from .schemas import decodable
from .server import CONNECT_SECONDS, SLOW_WORK_SECONDS, Server, tls_context

if TYPE_CHECKING:
    from langchain_ollama import ChatOllama

_READ_AT_IMPORT = ("OLLAMA_HOST", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE")


class OllamaModel(StreamingModel):
    def __init__(
        self,
        server: Server,
        tag: str,
        window: int,
        seed: int | None,
        emit: Emit,
        revive: Callable[[], str] | None = None,
    ) -> None:
        """`revive` gives the managed server's address, and starts it again if it was stopped."""
        super().__init__(server, short_name(tag), window, seed, emit)
        self._tag = tag
        self._revive = revive
        _chat_model(server, tag)

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        if self._revive:
            self.server = replace(self.server, url=self._revive())
        return super().complete(request, on_text)

    def warm(self) -> None:
        # Any other window than that of the requests would load the model twice.
        load = {"model": self._tag, "stream": False, "options": {"num_ctx": self.window}}
        with suppress(ModelError):
            self.server.ask("/api/generate", load, timeout=SLOW_WORK_SECONDS)

    async def _stream(self, request: ModelRequest) -> AsyncIterator[Piece]:
        chat = _chat_model(self.server, self._tag)
        from ollama import ResponseError

        options = {
            "num_ctx": self.window,
            "num_predict": request["max_tokens"],
            "temperature": request["temperature"],
            **sampling(request),
        }
        if self._seed is not None:
            options["seed"] = self._seed
        schema = request["schema"] and decodable(request["schema"])
        try:
            with self.server.explaining():
                async for piece in stream_pieces(chat, request, options=options, format=schema):
                    yield piece
        except ResponseError as error:
            raise self.server.refusal(error.status_code, json.dumps(error.error)) from None


class _Transport(httpx.AsyncHTTPTransport):
    """Corrects each request in the ways that the client libraries have no option for."""

    def __init__(self, server: Server) -> None:
        # Each request runs in an event loop of its own, so no connection can be kept.
        super().__init__(verify=tls_context(server.url), limits=httpx.Limits(max_keepalive_connections=0))
        self._server = server

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # Without these, Ollama silently drops the start of a prompt or reply that does not fit.
        body = json.loads(request.content) | {"truncate": False, "shift": False}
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
            "timeout": httpx.Timeout(None, connect=CONNECT_SECONDS),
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
