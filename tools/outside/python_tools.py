"""Tools from the user's Python files and from installed packages. A project's files are never imported."""

import asyncio
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any, cast, get_type_hints

from pydantic_core import to_json

from ...core.errors import ToolError
from ...core.events import Notice
from ...core.evidence import ToolResult
from ...core.folders import config_folder
from ...core.masking import mask
from ..tool import Tool, ToolContext, describe_function
from .results import finishes, refuse_sandbox, text_result, too_slow

ENTRY_POINT_GROUP = "handrail.tools"


def python_tools(context: ToolContext) -> list[Tool]:
    """One broken file or function is reported, and hides no other."""
    functions: list[tuple[str, Callable[..., object]]] = []
    for path in sorted((config_folder() / "tools").glob("[!_.]*.py")):
        with _reported(context, str(path)):
            functions += [(str(path), function) for function in _functions(_import_file(path))]
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP):
        # Python finds metadata in the current folder too, where it is the project's and was never installed.
        if entry.dist and Path(str(entry.dist.locate_file(""))).resolve() == context.workspace.root:
            continue
        with _reported(context, entry.value):
            functions += [(entry.value, function) for function in _functions(entry.load())]
    tools: list[Tool] = []
    for source, function in functions:
        with _reported(context, f"{getattr(function, '__name__', function)} in {source}"):
            tools.append(_make_tool(function))
    return tools


@contextmanager
def _reported(context: ToolContext, source: str) -> Generator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source
        ]
        place = f"{source}:{lines[-1]}" if lines else source
        cause = error if isinstance(error, ToolError) else f"{type(error).__name__}: {error}"
        context.emit(Notice(f"Cannot load {place}: {mask(str(cause))}"))


def _import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"handrail_user_tools_{path.stem}", path)
    assert spec and spec.loader
    # Dataclasses and pydantic look a module up by name while it is being run.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _functions(found: Any) -> list[Callable[..., object]]:
    """A function itself, or the public ones that a module defines."""
    if not isinstance(found, ModuleType):
        return [found]
    return [
        value
        for name, value in vars(found).items()
        if not name.startswith("_")
        and inspect.isfunction(inspect.unwrap(value) if callable(value) else value)
        if value.__module__ == found.__name__
    ]


def _make_tool(function: Callable[..., object]) -> Tool:
    if not inspect.getdoc(function):
        raise ToolError("It has no docstring. Add one, or start its name with _ if it is not a tool.")
    hints = get_type_hints(function)
    parameters = list(inspect.signature(function).parameters.values())
    for one in parameters:
        if one.name not in hints or one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            raise ToolError(
                f"Make `{one.name}` an ordinary parameter with a type, such as `{one.name}: str`."
            )
    wants_context = [one.name for one in parameters if hints[one.name] is ToolContext]
    filled = [one for one in parameters if one.name not in wants_context]
    spec, validate = describe_function(
        function, filled, side_effect=not getattr(function, "read_only", False)
    )

    def run(context: ToolContext, args: dict[str, Any]) -> ToolResult:
        refuse_sandbox(context)
        value = _call(function, args | dict.fromkeys(wants_context, context), context)
        if isinstance(value, dict) and ToolResult.__required_keys__ <= cast("dict[str, Any]", value).keys():
            return cast(ToolResult, value)
        text = value if isinstance(value, str) else to_json(value, fallback=str).decode()
        return text_result(context, spec["name"], args, text)

    return Tool(spec, validate, run)


def _call(function: Callable[..., object], args: dict[str, Any], context: ToolContext) -> object:
    """On a thread of its own, so that a function that never returns does not hold the turn."""
    future: Future[object] = Future()

    def work() -> None:
        try:
            value = function(**args)
            future.set_result(asyncio.run(value) if inspect.iscoroutine(value) else value)
        except SystemExit as error:
            future.set_exception(ToolError(f"{function.__name__} tried to exit with {error.code}."))
        except BaseException as error:
            future.set_exception(error)

    # What it prints must not mix with the answer or the JSON on stdout.
    with redirect_stdout(sys.stderr):
        threading.Thread(target=work, daemon=True).start()
        if not finishes(future, context, context.settings.command_timeout):
            raise ToolError(f"{function.__name__} {too_slow(context)}. It may still be running.")
    return future.result()
