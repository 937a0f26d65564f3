"""A model behind an OpenAI-compatible API, through langchain-openai (the `openai` extra)."""

import json
from collections.abc import AsyncIterator

import httpx2
import openai
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from ..core.errors import ModelError
from ..core.events import Emit
from ..core.model import ModelRequest
from .client import Piece, StreamingModel, sampling, stream_pieces
from .errors import ServerRefused
from .schemas import decodable
from .server import CONNECT_SECONDS, Json, Server, tls_context

# Not part of OpenAI's API, but most local servers take them: no thinking, and Ollama's sampling.
_LOCAL_OPTIONS: Json = {
    "chat_template_kwargs": {"enable_thinking": False},
    "top_k": 40,
    "min_p": 0,
    "repeat_penalty": 1.1,
}
_SENT_HEADERS = ("host", "accept", "content-type", "content-length")


class OpenAIModel(StreamingModel):
    def __init__(self, server: Server, name: str, window: int, seed: int | None, emit: Emit) -> None:
        super().__init__(server, name, window, seed, emit)
        self._chat = _chat_model(server, name)
        self._forms = ["local options", "schema", "plain"]

    def warm(self) -> None:
        """The API has no way to load a model, and most such servers load theirs as they start."""

    async def _stream(self, request: ModelRequest) -> AsyncIterator[Piece]:
        """A strict server refuses what it does not know, so ask again with less, and keep to what worked."""
        for form in self._forms:
            try:
                async for piece in self._attempt(request, form):
                    self._forms = self._forms[self._forms.index(form) :]
                    yield piece
                return
            except ServerRefused as refusal:
                if refusal.status not in (400, 422) or form == "plain":
                    raise

    async def _attempt(self, request: ModelRequest, form: str) -> AsyncIterator[Piece]:
        # LangChain would rename `max_tokens`, and would parse and repair a reply to `response_format`.
        body: Json = {
            "max_tokens": request["max_tokens"],
            "temperature": request["temperature"],
            "top_p": 0.9,
        }
        if self._seed is not None:
            body["seed"] = self._seed
        if form == "local options":
            body |= _LOCAL_OPTIONS | sampling(request)
        if form != "plain" and request["schema"]:
            schema = {"name": request["purpose"], "schema": decodable(request["schema"])}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        try:
            async for piece in stream_pieces(self._chat, request, extra_body=body):
                yield piece
        except (openai.APIError, httpx2.RequestError) as error:
            raise self._explained(error) from None

    def _explained(self, error: openai.APIError | httpx2.RequestError) -> ModelError:
        cause: BaseException | None = error
        while isinstance(cause, openai.APIError):
            cause = cause.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            return self.server.down(cause)
        if isinstance(error, openai.APIConnectionError | httpx2.RequestError):
            return self.server.cut_off()
        if isinstance(error, openai.APIStatusError):
            return self.server.refusal(error.status_code, error.response.text)
        return self.server.refusal(500, json.dumps(error.message))


def _chat_model(server: Server, name: str) -> ChatOpenAI:
    async def set_headers(request: httpx2.Request) -> None:
        # The library adds headers from OPENAI_* variables, which are meant for another service.
        for header in set(request.headers) - set(_SENT_HEADERS):
            del request.headers[header]
        if server.authorization:
            request.headers["Authorization"] = server.authorization

    return ChatOpenAI(
        model=name,
        base_url=server.url,
        api_key=SecretStr("unused"),
        openai_proxy=None,
        max_retries=0,
        use_responses_api=False,
        stream_usage=True,
        stream_chunk_timeout=None,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        http_socket_options=(),
        http_client=httpx2.Client(trust_env=False, verify=tls_context(server.url)),
        http_async_client=httpx2.AsyncClient(
            trust_env=False,
            verify=tls_context(server.url),
            # Each request runs in an event loop of its own, so no connection can be kept.
            limits=httpx2.Limits(max_keepalive_connections=0),
            event_hooks={"request": [set_headers]},
        ),
    )
