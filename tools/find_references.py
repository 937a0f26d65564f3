"""List every place that calls or uses a function, class or constant."""

from ..core.evidence import Evidence, Finding, ToolResult, file_evidence, finding, tool_result
from ..core.lines import counted, excerpt
from ..index.store import Index
from ..index.symbols.lookup import definition_around
from ..index.symbols.model import Symbol
from ..index.symbols.naming import ROLE_ORDER, name_parts
from ..index.symbols.references import Reference, find_uses
from ..index.symbols.resolving import Resolver
from .indexed import with_index
from .symbol_query import checked_scope, definitions_of, gaps, is_within, not_defined, pieces_of, place
from .tool import ToolContext

MAX_DEFINITIONS = 10
# So few uses are shown with the lines before them, which say when each is reached.
FEW_USES = 3
LINES_BEFORE = 6
# Each kind of finding: how many are listed, what one is called, and what is said of them.
_GROUPS = {
    "reference": (100, "use", ""),
    "possible_reference": (
        40,
        "possible use",
        ", which the code does not tell apart from others of that name",
    ),
    "import": (20, "import", ""),
}


def find_references(context: ToolContext, name: str, path: str = ".") -> ToolResult:
    """List every place that calls or uses a function, class or constant.

    A `path` that defines the name picks that definition. Any other keeps the uses that are in it.
    """
    scope = checked_scope(context, path)

    def find(index: Index) -> ToolResult:
        resolver = Resolver(index)
        everywhere = definitions_of(resolver, name)
        picked = [one for one in everywhere if one.path == scope]
        targets = picked or [one for one in everywhere if is_within(one.path, scope)] or everywhere
        where = "." if picked else scope
        word = targets[0].definition.name if targets else name_parts(name)[-1]
        uses = [one for one in find_uses(resolver, word, targets, context.stop) if is_within(one.path, where)]
        uses.sort(key=lambda one: ROLE_ORDER.index(index.role(one.path)))
        blocks = [_defined(targets) if targets else not_defined(index, name)]
        evidence = [pieces_of(index, one)[0] for one in targets[:3]]
        findings: list[Finding] = []
        for kind, (most, noun, remark) in _GROUPS.items():
            group = [one for one in uses if _kind(one) == kind]
            before = LINES_BEFORE * (len(group) <= FEW_USES)
            listed = [_describe(index, kind, one, before) for one in group[:most]]
            findings += [found for found, _ in listed]
            evidence += [line for _, line in listed if kind != "import"]
            title = counted(len(group), noun) + ("" if where == "." else f" in {where}") + remark
            if len(group) > most:
                title += f". The first {most} are listed; give a folder as path for others"
                findings.append(
                    finding("cut_list", name, f"{most} of {counted(len(group), noun)} are listed")
                )
            if group or (kind == "reference" and targets):
                blocks.append(
                    "\n".join([title + (":" if group else "."), *(_line(found) for found, _ in listed)])
                )
        output = "\n\n".join([*blocks, *gaps(resolver, name)])
        return tool_result(output, ok=bool(targets or uses), evidence=evidence, findings=findings)

    return with_index(context, find)


def _kind(use: Reference) -> str:
    return "import" if use.is_import and use.is_sure else "reference" if use.is_sure else "possible_reference"


def _defined(targets: list[Symbol]) -> str:
    lines = [f"{place(path, one.line, one.last_line)} ({one.kind} {one.qualified})" for path, one in targets]
    title = counted(len(targets), "definition")
    if len({one.definition.qualified for one in targets}) > 1 or len({one.path for one in targets}) > 1:
        title += ". For the uses of only one, qualify the name or give its file as path"
    return "\n".join([f"{title}:", *lines[:MAX_DEFINITIONS]])


def _describe(index: Index, kind: str, use: Reference, before: int) -> tuple[Finding, Evidence]:
    around = definition_around(index.symbols(use.path), use.line)
    name = around.qualified if around else ""
    text = excerpt(index.lines(use.path)[use.line - 1], use.column)
    first = max(use.line - before, around.line if around else use.line)
    lines = [*map(excerpt, index.lines(use.path)[first - 1 : use.line - 1]), text]
    shown = file_evidence(use.path, min(first, use.line), "\n".join(lines), name)
    return finding(kind, name, text.strip(), use.path, use.line), {**shown, "hits": [use.line]}


def _line(found: Finding) -> str:
    inside = f" (in {found['name']})" if found["name"] else ""
    return f"{found['path']}:{found['line']}{inside}: {found['detail']}"
