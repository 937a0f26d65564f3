"""Read the whole definition of a function, class or constant."""

from ..core.evidence import Evidence, ToolResult, text_evidence, tool_result
from ..index.store import Index
from ..index.symbols.leaning import MOST_LEANED_ON, is_constant, leaned_on
from ..index.symbols.model import TYPES, Symbol
from ..index.symbols.naming import name_parts
from ..index.symbols.resolving import Resolver
from ..index.symbols.settings import find_settings
from .indexed import with_index
from .symbol_query import checked_scope, definitions_of, gaps, is_within, not_defined, pieces_of, place, shown
from .tool import ToolContext

MAX_SHOWN = 8
MAX_LISTED = 30


def read_symbol(context: ToolContext, name: str, path: str = ".") -> ToolResult:
    """Read the whole definition of a function, class or constant."""
    scope = checked_scope(context, path)

    def read(index: Index) -> ToolResult:
        resolver = Resolver(index)
        everywhere = definitions_of(resolver, name) or find_settings(index, name_parts(name))
        found = [one for one in everywhere if is_within(one.path, scope)]
        blocks: list[str] = []
        if everywhere and not found:
            found, blocks = everywhere, [f"{name} is not defined in {scope}, but in {everywhere[0].path}."]
        if not found:
            return tool_result("\n".join([not_defined(index, name), *gaps(resolver, name)]), ok=False)
        file_name = found[0].path.rpartition("/")[2]
        notes: list[Evidence] = [
            {**text_evidence("note", "The index says", text), "value": file_name} for text in blocks
        ]
        evidence: list[Evidence] = []
        for symbol in found[:MAX_SHOWN]:
            pieces = pieces_of(index, symbol)
            pieces[0]["hits"] = [symbol.definition.line]
            evidence += pieces
            blocks.append(shown(symbol, pieces))
            if symbol is found[0]:
                evidence += [*notes, *_leaned_on(resolver, symbol)]
        if rest := found[MAX_SHOWN:]:
            places = [
                f"{place(file, one.line, one.last_line)} ({one.qualified})" for file, one in rest[:MAX_LISTED]
            ]
            blocks.append(
                "\n".join(
                    [
                        f"{len(found):,} definitions match. Qualify the name or give a path for others:",
                        *places,
                    ]
                )
            )
        return tool_result("\n\n".join(blocks), evidence=evidence)

    # A path that is named is read even where the project ignores it, and it is quicker than the whole.
    if scope != "." and (result := with_index(context, read, scope))["ok"]:
        return result
    return with_index(context, read)


def _leaned_on(resolver: Resolver, symbol: Symbol) -> list[Evidence]:
    """What a class is built on, or the constants that anything else uses."""
    path, one = symbol
    if one.kind in TYPES:
        used = [
            other
            for other in leaned_on(resolver, path, one.line, one.signature_end)
            if other.definition.kind in TYPES
        ]
    else:
        used = [
            other
            for other in leaned_on(resolver, path, one.line, one.last_line)
            if is_constant(other.definition)
        ]
    return [
        {**piece, "leaned_on": True}
        for other in used[:MOST_LEANED_ON]
        for piece in pieces_of(resolver.index, other)[:1]
    ]
