"""List every place that calls or uses a function, class or constant."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult
from .tool import ToolContext


def find_references(context: ToolContext, name: str, path: str = ".") -> ToolResult:
    """List every place that calls or uses a function, class or constant."""
    raise ToolError("find_references is not built yet.")
