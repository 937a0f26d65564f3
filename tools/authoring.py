"""What a user's own tool may import."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..core.errors import ToolError
from ..core.evidence import ToolResult, file_evidence, finding, tool_result
from .tool import ToolContext

__all__ = ["ToolContext", "ToolError", "ToolResult", "file_evidence", "finding", "read_only", "tool_result"]

Function = TypeVar("Function", bound=Callable[..., Any])


def read_only(function: Function) -> Function:
    """Declare that a tool changes nothing and sends nothing anywhere, so that it runs without approval."""
    vars(function)["read_only"] = True
    return function
