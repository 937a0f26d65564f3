"""The tool that reads a skill's other files on demand. Each skill's folder has a guard of its own."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated

from pydantic import Field

from ...core.errors import ToolError
from ...core.evidence import ToolResult, text_evidence, tool_result
from ...core.ports import ToolSpec
from ..closeness import rank
from ..tool import Tool, ToolContext, function_tool
from ..workspace import Workspace
from .skill_folders import SKILL_FILE, SkillFolder, built_in_folders, skill_folders, skill_name

MAX_WALKED_FILES = 300
MAX_OFFERED_FILES = 20
DESCRIBED_FILES = 4


def read_skill_file(
    context: ToolContext, path: str, start_line: Annotated[int, Field(ge=1)] = 1
) -> ToolResult:
    """Read a file of a skill, such as my-skill/references/guide.md."""
    name, _, inside = path.partition("/")
    folder = _by_name(context.workspace).get(skill_name(name))
    if folder is None:
        raise ToolError(f"There is no installed skill named {name}. Start the path with the skill's name.")
    try:
        lines = Workspace(folder.path).read_text(inside or SKILL_FILE).split("\n")
    except ToolError as error:
        raise ToolError(
            f"In the skill {folder.name}: {error}".replace("workspace", "skill's folder")
        ) from None
    if start_line > len(lines):
        raise ToolError(f"{path} has only {len(lines)} lines.")
    text = "\n".join(lines[start_line - 1 :])
    output = shown = text[: context.settings.max_file_chars]
    if shown != text:
        next_line = start_line + max(shown.count("\n"), 1)
        output += f"\n[Cut. Read on with start_line {next_line}, of {len(lines)} lines.]"
    return tool_result(output, evidence=[text_evidence("note", f"The skill's file {path}", shown)])


def skill_file_tool(workspace: Workspace) -> Tool:
    tool = function_tool(read_skill_file)
    return replace(tool, fit=partial(_offer, tool.spec, workspace))


def _offer(spec: ToolSpec, workspace: Workspace, text: str) -> ToolSpec | None:
    """The tool with the files of the skills that the text names as its only choices."""
    words = {skill_name(word) for word in re.findall(r"[\w-]+", text)}
    named = [folder for name, folder in _by_name(workspace).items() if name in words]
    paths = [path for folder in named for path in _other_files(folder)]
    if not paths:
        return None
    # Every path starts with its skill's name, so only the rest can tell the files apart.
    by_title = {path.partition("/")[2].rsplit(".", 1)[0]: path for path in paths}
    fitting = [by_title[one.name] for one in rank(text, dict.fromkeys(by_title, ""))]
    choices = list(dict.fromkeys(fitting + paths))[:MAX_OFFERED_FILES]
    properties = spec["schema"]["properties"] | {"path": {"type": "string", "enum": choices}}
    return {
        **spec,
        "description": f"Read a file of the skill: {', '.join(choices[:DESCRIBED_FILES])}.",
        "schema": spec["schema"] | {"properties": properties},
        "outside": bool(fitting),
    }


def _other_files(folder: SkillFolder) -> list[str]:
    paths = islice(Workspace(folder.path).walk(), MAX_WALKED_FILES)
    others = [path for path in paths if not re.match(r"SKILL\.md$|workflow\.toml$|LICEN[CS]E|\.", path)]
    return [f"{folder.name}/{path}" for path in sorted(others, key=lambda path: not path.endswith(".md"))]


def _by_name(workspace: Workspace) -> dict[str, SkillFolder]:
    reserved = {folder.name for folder in built_in_folders()}
    return {
        folder.name: folder
        for folder in reversed(skill_folders(workspace.root))
        if folder.origin == "user" or folder.name not in reserved
    }
