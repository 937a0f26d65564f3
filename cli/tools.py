"""`handrail tools`: the tools, with no model and under the same guards."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from .options import json_option, setting_options, workspace_option

if TYPE_CHECKING:
    from ..core.ports import ToolSpec
    from ..tools.toolbox import Toolbox


@click.group(invoke_without_command=True)
@click.pass_context
def tools(context: click.Context) -> None:
    """List the tools, or run one with no model."""
    if context.invoked_subcommand is None:
        context.invoke(list_tools)


@tools.command("list")
@workspace_option
@json_option
def list_tools(workspace: Path | None, as_json: bool) -> None:
    """List the tools and their arguments. A ? marks an optional one."""
    from .output import print_json, print_table

    with open_tools(workspace, {}) as toolbox:
        specs = [tool.spec for tool in toolbox.tools.values()]
    if as_json:
        print_json(specs)
    else:
        rows = [(spec["name"], _arguments(spec), spec["description"]) for spec in specs]
        print_table(("Tool", "Arguments", "Does"), rows)


@tools.command()
@click.argument("name")
@click.argument("arguments", metavar="[JSON]", default="{}")
@workspace_option
@json_option
@setting_options("commands", "command_timeout", "max_file_chars")
def run(name: str, arguments: str, workspace: Path | None, as_json: bool, **flags: Any) -> None:
    """Run one tool with its arguments as a JSON object.

    \b
      handrail tools run search_in_file '{"path": ".", "pattern": "port"}'
    """
    from .output import print_json, print_note, print_text
    from .questions import ask_approval

    args = _parse_arguments(arguments)
    with open_tools(workspace, flags) as toolbox:
        result = toolbox.run_permitted(
            {"tool": name, "args": args, "reason": "Run by the user."}, ask_approval
        )
    if as_json:
        print_json({"tool": name, "args": args, "ok": result["ok"], "output": result["output"]})
    else:
        print_text(result["output"].rstrip("\n"))
        for call in result["follow_ups"]:
            print_note(f"Not run, though a turn would run it next: {call['tool']} {json.dumps(call['args'])}")
    raise click.exceptions.Exit(0 if result["ok"] else 1)


@contextmanager
def open_tools(workspace: Path | None, flags: dict[str, Any]) -> Generator["Toolbox"]:
    from ..core.settings import load_settings
    from ..tools.tool import ToolContext
    from ..tools.toolbox import open_toolbox
    from ..tools.workspace import Workspace
    from .progress import show_progress

    settings = load_settings(**flags)
    with (
        show_progress() as emit,
        open_toolbox(ToolContext(Workspace(workspace or "."), settings, emit)) as toolbox,
    ):
        yield toolbox


def _parse_arguments(text: str) -> dict[str, Any]:
    advice = """Give an object, such as '{"path": "README.md"}'."""
    try:
        args = json.loads(text)
        # Python reads NaN and Infinity, but whoever reads the output of --json does not.
        json.dumps(args, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"The arguments are not JSON: {error}. {advice}") from None
    if not isinstance(args, dict):
        raise click.UsageError(f"The arguments are not a JSON object. {advice}")
    return cast("dict[str, Any]", args)


def _arguments(spec: "ToolSpec") -> str:
    required = spec["schema"].get("required", [])
    return ", ".join(
        name if name in required else f"{name}?" for name in spec["schema"].get("properties", {})
    )
