"""List a file's definitions, or a folder's most central files."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult
from .tool import ToolContext


def outline(context: ToolContext, path: str = ".") -> ToolResult:
    """List a file's definitions, or a folder's most central files."""
    raise ToolError("outline is not built yet.")
