"""A model behind an OpenAI-compatible API, through langchain-openai (the `openai` extra)."""

import json
from collections.abc import AsyncIterator
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from ..core.errors import ModelError
from ..core.events import Emit
from .client import ODDS_TOKENS, Attempt, Piece, StreamingModel, sampling, stream_pieces
from .errors import ServerRefused
from .schemas import decodable
from .server import CONNECT_SECONDS, Json, Server, tls_context
from .sizing import Traits

_STANDARD_SAMPLING = ("temperature", "top_p", "presence_penalty", "frequency_penalty")
_AFTER_THINKING = "That was your thinking. Now give the reply that was asked for, and nothing else."
_SENT_HEADERS = ("host", "accept", "content-type", "content-length")


class OpenAIModel(StreamingModel):
    def __init__(self, server: Server, name: str, traits: Traits, seed: int | None, emit: Emit) -> None:
        super().__init__(server, name, traits, seed, emit)
        self._chat = _chat_model(server, name)
        # What a server makes of a schema says nothing about requests that have none.
        self._forms = {has_schema: ["local options", "schema", "plain"] for has_schema in (False, True)}

    def warm(self) -> None:
        """The API has no way to load a model, and most such servers load theirs as they start."""

    async def _stream(self, attempt: Attempt) -> AsyncIterator[Piece]:
        """A strict server refuses what it does not know, so ask again with less, and keep to what worked."""
        has_schema = attempt.request["schema"] is not None
        forms = self._forms[has_schema]
        for form in forms:
            try:
                async for piece in self._send(attempt, form):
                    self._forms[has_schema] = forms[forms.index(form) :]
                    yield piece
                return
            except ServerRefused as refusal:
                if refusal.status not in (400, 422) or form == "plain":
                    raise

    async def _send(self, attempt: Attempt, form: str) -> AsyncIterator[Piece]:
        request = attempt.request
        # LangChain would rename `max_tokens`, and would parse and repair a reply to `response_format`.
        body: Json = {"max_tokens": attempt.limit}
        body |= {name: value for name, value in sampling(request).items() if name in _STANDARD_SAMPLING}
        if self._seed is not None:
            body["seed"] = self._seed
        if attempt.odds:
            body |= {"logprobs": True, "top_logprobs": ODDS_TOKENS}
        if form == "local options":
            body |= _local_options(attempt)
        if form != "plain" and request["schema"]:
            schema = {"name": request["purpose"], "schema": decodable(request["schema"])}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        # The API has no way to go on from half a message.
        more = [AIMessage(attempt.thought), HumanMessage(_AFTER_THINKING)] if attempt.thought else []
        try:
            async for piece in stream_pieces(self._chat, request, more, extra_body=body):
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


def _local_options(attempt: Attempt) -> Json:
    """Not part of OpenAI's API, but most local servers take them, and pass over those of the others."""
    options: Json = sampling(attempt.request)
    options["repetition_penalty"] = options["repeat_penalty"]  # vLLM's name
    options["chat_template_kwargs"] = {"enable_thinking": bool(attempt.think)}
    if attempt.think:
        # llama.cpp then ends the thinking itself, and the prompt is not read twice.
        options |= {
            "reasoning_budget_tokens": attempt.think,
            "reasoning_budget_start_tag": "<think>",
            "reasoning_budget_end_tags": ["</think>"],
            "reasoning_budget_message": "\n",
        }
    return options


class _Chat(ChatOpenAI):
    """Passes on the thinking, which LangChain drops."""

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        convert: Any = super()._convert_chunk_to_generation_chunk  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
        converted: ChatGenerationChunk | None = convert(chunk, default_chunk_class, base_generation_info)
        if converted and chunk.get("choices"):
            delta = chunk["choices"][0]["delta"]
            thinking = delta.get("reasoning_content") or delta.get("reasoning")
            converted.message.additional_kwargs["reasoning_content"] = thinking
        return converted


def _chat_model(server: Server, name: str) -> ChatOpenAI:
    async def set_headers(request: httpx2.Request) -> None:
        # The library adds headers from OPENAI_* variables, which are meant for another service.
        for header in set(request.headers) - set(_SENT_HEADERS):
            del request.headers[header]
        if server.authorization:
            request.headers["Authorization"] = server.authorization

    return _Chat(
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
