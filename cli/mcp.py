"""`handrail mcp`: serving Handrail's tools, and looking after the servers that it uses."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import ToolError, UsageError
from .options import json_option, setting_options, workspace_option, yes_option

if TYPE_CHECKING:
    from ..tools.outside.mcp_config import ConfiguredServer


@click.group(invoke_without_command=True)
@workspace_option
@setting_options("max_file_chars")
@click.pass_context
def mcp(context: click.Context, workspace: Path | None, **flags: Any) -> None:
    """Serve the read-only tools and the skills to other agents, over MCP.

    It speaks on standard input and output. The subcommands are about the servers that Handrail itself uses.
    """
    if context.invoked_subcommand:
        if workspace:
            raise click.UsageError(f"Put -C after {context.invoked_subcommand}.")
        return
    from ..core.extras import require_extra

    require_extra("mcp", "mcp")
    from ..core.settings import load_settings
    from ..skills.serving import serve
    from ..tools.tool import ToolContext
    from ..tools.workspace import Workspace
    from .output import print_note
    from .piped import is_piped

    if not is_piped():
        print_note("Waiting for an MCP client on standard input. Ctrl-D ends it.")
    serve(ToolContext(Workspace(workspace or "."), load_settings(**flags)))


@mcp.command("list")
@workspace_option
@json_option
@setting_options("command_timeout")
def list_servers(workspace: Path | None, as_json: bool, **flags: Any) -> None:
    """Start the configured servers, and show each one's tools or what is wrong."""
    from contextlib import ExitStack

    from ..core.folders import config_folder
    from ..core.settings import load_settings
    from ..tools.outside.mcp_config import USER_FILE
    from ..tools.outside.mcp_tools import start_servers
    from ..tools.tool import ToolContext
    from ..tools.workspace import Workspace
    from .output import print_json, print_note, print_table

    servers = _configured(workspace)
    context = ToolContext(Workspace(workspace or "."), load_settings(**flags))
    with ExitStack() as stack:
        started = start_servers([server for server in servers if server.consent == "given"], context, stack)
    listed: list[dict[str, Any]] = []
    for server in servers:
        state = started.get(server.name, ToolError(f"Not allowed yet. Run: handrail mcp allow {server.name}"))
        tools, problem = ([], str(state)) if isinstance(state, ToolError) else (state, None)
        names = [tool.spec["name"] for tool in tools]
        listed.append({"name": server.name, "origin": server.origin, "tools": names, "problem": problem})
    if as_json:
        print_json(listed)
    elif listed:
        rows = [(one["name"], one["origin"], one["problem"] or ", ".join(one["tools"])) for one in listed]
        print_table(("Server", "From", "Tools"), rows)
    else:
        print_note(f"No MCP server is configured. Add one to {config_folder() / USER_FILE}.", "")
    raise click.exceptions.Exit(int(any(isinstance(state, ToolError) for state in started.values())))


@mcp.command()
@click.argument("name", required=False)
@workspace_option
@yes_option
def allow(name: str | None, workspace: Path | None, yes: bool) -> None:
    """Let Handrail start a server from the project's .mcp.json. Default: ask about each."""
    from ..tools.commands.visible import spell_out
    from .output import print_note, print_text
    from .questions import confirm

    for server in _project_servers(name, workspace):
        shown = spell_out(server.name)
        print_note(
            f"{shown} would {'be reached at' if server.entry.url else 'run as you, unconfined'}:", "bold"
        )
        for line in server.describe():
            print_note(f"  {spell_out(line)}", "")
        if confirm(f"Allow {shown} in this project?", yes):
            server.allow()
            print_text(f"{shown}: allowed")


@mcp.command()
@click.argument("name", required=False)
@workspace_option
def revoke(name: str | None, workspace: Path | None) -> None:
    """Take back what `allow` gave. Default: for all of the project's servers."""
    from .output import print_text

    for server in _project_servers(name, workspace):
        server.revoke()
        print_text(f"{server.name}: not allowed")


def _configured(workspace: Path | None) -> list["ConfiguredServer"]:
    from ..tools.outside.mcp_config import configured_servers
    from ..tools.workspace import Workspace
    from .output import print_note

    servers, problems = configured_servers(Workspace(workspace or "."))
    for problem in problems:
        print_note(problem, "yellow")
    return servers


def _project_servers(name: str | None, workspace: Path | None) -> list["ConfiguredServer"]:
    servers = [server for server in _configured(workspace) if server.origin == "project"]
    if named := [server for server in servers if name in (None, server.name)]:
        return named
    has = ", ".join(server.name for server in servers) or "none"
    raise UsageError(f"There is no such server in the project's .mcp.json. It has: {has}.")
