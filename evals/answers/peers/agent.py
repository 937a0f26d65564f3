"""LangChain's `create_agent`, with Handrail's own reading tools and worked examples."""

from pathlib import Path, PurePosixPath
from typing import Any

import langsmith
from langchain.agents import create_agent  # pyright: ignore[reportUnknownVariableType]
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool

from handrail.core.model import Model
from handrail.core.settings import Settings
from handrail.core.text import clip
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

from ..results import Answer
from . import HOW_TO_ANSWER, MAX_CONTEXT_CHARS
from .bm25 import NOT_SOURCE
from .tool_calling import ToolCallingChat

MAX_TOOL_CALLS = 3
MAX_LISTED_FILES = 40
TOOLS = ("search_project", "read_symbol", "find_references", "read_file", "git_diff", "git_history")
INSTRUCTIONS = (
    "You answer a developer's questions about a code project. Start with search_project unless another tool "
    f"fits better, and read on if you need to. {HOW_TO_ANSWER}\n\nSome of its files: "
)
LAST_CALL = "\n\nNo more tools may be called. Answer the question now."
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


class AgentPeer:
    """One conversation."""

    def __init__(self, model: Model, root: Path) -> None:
        # A tracing variable in the user's shell would upload every prompt.
        langsmith.configure(enabled=False)
        workspace = Workspace(root)
        self._toolbox = Toolbox(ToolContext(workspace, Settings(commands="never")))
        self._agent: Any = create_agent(
            ToolCallingChat(model=model),
            [self._tool(name) for name in TOOLS],
            system_prompt=INSTRUCTIONS + ", ".join(_main_files(workspace)),
            middleware=[ModelCallLimitMiddleware(run_limit=MAX_TOOL_CALLS + 1)],
        )
        self._messages = _examples()
        self._calls: list[str] = []

    def __call__(self, turn: str) -> Answer:
        self._calls = []
        self._messages = self._agent.invoke({"messages": [*self._messages, HumanMessage(turn)]})["messages"]
        return Answer(answer=self._messages[-1].text, tool_calls=self._calls)

    def _tool(self, name: str) -> BaseTool:
        def run(**args: Any) -> str:
            self._calls.append(f"{name} {args}")
            output = clip(
                self._toolbox.run({"tool": name, "args": args, "reason": ""})["output"], MAX_CONTEXT_CHARS
            )
            # Unwarned, a small model spends its last call on a tool and never answers.
            return output + LAST_CALL if len(self._calls) >= MAX_TOOL_CALLS else output

        spec = self._toolbox.tools[name].spec
        return StructuredTool(
            name=name, description=spec["description"], args_schema=spec["schema"], func=run
        )


def _main_files(workspace: Workspace) -> list[str]:
    """The files nearest to the top, with tests, docs and examples last."""

    def distance(path: str) -> tuple[bool, int]:
        parts = PurePosixPath(path).parts
        return bool(NOT_SOURCE.search(path)) or parts[0].startswith(("doc", "dist", ".")), len(parts)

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
