"""The tools of the configured MCP servers."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from ...core.errors import ToolError, UsageError
from ...core.events import Notice
from ...core.evidence import ToolResult
from ...core.extras import require_extra
from ...core.ports import ToolSpec
from ...core.text import clip, printable
from ..schemas import without_references
from ..tool import Tool, ToolContext, Validate, bad_arguments
from .mcp_config import ConfiguredServer, allowed_servers
from .results import refuse_sandbox, text_result

if TYPE_CHECKING:
    from mcp import types

    from .mcp_connection import Connection

DESCRIPTION_CHARS = 160
FAULT_CHARS = 200


def server_tools(context: ToolContext, stack: ExitStack) -> list[Tool]:
    """A server that cannot be used is reported, and the others still are. `stack` ends them."""
    servers, problems = allowed_servers(context.workspace)
    tools: list[Tool] = []
    try:
        for started in start_servers(servers, context, stack).values():
            if isinstance(started, ToolError):
                problems.append(str(started))
            else:
                tools += started
    except UsageError as error:
        problems.append(f"The MCP servers were not started. {error}")
    for problem in problems:
        context.emit(Notice(problem))
    return tools


def start_servers(
    servers: Sequence[ConfiguredServer], context: ToolContext, stack: ExitStack
) -> dict[str, list[Tool] | ToolError]:
    """Start them side by side. Gives each one's tools, or why it has none."""
    if not servers:
        return {}
    require_extra("mcp", "mcp")
    # The SDK takes a second to import.
    from .mcp_connection import open_connections

    started: dict[str, list[Tool] | ToolError] = {}
    for connection in stack.enter_context(open_connections(servers)):
        try:
            started[connection.server.name] = [_tool(connection, one) for one in connection.tools(context)]
        except ToolError as error:
            started[connection.server.name] = error
    return started


def _tool(connection: "Connection", listed: "types.Tool") -> Tool:
    server = connection.server
    name = re.sub(r"[^\w-]", "_", f"{server.name}_{listed.name}")
    first_paragraph = printable(listed.description or listed.title or listed.name).strip().split("\n\n")[0]
    spec: ToolSpec = {
        "name": name,
        "description": clip(" ".join(first_paragraph.split()), DESCRIPTION_CHARS),
        "schema": {"properties": {}} | without_references(listed.input_schema),
        # A server's own hints and a project's file grant nothing. Only the user's configuration does.
        "side_effect": not (server.origin == "user" and listed.name in server.entry.auto_approve),
    }

    def run(context: ToolContext, args: dict[str, Any]) -> ToolResult:
        refuse_sandbox(context)
        text, ok = connection.call(context, listed.name, args)
        return text_result(context, name, args, text, ok, connection.secrets)

    return Tool(spec, _validator(spec, listed.input_schema), run)


def _validator(spec: ToolSpec, schema: dict[str, Any]) -> Validate:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    def validate(args: dict[str, Any]) -> dict[str, Any]:
        # With an empty registry, a `$ref` to a URL is not fetched.
        validator: Any = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        try:
            problems = [(one.path, clip(one.message, FAULT_CHARS)) for one in validator.iter_errors(args)]
        except Exception:  # A schema that cannot be applied here leaves the checking to its server.
            return args
        if problems:
            raise bad_arguments(spec["name"], spec["schema"]["properties"], problems)
        return args

    return validate
