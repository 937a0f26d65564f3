"""LangChain's `create_agent`, with Handrail's own file tools and worked examples."""

import time
from pathlib import PurePosixPath
from typing import Any

from langchain.agents import create_agent  # pyright: ignore[reportUnknownVariableType]
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from openai import BadRequestError

from handrail.core.settings import Settings
from handrail.core.text import clip
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

from ..dataset import Question
from ..results import Attempt
from . import MAX_CONTEXT_CHARS

MAX_MODEL_CALLS = 4
MAX_LISTED_FILES = 40
# Ollama sorts arguments by name and a small model tends to fill only the first, so `end_line` is left out.
TOOL_ARGUMENTS = {
    "search_project": {"query": "string"},
    "search_in_file": {"path": "string", "pattern": "string"},
    "read_file": {"path": "string", "start_line": "integer"},
    "list_dir": {"path": "string"},
}
INSTRUCTIONS = (
    "You answer questions about a code project. Start with search_project, and read on if you need to. "
    "Answer in one or two sentences, and say so if the thing is not there.\n\nSome of its files: "
)
# Shown a tool that takes a path, a small model invents paths. So every example uses the ranked search.
EXAMPLES: list[tuple[str, str, dict[str, str], str, str]] = [
    (
        "Where is send_invoice defined?",
        "search_project",
        {"query": "send_invoice"},
        "shop/billing.py:41 (function send_invoice)\n41: def send_invoice(order):\n42:     mail(order.total)",
        "send_invoice is defined in shop/billing.py.",
    ),
    (
        "Which port is set in conf/cache.toml?",
        "search_project",
        {"query": "port conf/cache.toml"},
        "conf/cache.toml:1\n1: [cache]\n2: port = 6380\n3: retries = 4",
        "The port is 6380.",
    ),
    (
        "How are coupons checked?",
        "search_project",
        {"query": "coupons checked"},
        "Nothing in the project matches.\n\nFound nowhere in the project: coupons.",
        "I found no coupons in this project.",
    ),
]


class WordTimer(BaseCallbackHandler):
    """When the latest reply's first word came."""

    first_word: float | None = None

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        self.first_word = None

    def on_llm_new_token(self, token: Any, **kwargs: Any) -> None:
        if token and self.first_word is None:
            self.first_word = time.perf_counter()


class AgentPeer:
    def __init__(self, chat: BaseChatModel) -> None:
        self._chat = chat

    def __call__(self, question: Question) -> Attempt:
        workspace = Workspace(question.root)
        toolbox = Toolbox(ToolContext(workspace, Settings(commands="never")))
        agent: Any = create_agent(
            self._chat,
            [_tool(toolbox, name) for name in TOOL_ARGUMENTS],
            system_prompt=INSTRUCTIONS + ", ".join(_main_files(workspace)),
            middleware=[ModelCallLimitMiddleware(run_limit=MAX_MODEL_CALLS)],
        )
        messages = _examples()
        attempts: list[Attempt] = []
        for turn in (*question.earlier, question.question):
            messages.append(HumanMessage(turn))
            timer, start = WordTimer(), time.perf_counter()
            try:
                state = agent.invoke({"messages": messages}, {"callbacks": [timer]})
                added = state["messages"][len(messages) :]
            except BadRequestError as refusal:  # Its results have outgrown the window.
                added = [AIMessage(f"The server refused the request with status {refusal.status_code}.")]
            attempts.append(_attempt(added, start, timer.first_word))
            messages += added
        return attempts[-1]


def _attempt(added: list[BaseMessage], start: float, first_word: float | None) -> Attempt:
    end = time.perf_counter()
    replies = [message for message in added if isinstance(message, AIMessage)]
    usages = [reply.usage_metadata for reply in replies if reply.usage_metadata]
    return Attempt(
        answer=replies[-1].text,
        model_calls=min(len(replies), MAX_MODEL_CALLS),
        prompt_tokens=sum(usage["input_tokens"] for usage in usages),
        output_tokens=sum(usage["output_tokens"] for usage in usages),
        seconds=end - start,
        first_word_seconds=(first_word or end) - start,
        tool_calls=[f"{call['name']} {call['args']}" for reply in replies for call in reply.tool_calls],
    )


def _tool(toolbox: Toolbox, name: str) -> BaseTool:
    def run(**args: Any) -> str:
        return clip(toolbox.run({"tool": name, "args": args, "reason": ""})["output"], MAX_CONTEXT_CHARS)

    spec = toolbox.tools[name].spec
    schema = {
        "type": "object",
        "properties": {argument: {"type": kind} for argument, kind in TOOL_ARGUMENTS[name].items()},
        "required": spec["schema"].get("required", []),
    }
    return StructuredTool(name=name, description=spec["description"], args_schema=schema, func=run)


def _main_files(workspace: Workspace) -> list[str]:
    """The files nearest to the top, with tests, docs and examples last."""

    def distance(path: str) -> tuple[bool, int]:
        parts = PurePosixPath(path).parts
        return parts[0].startswith(("test", "doc", "example", "dist", ".")), len(parts)

    return sorted(sorted(workspace.walk(), key=distance)[:MAX_LISTED_FILES])


def _examples() -> list[BaseMessage]:
    messages: list[BaseMessage] = []
    for number, (question, tool, args, result, answer) in enumerate(EXAMPLES):
        messages += [
            HumanMessage(question),
            AIMessage("", tool_calls=[{"name": tool, "args": args, "id": f"example{number}"}]),
            ToolMessage(result, tool_call_id=f"example{number}"),
            AIMessage(answer),
        ]
    return messages
