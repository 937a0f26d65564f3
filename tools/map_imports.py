"""A map of which parts of the project import which."""

import re

from ..core.evidence import ToolResult, finding, text_evidence, tool_result
from .project.import_map import MAX_ARROWS, flowchart, imports_between_parts
from .project.layout import Project
from .tool import ToolContext

_ASKS_FOR_A_MAP = re.compile(r"\b(map|diagram|graph|mermaid|draw|chart|imports?)\b", re.IGNORECASE)


def map_imports(context: ToolContext, request: str | None = None) -> ToolResult:
    """Draw a diagram of which parts of the project import which.

    A skill passes the user's words as `request`, and then the map is drawn only if they ask for one.
    """
    if request is not None and not _ASKS_FOR_A_MAP.search(request):
        return tool_result("")
    between = imports_between_parts(Project(context.workspace, context.stop))
    if not between:
        detail = "no part imports another (Python, JavaScript and TypeScript are read)"
        return tool_result(f"No map: {detail}.", findings=[finding("import_map", "", detail)])
    arrows = between.most_common(MAX_ARROWS)
    chart = flowchart(arrows)
    detail = "each arrow counts the files that import, leaving out tests and examples"
    if len(between) > len(arrows):
        detail += f"; these are the {len(arrows)} strongest of {len(between)}"
        chart += f"\n    %% The {len(arrows)} strongest of {len(between)} arrows"
    sentences = "\n".join(f"{importer} imports {imported}" for (importer, imported), _ in arrows)
    return tool_result(
        chart,
        evidence=[text_evidence("note", "Imports between the project's parts", sentences)],
        findings=[finding("import_map", "", f"{detail}\n```mermaid\n{chart}\n```")],
    )
