"""A LangChain chat model that calls tools in the format that SmolLM and Qwen3 were trained on.

The format is written into the prompt here, because a server whose template has no tools drops them silently.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool

from handrail.core.model import ChatMessage

from . import reply_to

TOOLS = """

### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
{signatures}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> \
XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""


class ToolCallingChat(BaseChatModel):
    model: Any
    """A `handrail.core.model.Model`."""
    signatures: str = ""

    @property
    def _llm_type(self) -> str:
        return "handrail-evals"

    def bind_tools(self, tools: Sequence[Any], **_options: Any) -> Self:
        signatures = (json.dumps(convert_to_openai_tool(tool)["function"]) for tool in tools)
        return self.model_copy(update={"signatures": "\n".join(signatures)})

    def _generate(self, messages: list[BaseMessage], *_more: Any, **_options: Any) -> ChatResult:
        text = reply_to(self.model, [self._written(message) for message in messages])
        calls = list(_calls_in(text))
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage("" if calls else text, tool_calls=calls))]
        )

    def _written(self, message: BaseMessage) -> ChatMessage:
        if isinstance(message, SystemMessage):
            return {"role": "system", "content": message.text + TOOLS.format(signatures=self.signatures)}
        if isinstance(message, ToolMessage):
            return {"role": "user", "content": f"<tool_response>\n{message.text}\n</tool_response>"}
        if isinstance(message, AIMessage):
            calls = (
                json.dumps({"name": one["name"], "arguments": one["args"]}) for one in message.tool_calls
            )
            written = "\n".join(f"<tool_call>\n{call}\n</tool_call>" for call in calls)
            return {"role": "assistant", "content": written or message.text}
        return {"role": "user", "content": message.text}


def _calls_in(text: str) -> Iterator[ToolCall]:
    """The tags are not required, since a server may leave them out as special tokens."""
    for start in (at for at, character in enumerate(text) if character == "{"):
        with suppress(ValueError):
            match json.JSONDecoder().raw_decode(text, start)[0]:
                case {"name": str(name), "arguments": {**arguments}}:
                    yield ToolCall(name=name, args=arguments, id=uuid4().hex)
                case _:
                    pass
