"""`handrail mcp`: the read-only tools and the skills' findings, as an MCP server."""

import threading
from dataclasses import replace
from functools import partial
from importlib import metadata
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ..core.approvals import decline
from ..core.errors import Cancelled
from ..core.ports import MAX_MESSAGE_CHARS
from ..core.text import printable
from ..tools.registry import built_in_tools
from ..tools.tool import ToolContext
from ..tools.toolbox import Toolbox
from .catalog import load_skills
from .running import describe_run, run_skill, skill_report
from .skill import Skill

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
_SKILL_SCHEMA = {
    "type": "object",
    "properties": {"text": {"type": "string", "description": "The request, or the error's output."}},
}


def make_server(context: ToolContext) -> Server[Any]:
    """Whatever the settings say, it runs no command and no outside tool: there is nobody to ask."""
    context = replace(context, settings=context.settings.model_copy(update={"commands": "never"}))
    tools = built_in_tools()
    served = {tool.spec["name"]: tool.spec for tool in tools if tool.offered and not tool.spec["side_effect"]}

    def skills() -> dict[str, Skill]:
        loaded = load_skills(context.workspace).skills.values()
        return {
            f"skill_{skill.name.replace('-', '_')}": skill
            for skill in loaded
            if skill.steps and skill.automatic
        }

    def call(name: str, args: dict[str, Any], stop: threading.Event) -> types.CallToolResult:
        toolbox = Toolbox(replace(context, stop=stop), tools)
        try:
            if name in served:
                result = toolbox.run({"tool": name, "args": args, "reason": "Called over MCP."})
                return _result(result["output"], result["ok"])
            if skill := skills().get(name):
                return _run(skill, args, toolbox)
        except Cancelled:
            return _result("The call was cancelled.", ok=False)
        return _result(f"There is no tool named {name}. Only read-only tools are served.", ok=False)

    async def list_tools(_request: object, _params: object) -> types.ListToolsResult:
        listed = [(name, spec["description"], spec["schema"]) for name, spec in served.items()]
        listed += [(name, skill.description, _SKILL_SCHEMA) for name, skill in skills().items()]
        return types.ListToolsResult(
            tools=[
                types.Tool(name=name, description=description, input_schema=schema, annotations=_READ_ONLY)
                for name, description, schema in listed
            ]
        )

    one_at_a_time = anyio.CapacityLimiter(1)

    async def call_tool(_request: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        stop = threading.Event()
        work = partial(call, params.name, params.arguments or {}, stop)
        try:
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=one_at_a_time)
        finally:
            stop.set()

    return Server(
        "handrail", version=metadata.version("handrail"), on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve(context: ToolContext) -> None:
    """Serve on standard input and output until the client leaves."""

    async def run() -> None:
        server = make_server(context)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _run(skill: Skill, args: dict[str, Any], toolbox: Toolbox) -> types.CallToolResult:
    text = args.get("text", "")
    if args.keys() - {"text"} or not isinstance(text, str) or len(text) > MAX_MESSAGE_CHARS:
        return _result(f"A skill takes only `text`, of up to {MAX_MESSAGE_CHARS:,} characters.", ok=False)
    finished = run_skill(skill, text, toolbox, decline)
    described = printable("\n\n".join(describe_run(finished))).strip()
    result = _result(described, any(one["result"]["ok"] for one in finished))
    result.structured_content = skill_report(skill, finished)
    return result


def _result(text: str, ok: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=not ok)
