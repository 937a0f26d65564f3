"""The built-in tools. Adding one takes a typed function and a line here."""

from functools import cache

from .check_dependencies import check_dependencies
from .compare_runs import compare_runs
from .describe_project import describe_project
from .diagnose_error import diagnose_error
from .extract_package_json_deps import extract_package_json_deps
from .find_command import find_command
from .find_references import find_references
from .get_current_time import get_current_time
from .git_diff import git_diff
from .git_history import git_history
from .list_dir import list_dir
from .map_imports import map_imports
from .outline import outline
from .read_file import read_file
from .read_symbol import read_symbol
from .run_command import run_command
from .search_in_file import search_in_file
from .search_project import search_project
from .tool import Tool, function_tool


@cache
def built_in_tools() -> tuple[Tool, ...]:
    return (
        function_tool(read_file),
        function_tool(list_dir),
        function_tool(search_in_file),
        function_tool(search_project),
        function_tool(read_symbol),
        function_tool(find_references),
        function_tool(outline),
        function_tool(git_diff),
        function_tool(git_history),
        function_tool(run_command, side_effect=True),
        function_tool(get_current_time),
        function_tool(extract_package_json_deps),
        function_tool(describe_project),
        function_tool(map_imports),
        function_tool(check_dependencies),
        function_tool(find_command),
        function_tool(diagnose_error),
        function_tool(compare_runs, offered=False),
    )
