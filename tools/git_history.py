"""List the commits that changed some lines, a file or the project."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult
from .tool import ToolContext


def git_history(
    context: ToolContext, path: str = ".", start_line: int | None = None, end_line: int | None = None
) -> ToolResult:
    """List the commits that changed some lines, a file or the project."""
    raise ToolError("git_history is not built yet.")
