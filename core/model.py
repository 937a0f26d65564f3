"""What Handrail needs from a language model."""

from collections.abc import Callable
from typing import Any, Literal, NotRequired, Protocol, TypedDict


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


Purpose = Literal["skill", "read", "plan", "select", "gauge", "follow", "draft", "review", "locate", "edit"]


class ModelRequest(TypedDict):
    purpose: Purpose
    messages: list[ChatMessage]
    schema: dict[str, Any] | None
    """A JSON schema to decode under. The model never sees it, and a server may ignore it."""
    temperature: float
    max_tokens: int
    think: NotRequired[int]
    """Tokens that the model may think for before it replies, where it can. They are not in `max_tokens`."""
    odds: NotRequired[bool]
    """Asks for `odds` in the reply."""


class ModelReply(TypedDict):
    text: str
    """Without any thinking."""
    complete: bool
    """False when the reply ran into `max_tokens` or the end of the window."""
    prompt_tokens: int
    output_tokens: int
    seconds: float
    odds: NotRequired[dict[str, float]]
    """The likeliest first tokens with their probabilities, where the server gives them."""
    cached_tokens: NotRequired[int]
    """How many of `prompt_tokens` the server did not have to read again, where it says."""


class Model(Protocol):
    """It may also have `can_think: bool`, and `context_tokens: int` for the evidence that suits it."""

    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int:
        """The tokens that a prompt and its reply may take together."""
        ...

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        """Raises `ModelError` for a server that is down, silent or cut off.

        `on_text` gets each piece of the reply, and an empty one now and then while there is nothing to
        show. It may raise, which ends the request.
        """
        ...

    def warm(self) -> None:
        """Load the model ahead of the first request. Never raises."""
        ...
