"""List a file's definitions, or a folder's most central files."""

from ..core.evidence import Evidence, ToolResult, text_evidence, tool_result
from ..core.lines import counted
from ..core.text import clip
from ..index.store import Index
from ..index.symbols.centrality import centrality
from ..index.symbols.languages import MAX_PARSED_CHARS, language_of
from ..index.symbols.model import Definition
from ..index.symbols.resolving import Resolver
from .indexed import with_index
from .project.core_files import core_files, purpose, usage
from .symbol_query import checked_scope, is_within, place
from .tool import ToolContext

MAX_FILES = 12
MAX_DEFINITIONS_OF_EACH = 5
MAX_DEFINITIONS = 300
_SIGNATURE_CHARS = 140


def outline(context: ToolContext, path: str = ".") -> ToolResult:
    """List a file's definitions, or a folder's most central files."""
    scope = checked_scope(context, path)
    if context.workspace.is_file(scope):
        return with_index(context, lambda index: _of_file(index, scope), scope)
    return with_index(context, lambda index: _of_folder(context, index, scope))


def _of_file(index: Index, path: str) -> ToolResult:
    if language_of(path) is None:
        return tool_result(f"{path} is not in a known language. read_file shows it.", ok=False)
    if len(index.text(path)) > MAX_PARSED_CHARS:
        return tool_result(f"{path} is not parsed: it has over {MAX_PARSED_CHARS:,} characters.", ok=False)
    every = index.symbols(path).definitions
    depths: list[int] = []
    for one in every:
        depths.append(depths[one.parent] + 1 if one.parent >= 0 else 0)
    rows = [(depth, one) for depth, one in zip(depths, every, strict=True) if one.kind != "attribute"]
    # A cut list keeps the outer definitions.
    kept = sorted(sorted(range(len(rows)), key=lambda at: rows[at][0])[:MAX_DEFINITIONS])
    title = f"{path} has {counted(len(rows), 'definition')} in {counted(len(index.lines(path)), 'line')}."
    if len(kept) < len(rows):
        title += f" The outermost {len(kept)} are listed."
    text = "\n".join([title, *(_row(index, path, rows[at][1], rows[at][0]) for at in kept)])
    return tool_result(text, evidence=[text_evidence("listing", path, text)])


def _of_folder(context: ToolContext, index: Index, scope: str) -> ToolResult:
    where = "the project" if scope == "." else scope
    total = sum(is_within(path, scope) and language_of(path) is not None for path in index.paths())
    if not total:
        return tool_result(f"No file in {where} is in a known language. list_dir shows them.", ok=False)
    ranks = centrality(Resolver(index), context.stop)
    evidence: list[Evidence] = []
    for file in core_files(index, ranks, scope, MAX_FILES):
        whole = place(file.path, 1, len(index.lines(file.path)) or 1)
        head = f"{whole} ({usage(file, ranks)}) {purpose(file)}"
        rows = [_row(index, file.path, one, 0) for one in file.definitions[:MAX_DEFINITIONS_OF_EACH]]
        if (left := len(file.definitions) - len(rows)) > 0:
            rows.append(f"and {left:,} more")
        evidence.append(text_evidence("listing", file.path, "\n".join([head.rstrip(), *rows])))
    title = f"The {len(evidence)} most leaned on of {counted(total, 'code file')} in {where}:"
    return tool_result(
        "\n\n".join([title, *(one["text"] for one in evidence), *index.unsearched]), evidence=evidence
    )


def _row(index: Index, path: str, one: Definition, depth: int) -> str:
    signature = " ".join(
        word for line in index.lines(path)[one.line - 1 : one.signature_end] for word in line[:500].split()
    )
    shown = clip(signature.rstrip(" {:"), _SIGNATURE_CHARS)
    return f"{place(path, one.line, one.last_line)} {'  ' * depth}{shown}"
