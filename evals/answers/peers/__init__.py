"""The systems that Handrail is compared with, on the same model."""

from collections.abc import Sequence

from handrail.core.model import ChatMessage, Model

# The temperature is the one that Handrail drafts with.
TEMPERATURE = 0.3
MAX_REPLY_TOKENS = 250
# About 1,100 tokens of code: the hits in one prompt, or one tool's result.
MAX_CONTEXT_CHARS = 4400
HOW_TO_ANSWER = (
    "Give the answer first, in a few sentences of your own, and say only what the code shows. "
    "If the question assumes something that the code contradicts, say so. "
    "If the project does not have the thing, say that. Answer a general question from your own knowledge."
)


def reply_to(model: Model, messages: Sequence[ChatMessage]) -> str:
    reply = model.complete(
        {
            "purpose": "draft",
            "messages": list(messages),
            "schema": None,
            "temperature": TEMPERATURE,
            "max_tokens": MAX_REPLY_TOKENS,
        },
        lambda _text: None,
    )
    return reply["text"]
