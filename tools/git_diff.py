"""Show the uncommitted changes, or the changes since a commit."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult
from .tool import ToolContext


def git_diff(context: ToolContext, ref: str | None = None, path: str = ".") -> ToolResult:
    """Show the uncommitted changes, or the changes since a commit."""
    raise ToolError("git_diff is not built yet.")
