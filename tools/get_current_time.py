"""The clock."""

from datetime import UTC, datetime

from ..core.evidence import ToolResult, text_evidence, tool_result
from .tool import ToolContext


def get_current_time(_context: ToolContext) -> ToolResult:
    """The current date and time."""
    now = datetime.now(UTC).replace(microsecond=0)
    local = now.astimezone()
    output = f"Local: {local.isoformat()} ({local:%A, %B} {local.day}, {local:%Y})\nUTC: {now.isoformat()}"
    return tool_result(output, evidence=[text_evidence("note", "The current date and time", output)])
