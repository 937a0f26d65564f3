"""What the Ollama and OpenAI-compatible clients share: deadlines, cancelling, and judging a reply whole."""

import math
import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage, convert_to_messages

from ..core.errors import ModelError
from ..core.events import Emit, Progress
from ..core.model import ChatMessage, ModelReply, ModelRequest
from .errors import ServerRefused
from .relay import relay
from .server import SLOW_WORK_SECONDS, Server
from .sizing import Traits
from .thinking import ReplyText

NOTICE_SECONDS = 10
# A reply may take one `--timeout` for every so many tokens allowed: two seconds a token by default.
TOKENS_PER_TIMEOUT = 15
# Far more than any tokenizer averages. A longer reply comes from a server that ignores the limit.
MAX_TOKEN_CHARS = 32
THINKING_TOKENS = 2048
# Ollama ends a reply without a word once it has repeated one piece 30 times. The server is not at fault.
LOOP_PIECES = 25
SHORT_REPLY_TOKENS = 250
ODDS_TOKENS = 10
# A server that ends the thinking by itself needs a few tokens to do so.
CLOSING_TOKENS = 8

# A server reads `<|im_end|>` in a file as the end of the message, unless an invisible mark breaks it up.
_CONTROL_TOKEN = re.compile(r"<(?=[|\uff5c]\S{1,40}>|(?:start|end)_of_turn>)")
_BROKEN_UP = "<\u200b"


@dataclass(frozen=True)
class Attempt:
    """One request to the server. A reply may take several."""

    request: ModelRequest
    odds: bool
    think: int
    """The thinking that is asked for, in tokens."""
    spare: int
    """Room for a model that thinks unasked."""
    thought: str = ""
    """Thinking that ran out of room, and that the reply is to follow."""

    @property
    def limit(self) -> int:
        return self.request["max_tokens"] + (self.think + CLOSING_TOKENS if self.think else self.spare)


@dataclass(frozen=True)
class Piece:
    text: str
    thinking: str
    finish: str | None
    odds: dict[str, float]
    prompt_tokens: int
    output_tokens: int
    cached_tokens: int | None


@dataclass
class _Heard:
    """What has arrived for one attempt."""

    text: ReplyText = field(default_factory=ReplyText)
    thinking: str = ""
    thinking_pieces: int = 0
    begun: bool = False
    finish: str | None = None
    odds: dict[str, float] = field(default_factory=dict[str, float])
    prompt_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int | None = None

    def add(self, piece: Piece) -> str:
        """Gives the text that may be shown."""
        shown = self.text.add(piece.text)
        self.thinking += piece.thinking
        if not self.begun:
            # The odds that count are those of the reply's first word, after any thinking.
            self.odds = piece.odds or ({} if shown else self.odds)
            self.begun = bool(shown)
            self.thinking_pieces += not shown and bool(piece.text or piece.thinking)
        self.finish = piece.finish or self.finish
        self.prompt_tokens = piece.prompt_tokens or self.prompt_tokens
        self.output_tokens = piece.output_tokens or self.output_tokens
        if piece.cached_tokens is not None:
            self.cached_tokens = piece.cached_tokens
        return shown

    @property
    def thought(self) -> str:
        return (self.thinking or self.text.thought()).strip()

    @property
    def ran_out_thinking(self) -> bool:
        # Thinking that was not asked for may never arrive. A single token is too few to tell by.
        return (
            self.finish == "length"
            and not self.text.final()
            and (bool(self.thought) or self.output_tokens != 1)
        )


class StreamingModel(ABC):
    """A `core.model.Model` on top of a LangChain chat model."""

    def __init__(self, server: Server, name: str, traits: Traits, seed: int | None, emit: Emit) -> None:
        self.server = server
        self.name = name
        self.window = traits.window
        self.context_tokens = traits.context_tokens
        self.can_think = traits.can_think
        self._seed = seed
        self._emit = emit
        self._spare_tokens = 0
        self._gives_odds = True
        self._has_answered = False

    @abstractmethod
    def warm(self) -> None: ...

    @abstractmethod
    def _stream(self, attempt: Attempt) -> AsyncIterator[Piece]:
        """The reply's pieces. A failure that the client library names is raised as `ModelError`."""

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        started = time.monotonic()
        think = request.get("think", 0) if self.can_think else 0
        attempt = Attempt(request, request.get("odds", False), think, self._spare_tokens)
        heard = self._hear(attempt, on_text)
        if heard.ran_out_thinking and think:
            spent = heard.output_tokens or heard.thinking_pieces
            attempt = replace(attempt, think=0, thought=_as_plain_text(heard.thought))
            heard = self._hear(attempt, on_text)
            heard.output_tokens += spent
        if heard.ran_out_thinking and not self._spare_tokens:
            # Some models think whatever they are told. They get room for it from here on.
            self._spare_tokens = THINKING_TOKENS
            heard = self._hear(replace(attempt, spare=THINKING_TOKENS), on_text)
        if heard.ran_out_thinking:
            raise ModelError(
                f"{self.name} used its whole reply on thinking and gave no answer. "
                "Raise --window, or choose another --model."
            )
        return _reply(request, heard, time.monotonic() - started)

    def _hear(self, attempt: Attempt, on_text: Callable[[str], None]) -> _Heard:
        if not (attempt.odds and self._gives_odds):
            return self._read(replace(attempt, odds=False), on_text)
        try:
            return self._read(attempt, on_text)
        except ServerRefused as refusal:
            if refusal.status not in (400, 422, 500, 501):
                raise
        heard = self._read(replace(attempt, odds=False), on_text)
        self._gives_odds = False
        return heard

    def _read(self, attempt: Attempt, on_text: Callable[[str], None]) -> _Heard:
        deadlines = _Deadlines(self.server, attempt.limit)
        heard = _Heard()
        latest: deque[str] = deque(maxlen=LOOP_PIECES)
        with closing(relay(self._guarded(attempt))) as pieces, closing(_Wait(self.name, self._emit)) as wait:
            for piece in pieces:
                deadlines.check(piece)
                wait.show(not self._has_answered and deadlines.waited() > NOTICE_SECONDS)
                if piece is None:
                    on_text("")
                    continue
                on_text(heard.add(piece))
                latest.append(piece.text.strip())
                thought_enough = attempt.think and heard.thinking_pieces > attempt.think + CLOSING_TOKENS
                if thought_enough or len(heard.text) > attempt.limit * MAX_TOKEN_CHARS:
                    heard.finish = "length"
                    break
        if heard.finish is None and len(latest) == LOOP_PIECES and len(set(latest)) == 1:
            heard.finish = "length"
        if heard.finish is None:
            raise self.server.cut_off()
        # Some servers say "stop" of a reply that they cut at the limit.
        if heard.output_tokens >= attempt.limit > 1:
            heard.finish = "length"
        self._has_answered = True
        return heard

    async def _guarded(self, attempt: Attempt) -> AsyncIterator[Piece]:
        try:
            async for piece in self._stream(attempt):
                yield piece
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            # The client libraries take the reply's shape on trust.
            raise self.server.nonsense() from error


def _reply(request: ModelRequest, heard: _Heard, seconds: float) -> ModelReply:
    text = heard.text.final()
    if not text and request["schema"] and heard.thinking.lstrip().startswith("{"):
        # LM Studio takes what a thinking model writes under a schema for its thinking.
        text = heard.thinking.strip()
    reply = ModelReply(
        text=text.replace(_BROKEN_UP, "<"),
        complete=heard.finish == "stop" and bool(text),
        prompt_tokens=heard.prompt_tokens,
        output_tokens=heard.output_tokens,
        seconds=seconds,
    )
    if heard.odds and request.get("odds"):
        reply["odds"] = heard.odds
    if heard.cached_tokens is not None:
        reply["cached_tokens"] = heard.cached_tokens
    return reply


def sampling(request: ModelRequest) -> dict[str, float]:
    """Every value is given, since the defaults differ by model, by server and by the server's version."""
    # A short reply copies names and values from just before it, which a penalty on repeats would garble.
    # A long one needs the penalty, or a small model goes round in circles, unless it rewrites code.
    copies = request["max_tokens"] <= SHORT_REPLY_TOKENS or request["purpose"] == "edit"
    return {
        "temperature": request["temperature"],
        "top_p": 0.9,
        "top_k": 40,
        "min_p": 0,
        "presence_penalty": 0,
        "frequency_penalty": 0,
        "repeat_penalty": 1.0 if copies else 1.1,
        "repeat_last_n": 64,
    }


def plain_messages(request: ModelRequest) -> list[ChatMessage]:
    return [{**message, "content": _as_plain_text(message["content"])} for message in request["messages"]]


async def stream_pieces(
    chat: BaseChatModel, request: ModelRequest, more: Sequence[BaseMessage], **options: Any
) -> AsyncIterator[Piece]:
    """`more` follows the request's own messages."""
    messages = convert_to_messages((one["role"], one["content"]) for one in plain_messages(request))
    # The public `astream` adds callbacks, which upload the prompt when a tracing variable is set.
    async for chunk in chat._astream([*messages, *more], **options):  # pyright: ignore[reportPrivateUsage]
        facts = chunk.generation_info or {}
        usage = chunk.message.usage_metadata if isinstance(chunk.message, AIMessageChunk) else None
        finish = (facts.get("done_reason") or "stop") if facts.get("done") else facts.get("finish_reason")
        yield Piece(
            text=chunk.text,
            thinking=chunk.message.additional_kwargs.get("reasoning_content") or "",
            finish=finish,
            odds=first_odds(facts.get("logprobs")),
            prompt_tokens=usage["input_tokens"] if usage else 0,
            output_tokens=usage["output_tokens"] if usage else 0,
            cached_tokens=usage.get("input_token_details", {}).get("cache_read") if usage else None,
        )


def first_odds(logprobs: Any) -> dict[str, float]:
    """Ollama lists a piece's tokens, and OpenAI's API has the same list under `content`."""
    odds: dict[str, float] = {}
    try:
        first = cast(Any, logprobs if isinstance(logprobs, list) else logprobs["content"])[0]
        for rival in first["top_logprobs"]:
            odds[rival["token"]] = odds.get(rival["token"], 0) + math.exp(min(rival["logprob"], 0))
    except (TypeError, LookupError):
        return {}
    return odds


def _as_plain_text(content: str) -> str:
    return _CONTROL_TOKEN.sub(_BROKEN_UP, content.encode(errors="replace").decode())


class _Wait:
    """Shows the wait for the first reply. A turn's time cap stands still while it is shown."""

    def __init__(self, name: str, emit: Emit) -> None:
        self._label = f"Waiting for {name} to load and read the prompt"
        self._emit = emit
        self._shown = False

    def show(self, waiting: bool) -> None:
        if waiting != self._shown:
            self._shown = waiting
            self._emit(Progress(self._label, 0, 0, "") if waiting else Progress(self._label, 1, 1, ""))

    def close(self) -> None:
        self.show(False)


class _Deadlines:
    """Minutes for the first word, `--timeout` for each later one, and a total for the whole reply."""

    def __init__(self, server: Server, max_tokens: int) -> None:
        self._server = server
        self._total = server.timeout * (1 + max_tokens / TOKENS_PER_TIMEOUT)
        self._asked = self._heard = time.monotonic()
        self._pieces = 0
        self._begun: float | None = None

    def waited(self) -> float:
        """Seconds without the start of a reply, or 0 once it has begun."""
        return time.monotonic() - self._asked if self._begun is None else 0

    def check(self, piece: Piece | None) -> None:
        now = time.monotonic()
        if piece is not None:
            self._pieces += 1
            # Some servers send one empty piece before they read the prompt. Later ones are thinking.
            if self._begun is None and (piece.text or piece.thinking or self._pieces > 1):
                self._begun = self._heard = now
            if not piece.text.isspace():
                self._heard = now
        if self._begun is None:
            if self.waited() > (patience := max(SLOW_WORK_SECONDS, self._server.timeout)):
                raise self._late(f"did not start its reply in {patience:g} s")
        elif now - self._heard > self._server.timeout:
            raise self._late(f"wrote nothing more for {self._server.timeout:g} s")
        elif now - self._begun > self._total:
            raise self._late(f"did not finish its reply in {self._total:.0f} s")

    def _late(self, what: str) -> ModelError:
        return ModelError(
            f"The model at {self._server.url} {what}. Try again, raise --timeout, or choose a smaller model."
        )
