"""The model's choice of one call, or of none."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from ..core.evidence import Call
from ..core.model import ChatMessage, ModelReply, ModelRequest
from ..core.ports import ToolSpec
from ..core.text import clip
from ..models.structured import Decision, decide

FILE_TOOLS = frozenset({"read_file", "list_dir", "search_in_file", "search_project", "outline"})
INSTRUCTIONS = """Choose the one tool call that carries out the step.
Reply in JSON: {"tool": "name", "args": {...}, "use_tool": true, "reason": "a few words"}
If no tool fits, or the results already cover the step: \
{"tool": null, "args": {}, "use_tool": false, "reason": "a few words"}

Tools:
"""


class ToolDecision(Decision):
    tool: str | None = None
    args: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    use_tool: bool
    reason: str = ""


def choose_call(
    complete: Callable[[ModelRequest], ModelReply],
    tools: Sequence[ToolSpec],
    prompt: Callable[[str], list[ChatMessage]],
    *,
    paths: Sequence[str] = (),
    objection: Callable[[Call], str | None] = lambda _call: None,
) -> Call | None:
    """`prompt` places the instructions. Raises `Refused` when even a second reply is no valid decision."""
    names = [tool["name"] for tool in tools]

    def check(decision: ToolDecision) -> str | None:
        if decision.use_tool != bool(decision.tool):
            return "use_tool must be true with a tool, and false with none"
        if decision.tool and decision.tool not in names:
            return f"there is no tool named {decision.tool}; the tools are {', '.join(names)}"
        call = _as_call(decision)
        return objection(call) if call else None

    messages = prompt(INSTRUCTIONS + "\n".join(map(_describe, tools)))
    choices = [_choice(tool["name"], _with_real_paths(tool["name"], tool["schema"], paths)) for tool in tools]
    schema = {"anyOf": [*choices, _choice(None, {"const": {}})]}
    if definitions := {name: one for tool in tools for name, one in tool["schema"].get("$defs", {}).items()}:
        schema = {**schema, "$defs": definitions}
    return _as_call(
        decide(complete, ToolDecision, "select", messages, max_tokens=300, schema=schema, objection=check)
    )


def _as_call(decision: ToolDecision) -> Call | None:
    if not decision.tool:
        return None
    return {"tool": decision.tool, "args": decision.args, "reason": clip(decision.reason, 120)}


def _describe(tool: ToolSpec) -> str:
    required = tool["schema"].get("required", [])
    arguments = [name if name in required else f"{name}?" for name in tool["schema"].get("properties", {})]
    return f"- {tool['name']}({', '.join(arguments)}): {clip(tool['description'], 200)}"


def _choice(tool: str | None, arguments: dict[str, Any]) -> dict[str, Any]:
    properties = {
        "tool": {"const": tool},
        "args": arguments,
        "use_tool": {"const": tool is not None},
        "reason": {"type": "string", "maxLength": 60},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _with_real_paths(tool: str, schema: dict[str, Any], paths: Sequence[str]) -> dict[str, Any]:
    """A small model invents paths, so the file tools' `path` is decoded from the real ones."""
    narrowed = deepcopy(schema)
    narrowed.pop("$defs", None)
    choices = [path for path in paths if path != "." or tool != "read_file"]
    if choices and tool in FILE_TOOLS:
        narrowed["properties"]["path"] = {"enum": choices}
    return narrowed
