"""The built-in tools. Adding one takes a typed function and a line here."""

from .get_current_time import get_current_time
from .tool import Tool, function_tool


def built_in_tools() -> list[Tool]:
    return [
        function_tool(get_current_time),
    ]
