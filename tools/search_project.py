"""Searching the project by words, best lines first."""

from ..core.errors import ToolError
from ..core.evidence import Evidence, ToolResult, tool_result
from ..core.text import clip_middle
from .search.freshness import with_index
from .search.index import Index
from .search.lines import numbered
from .search.query import read_query
from .search.ranking import Ranker
from .search.retrieval import retrieve
from .search.skipped import Skipped
from .search.weights import WeightedQuery
from .tool import ToolContext

MAX_QUERY_CHARS = 4000


def search_project(context: ToolContext, query: str, path: str = ".") -> ToolResult:
    """Find the project's lines that best match some words or a question."""
    if not query.strip():
        raise ToolError("The query is empty. Give some words, a name or a question.")
    workspace = context.workspace
    real = workspace.find(path)
    if not real.is_dir():
        workspace.read_text(path)  # Refuses what is secret, binary or too large, with the reason.
    scope = workspace.relative(real)

    def search(index: Index, skipped: Skipped) -> ToolResult:
        weighted = WeightedQuery(read_query(clip_middle(query, MAX_QUERY_CHARS)), index)
        evidence, leads, coverage = retrieve(Ranker(workspace, weighted), context.settings.context_tokens)
        absent, notes = weighted.absent(), skipped.notes()
        result = tool_result(_describe(evidence, scope, absent, notes), evidence=evidence)
        result["search"] = {
            "absent": absent,
            "complete": not notes,
            "coverage": round(coverage, 3),
            "leads": leads,
        }
        return result

    return with_index(context, scope, search)


def _describe(evidence: list[Evidence], scope: str, absent: list[str], notes: list[str]) -> str:
    blocks: list[str] = []
    for piece in evidence:
        if piece["path"] is None or piece["line"] is None:
            blocks.append(f"{piece['label']}:\n{piece['text']}")
        else:
            label = f" ({piece['label']})" if piece["label"] else ""
            lines = numbered(piece["line"], piece["text"].split("\n"))
            blocks.append(f"{piece['path']}:{piece['line']}{label}\n{lines}")
    where = "the project" if scope == "." else scope
    if absent:
        notes = [f"Found nowhere in {where}: {', '.join(absent)}.", *notes]
    return "\n\n".join([*(blocks or [f"Nothing in {where} matches."]), *notes])
