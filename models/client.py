"""What the Ollama and OpenAI-compatible clients share: deadlines, cancelling, and judging a reply whole."""

import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, convert_to_messages

from ..core.errors import ModelError
from ..core.events import Emit, Notice
from ..core.model import ModelReply, ModelRequest
from .relay import relay
from .server import SLOW_WORK_SECONDS, Server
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

# A server reads `<|im_end|>` in a file as the end of the message, unless an invisible mark breaks it up.
_CONTROL_TOKEN = re.compile(r"<(?=[|\uff5c]\S{1,40}>|(?:start|end)_of_turn>)")
_BROKEN_UP = "<\u200b"


@dataclass(frozen=True)
class Piece:
    text: str
    finish: str | None
    prompt_tokens: int
    output_tokens: int


class StreamingModel(ABC):
    """A `core.model.Model` on top of a LangChain chat model."""

    def __init__(self, server: Server, name: str, window: int, seed: int | None, emit: Emit) -> None:
        self.server = server
        self.name = name
        self.window = window
        self._seed = seed
        self._emit = emit
        self._thinking_tokens = 0
        self._wait_explained = False

    @abstractmethod
    def warm(self) -> None: ...

    @abstractmethod
    def _stream(self, request: ModelRequest) -> AsyncIterator[Piece]:
        """The reply's pieces. A failure that the client library names is raised as `ModelError`."""

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        started = time.monotonic()
        reply, ran_out = self._read(request, on_text)
        if ran_out and not reply["text"] and not self._thinking_tokens:
            # Some models think whatever they are told. They get room for it from here on.
            self._thinking_tokens = THINKING_TOKENS
            reply, ran_out = self._read(request, on_text)
        if ran_out and not reply["text"]:
            raise ModelError(
                f"{self.name} used its whole reply on thinking and gave no answer. "
                "Raise --window, or choose another --model."
            )
        reply["seconds"] = time.monotonic() - started
        return reply

    def _read(self, request: ModelRequest, on_text: Callable[[str], None]) -> tuple[ModelReply, bool]:
        """The reply, and whether it ran out of room."""
        limit = request["max_tokens"] + self._thinking_tokens
        deadlines = _Deadlines(self.server, limit)
        text, finish, prompt_tokens, output_tokens = ReplyText(), None, 0, 0
        latest: deque[str] = deque(maxlen=LOOP_PIECES)
        with closing(relay(self._guarded({**request, "max_tokens": limit}))) as pieces:
            for piece in pieces:
                deadlines.check(piece)
                if piece is None:
                    self._explain_wait(deadlines)
                    on_text("")
                    continue
                on_text(text.add(piece.text))
                latest.append(piece.text.strip())
                finish = piece.finish or finish
                prompt_tokens = piece.prompt_tokens or prompt_tokens
                output_tokens = piece.output_tokens or output_tokens
                if len(text) > limit * MAX_TOKEN_CHARS:
                    finish = "length"
                    break
        if finish is None and len(latest) == LOOP_PIECES and len(set(latest)) == 1:
            finish = "length"
        if finish is None:
            raise self.server.cut_off()
        self._wait_explained = True
        final = text.final().replace(_BROKEN_UP, "<")
        reply = ModelReply(
            text=final,
            complete=finish == "stop" and bool(final),
            prompt_tokens=prompt_tokens,
            output_tokens=output_tokens,
            seconds=0,
        )
        return reply, finish == "length"

    def _explain_wait(self, deadlines: "_Deadlines") -> None:
        if not self._wait_explained and deadlines.waited() > NOTICE_SECONDS:
            self._wait_explained = True
            self._emit(Notice(f"Waiting for {self.name} to load and read the prompt. This can take minutes."))

    async def _guarded(self, request: ModelRequest) -> AsyncIterator[Piece]:
        try:
            async for piece in self._stream(request):
                yield piece
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            # The client libraries take the reply's shape on trust.
            raise self.server.nonsense() from error


def sampling(request: ModelRequest) -> dict[str, float]:
    """A short reply copies names and values from just before it, which a penalty on repeats would garble.

    A long one needs the server's usual penalty, or a small model goes round in circles.
    """
    return {"repeat_penalty": 1.0} if request["max_tokens"] <= SHORT_REPLY_TOKENS else {}


async def stream_pieces(chat: BaseChatModel, request: ModelRequest, **options: Any) -> AsyncIterator[Piece]:
    messages = convert_to_messages(
        (message["role"], _as_plain_text(message["content"])) for message in request["messages"]
    )
    # The public `astream` adds callbacks, which upload the prompt when a tracing variable is set.
    async for chunk in chat._astream(messages, **options):  # pyright: ignore[reportPrivateUsage]
        facts = chunk.generation_info or {}
        usage = chunk.message.usage_metadata if isinstance(chunk.message, AIMessageChunk) else None
        finish = (facts.get("done_reason") or "stop") if facts.get("done") else facts.get("finish_reason")
        yield Piece(
            chunk.text, finish, usage["input_tokens"] if usage else 0, usage["output_tokens"] if usage else 0
        )


def _as_plain_text(content: str) -> str:
    return _CONTROL_TOKEN.sub(_BROKEN_UP, content.encode(errors="replace").decode())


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
            if self._begun is None and (piece.text or self._pieces > 1):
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
