"""The two ways of choosing a call."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import BaseModel

from handrail.core.model import Model, ModelReply, ModelRequest
from handrail.evidence.ledger import new_ledger, prompt
from handrail.models.client import StreamingModel
from handrail.models.structured import Refused
from handrail.tools.choosing import choose_call

from ..answers.dataset import SEED
from ..native import tool_calling_model
from .bfcl import Item

CHOOSERS = ("selector", "native")
MAX_REPLY_TOKENS = 200
NATIVE_INSTRUCTIONS = "If none of the functions fits the question, say so in one sentence and call none."


class Choice(BaseModel):
    tool: str | None
    args: dict[str, Any]
    tokens: int


@contextmanager
def open_chooser(name: str, model: StreamingModel) -> Generator[Callable[[Item], Choice]]:
    if name == "selector":
        yield lambda item: by_selector(model, item)
        return
    with tool_calling_model(model, temperature=0, seed=SEED, max_tokens=MAX_REPLY_TOKENS) as chat:

        def natively(item: Item) -> Choice:
            tools = [
                {"name": tool["name"], "description": tool["description"], "parameters": tool["schema"]}
                for tool in item.tools
            ]
            reply = chat.bind_tools(tools).invoke(
                [SystemMessage(NATIVE_INSTRUCTIONS), HumanMessage(item.task)]
            )
            tokens = reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
            if not reply.tool_calls:
                return Choice(tool=None, args={}, tokens=tokens)
            return Choice(tool=reply.tool_calls[0]["name"], args=reply.tool_calls[0]["args"], tokens=tokens)

        yield natively


def by_selector(model: Model, item: Item) -> Choice:
    """As in the graph, and as with a native call that cannot be parsed, a refused decision runs nothing."""
    replies: list[ModelReply] = []

    def complete(request: ModelRequest) -> ModelReply:
        replies.append(model.complete(request, lambda _text: None))
        return replies[-1]

    try:
        call = choose_call(
            complete, item.tools, lambda instructions: prompt(new_ledger([]), instructions, item.task)
        )
    except Refused:
        call = None
    tokens = sum(reply["prompt_tokens"] + reply["output_tokens"] for reply in replies)
    return Choice(tool=call["tool"] if call else None, args=call["args"] if call else {}, tokens=tokens)
