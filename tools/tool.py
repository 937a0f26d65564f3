"""A tool is one typed function: its signature is the schema and its docstring the description."""

import inspect
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from ..core.errors import ToolError
from ..core.events import Emit, ignore
from ..core.evidence import FinishedCall, ToolResult
from ..core.ports import ToolSpec
from ..core.settings import Settings
from .schemas import without_references
from .workspace import Workspace

Validate = Callable[[dict[str, Any]], dict[str, Any]]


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
    validate: Validate
    """Gives the arguments to run with, or raises `ToolError`."""
    run: Callable[[ToolContext, dict[str, Any]], ToolResult]
    offered: bool = True
    """Whether the model may choose it. Tools that only make sense inside a skill are not offered."""
    fit: Callable[[str], ToolSpec | None] | None = None
    """For a tool whose description cannot tell whether it fits a text: what to offer, if anything."""


def function_tool(
    function: Callable[..., ToolResult], *, side_effect: bool = False, offered: bool = True
) -> Tool:
    """Make a tool of `function(context, ...)`. The docstring's first paragraph is what the model reads."""
    parameters = list(inspect.signature(function).parameters.values())[1:]
    spec, validate = describe_function(function, parameters, side_effect)
    return Tool(spec, validate, lambda context, args: function(context, **args), offered)


def describe_function(
    function: Callable[..., object], parameters: Sequence[inspect.Parameter], side_effect: bool
) -> tuple[ToolSpec, Validate]:
    """`parameters` are those that a call fills."""
    hints = get_type_hints(function, include_extras=True)
    # Aliases let a parameter have a name that pydantic's models use themselves, such as `schema`.
    fields: dict[str, Any] = {
        f"field_{one.name}": (
            Annotated[hints[one.name], Field(alias=one.name)],
            ... if one.default is one.empty else one.default,
        )
        for one in parameters
    }
    arguments = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
    names = [one.name for one in parameters]

    def validate(args: dict[str, Any]) -> dict[str, Any]:
        try:
            valid = arguments.model_validate(args)
        except ValidationError as error:
            problems = [(one["loc"], one["msg"]) for one in error.errors()]
            raise bad_arguments(function.__name__, names, problems) from None
        return {name: getattr(valid, f"field_{name}") for name in names}

    spec: ToolSpec = {
        "name": function.__name__,
        "description": " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()),
        "schema": without_references(arguments.model_json_schema()),
        "side_effect": side_effect,
    }
    return spec, validate


def bad_arguments(
    tool: str, names: Iterable[str], problems: Iterable[tuple[Sequence[str | int], str]]
) -> ToolError:
    """Each problem is a place in the arguments and what is wrong there."""
    listed = "; ".join(
        f"{'.'.join(map(str, place))}: {fault}" if place else fault for place, fault in problems
    )
    return ToolError(f"Bad arguments ({listed}). {tool} takes {', '.join(names) or 'no arguments'}.")
