"""Listing one folder."""

import os

from ..core.errors import ToolError
from ..core.evidence import ToolResult, text_evidence, tool_result
from ..core.lines import counted
from ..core.secret_files import is_secret
from ..core.text import printable
from .tool import ToolContext

MAX_ENTRIES = 200


def list_dir(context: ToolContext, path: str = ".") -> ToolResult:
    """List the files and folders in a folder."""
    workspace = context.workspace
    real = workspace.find(path)
    if not real.is_dir():
        raise ToolError(f"{path} is a file. read_file shows what is in it.")
    folder = workspace.relative(real)
    children = workspace.children(path)
    # Folders first, and what is ignored last, so that a cap drops the least useful names.
    children.sort(key=lambda child: (child[1], not child[0].is_dir(follow_symlinks=False)))
    lines = [_describe(folder, entry, ignored) for entry, ignored in children[:MAX_ENTRIES]]
    if len(children) > MAX_ENTRIES:
        lines.append(f"… and {len(children) - MAX_ENTRIES:,} more, left off")
    folders = sum(entry.is_dir(follow_symlinks=False) for entry, _ in children)
    place = "The project's top folder" if folder == "." else f"The folder {folder}"
    heading = f"{place} holds {counted(folders, 'folder')} and {counted(len(children) - folders, 'file')}"
    listing = "\n".join(lines) or "(empty)"
    return tool_result(f"{heading}:\n{listing}", evidence=[text_evidence("listing", heading, listing)])


def _describe(folder: str, entry: os.DirEntry[str], ignored: bool) -> str:
    # A name with a line break or an escape in it must not pass for other names.
    name = entry.name if printable(entry.name) == entry.name and "\n" not in entry.name else repr(entry.name)
    if entry.is_symlink():
        return f"{name} (link)"
    if entry.is_dir():
        name += "/"
    elif not entry.is_file():
        return f"{name} (special file)"
    elif is_secret(f"{folder}/{entry.name}"):
        return f"{name} (secret, not read)"
    return f"{name} (ignored)" if ignored else name
