"""Reading a file, or some of its lines."""

from ..core.errors import ToolError
from ..core.evidence import ToolResult, file_evidence, text_evidence, tool_result
from ..core.lines import counted, numbered, split_lines
from ..core.text import clip
from .tool import ToolContext


def read_file(
    context: ToolContext, path: str, start_line: int | None = None, end_line: int | None = None
) -> ToolResult:
    """Read a file, or a range of its lines."""
    workspace, limit = context.workspace, context.settings.max_file_chars
    name = workspace.relative(workspace.find(path))
    lines = split_lines(workspace.read_text(path))
    if not lines:
        return tool_result(f"{name} is empty.", evidence=[text_evidence("note", name, f"{name} is empty.")])
    first = max(start_line or 1, 1)
    if first > len(lines):
        raise ToolError(f"{name} has {counted(len(lines), 'line')}, so there is no line {first}.")
    if end_line is not None and end_line < first:
        raise ToolError(f"end_line ({end_line}) is before start_line ({first}).")

    wanted = lines[first - 1 : end_line]
    shown = _fitting(wanted, limit)
    last = first + len(shown) - 1
    cuts: list[str] = []
    if shown[0] != wanted[0]:
        cuts.append(f"Line {first} has {len(wanted[0]):,} characters and is cut at {limit:,}.")
    if len(shown) < len(wanted):
        cuts.append(f"Cut after line {last} of {len(lines)}. Read on with start_line {last + 1}.")
    extent = "" if len(shown) == len(lines) else f"lines {first} to {last} of {len(lines)}"
    evidence = [file_evidence(name, first, "\n".join(shown), extent)]
    evidence += [text_evidence("note", name, cut) for cut in cuts]
    heading = f"{name} ({extent or counted(len(lines), 'line')})"
    return tool_result("\n".join([heading, numbered(first, shown), *cuts]), evidence=evidence)


def _fitting(lines: list[str], limit: int) -> list[str]:
    """As many whole lines as fit, or the start of the first one."""
    room = limit
    for count, line in enumerate(lines):
        if len(line) > room:
            return lines[:count] or [clip(line, limit)]
        room -= len(line) + 1
    return lines
