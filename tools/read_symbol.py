"""Read the whole definition of a function, class or constant."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult
from .tool import ToolContext


def read_symbol(context: ToolContext, name: str, path: str = ".") -> ToolResult:
    """Read the whole definition of a function, class or constant."""
    raise ToolError("read_symbol is not built yet.")
