"""Searching the project by words and by meaning, best definitions first."""

from ..core.errors import ToolError
from ..core.evidence import Evidence, ToolResult, tool_result
from ..core.lines import numbered
from ..core.text import clip_middle
from ..index.search import search
from ..index.store import Index
from ..models.embedding_files import PULL
from .indexed import with_index
from .tool import ToolContext

MAX_QUERY_CHARS = 4000
WORDS_ALONE = f"Search went by words alone. To search by meaning too, run: {PULL}"


def search_project(context: ToolContext, query: str, path: str = ".") -> ToolResult:
    """Find the project's code and text that best match some words or a question."""
    if not query.strip():
        raise ToolError("The query is empty. Give some words, a name or a question.")
    workspace = context.workspace
    real = workspace.find(path)
    if not real.is_dir():
        workspace.read_text(path)  # Refuses what is secret, binary or too large, with the reason.
    scope = workspace.relative(real)
    where = "the project" if scope == "." else scope

    def use(index: Index) -> ToolResult:
        found = search(index, clip_middle(query, MAX_QUERY_CHARS), context.emit, context.stop)
        unsearched = [*index.unsearched, *([] if found.by_meaning else [WORDS_ALONE])]
        blocks = list(map(_describe, found.evidence)) or [f"Nothing in {where} matches."]
        if found.absent:
            blocks.append(f"Found nowhere in {where}: {', '.join(found.absent)}.")
        result = tool_result("\n\n".join([*blocks, *unsearched]), evidence=found.evidence)
        result["search"] = {
            "absent": found.absent,
            "complete": not index.unsearched,
            "unsearched": unsearched,
        }
        return result

    return with_index(context, use, scope)


def _describe(piece: Evidence) -> str:
    if piece["path"] is None or piece["line"] is None:
        return f"{piece['label']}:\n{piece['text']}"
    first, lines = piece["line"], piece["text"].split("\n")
    last = f"-{first + len(lines) - 1}" if len(lines) > 1 else ""
    label = f" ({piece['label']})" if piece["label"] else ""
    return f"{piece['path']}:{first}{last}{label}\n{numbered(first, lines)}"
