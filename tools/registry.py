"""The built-in tools. Adding one takes a typed function and a line here."""

from functools import cache

from .check_dependencies import check_dependencies
from .compare_runs import compare_runs
from .describe_project import describe_project
from .diagnose_error import diagnose_error
from .extract_package_json_deps import extract_package_json_deps
from .find_command import find_command
from .get_current_time import get_current_time
from .list_dir import list_dir
from .map_imports import map_imports
from .read_file import read_file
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
