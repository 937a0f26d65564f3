"""Counting what a turn costs, at the one place that every system's model calls pass through."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from handrail.core.model import Model, ModelReply, ModelRequest
from handrail.core.text import estimate_tokens

from .results import Cost, ModelCall

# About what a chat template puts around each message.
MESSAGE_TOKENS = 6
# Shorter lines, such as a closing brace, stand in almost any prompt.
MIN_TELLING_CHARS = 4

Exchange = tuple[ModelRequest, ModelReply]


class MeteredModel:
    def __init__(self, model: Model) -> None:
        self.name, self.window, self.warm = model.name, model.window, model.warm
        self._model = model
        self._exchanges: list[Exchange] = []

    def __getattr__(self, name: str) -> Any:
        """Handrail reads a model's optional traits, such as `can_think`."""
        return getattr(self._model, name)

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        # A caller may go on to extend its list of messages.
        asked: ModelRequest = {**request, "messages": list(request["messages"])}
        reply = self._model.complete(request, on_text)
        self._exchanges.append((asked, reply))
        return reply

    def take(self) -> list[Exchange]:
        """The calls since the last time."""
        taken, self._exchanges = self._exchanges, []
        return taken


def cost_of(exchanges: Sequence[Exchange], needed: Sequence[str]) -> Cost:
    calls = [
        ModelCall(
            purpose=request["purpose"],
            reply=reply["text"],
            prompt_tokens=reply["prompt_tokens"],
            cached_tokens=reply.get("cached_tokens"),
            output_tokens=reply["output_tokens"],
            seconds=round(reply["seconds"], 2),
        )
        for request, reply in exchanges
    ]
    told = all(call.cached_tokens is not None for call in calls)
    return Cost(
        calls=calls,
        prompt_tokens=sum(call.prompt_tokens for call in calls),
        cached_tokens=sum(call.cached_tokens or 0 for call in calls) if told else None,
        reread_tokens=round(sum(_reread(exchanges))) if told else None,
        output_tokens=sum(call.output_tokens for call in calls),
        needed_shown=_needed_shown(exchanges, needed),
    )


def _reread(exchanges: Sequence[Exchange]) -> Iterator[float]:
    """The server reads what follows a prompt's cached start. Of that, count what the turn has held before.

    A line is known by the one before it, so that it takes more than a lone `return` to look repeated.
    Servers count tokens for whole prompts only, so each line gets its share by estimate.
    """
    seen: set[tuple[str, str]] = set()
    for request, reply in exchanges:
        pieces: list[tuple[float, bool]] = []
        for message in request["messages"]:
            pieces += [(estimate_tokens(pair[1]) + 1, pair in seen) for pair in _pairs(message["content"])]
            pieces.append((MESSAGE_TOKENS, False))
        scale = reply["prompt_tokens"] / sum(tokens for tokens, _ in pieces)
        unread: float = reply["prompt_tokens"] - reply.get("cached_tokens", 0)
        for tokens, repeated in reversed(pieces):
            read = min(tokens * scale, unread)
            unread -= read
            yield read * repeated
        for text in (*(message["content"] for message in request["messages"]), reply["text"]):
            seen.update(_pairs(text))


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    return pairwise(["", *(line for line in text.splitlines() if line.strip())])


def _needed_shown(exchanges: Sequence[Exchange], needed: Sequence[str]) -> float | None:
    lines = [line.strip() for line in needed if len(line.strip()) >= MIN_TELLING_CHARS]
    if not lines:
        return None
    prompts = ("\n".join(message["content"] for message in request["messages"]) for request, _ in exchanges)
    return max((sum(line in prompt for line in lines) for prompt in prompts), default=0) / len(lines)
