"""A yes or no from the model, as a chance. A small model's odds say more than its verdicts."""

from collections.abc import Callable
from typing import Literal

from ..core.model import ChatMessage, ModelReply, ModelRequest
from .errors import PromptTooLong

# What a bare verdict counts as, where the server gives no odds. A "no" alone is only a doubt.
VERDICTS = {"yes": 0.95, "no": 0.39}
# A small model says "yes" to most of its own wrong answers too, so that alone confirms nothing.
OWN_VERDICTS = {**VERDICTS, "yes": 0.8}


def chance_of_yes(
    complete: Callable[[ModelRequest], ModelReply],
    purpose: Literal["read", "gauge", "review"],
    messages: list[ChatMessage],
) -> float | None:
    """None when the model says neither."""
    request: ModelRequest = {
        "purpose": purpose,
        "messages": messages,
        "schema": None,
        "temperature": 0,
        "max_tokens": 1,
        "odds": True,
    }
    try:
        reply = complete(request)
    except PromptTooLong:
        return None
    odds = reply.get("odds", {}).items()
    yes, no = (sum(chance for token, chance in odds if _word(token) == word) for word in VERDICTS)
    verdicts = OWN_VERDICTS if purpose == "review" else VERDICTS
    return round(yes / (yes + no), 3) if yes + no else verdicts.get(_word(reply["text"]))


def _word(token: str) -> str:
    return token.strip(' \n"*.').lower()
