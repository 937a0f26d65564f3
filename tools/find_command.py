"""Finding the project's test or build command, and proposing it."""

from ..core.evidence import Call, ToolResult, finding, tool_result
from .project.commands import Purpose, command_of
from .project.layout import Project
from .tool import ToolContext


def find_command(context: ToolContext, purpose: Purpose) -> ToolResult:
    """Find the project's own test or build command and propose to run it."""
    command = command_of(Project(context.workspace, context.stop), purpose)
    if command is None:
        detail = f"no {purpose} command found, so nothing was run"
        return tool_result(f"{detail.capitalize()}.", findings=[finding(purpose, "", detail)])
    run: Call = {
        "tool": "run_command",
        "args": {"command": command},
        "reason": f"The project's own {purpose} command",
    }
    return tool_result(f"The {purpose} command is: {command}", follow_ups=[run])
