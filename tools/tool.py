"""A tool is one typed function: its signature is the schema and its docstring the description."""

import inspect
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from ..core.errors import ToolError
from ..core.events import Emit, ignore
from ..core.evidence import FinishedCall, ToolResult
from ..core.ports import ToolSpec
from ..core.settings import Settings
from .workspace import Workspace


@dataclass(frozen=True)
class ToolContext:
    workspace: Workspace
    settings: Settings
    emit: Emit = ignore
    stop: threading.Event = field(default_factory=threading.Event)
    """Set when the user stops the turn from another thread. Slow tools then raise `Cancelled`."""
    sandboxed: bool = False
    earlier: Sequence[FinishedCall] = ()
    """This turn's calls so far, declined ones too."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    validate: Callable[[dict[str, Any]], dict[str, Any]]
    """Gives the arguments to run with, or raises `ToolError`."""
    run: Callable[[ToolContext, dict[str, Any]], ToolResult]
    offered: bool = True
    """Whether the model may choose it. Tools that only make sense inside a skill are not offered."""


def function_tool(
    function: Callable[..., ToolResult], *, side_effect: bool = False, offered: bool = True
) -> Tool:
    """Make a tool of `function(context, ...)`. The docstring's first paragraph is what the model reads."""
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    }
    arguments = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)

    def validate(args: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(arguments.model_validate(args))
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            takes = ", ".join(fields) or "no arguments"
            raise ToolError(f"Bad arguments ({problems}). {function.__name__} takes {takes}.") from None

    spec: ToolSpec = {
        "name": function.__name__,
        "description": " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()),
        "schema": arguments.model_json_schema(),
        "side_effect": side_effect,
    }
    return Tool(spec, validate, lambda context, args: function(context, **args), offered)
