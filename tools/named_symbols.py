"""Which of a message's words the project defines."""

from ..core.ports import NamedSymbol
from ..index.store import Index
from ..index.symbols.leaning import is_constant
from ..index.symbols.naming import find_definitions
from ..index.symbols.resolving import Resolver
from .indexed import with_index
from .tool import ToolContext


def named_symbols(context: ToolContext, words: list[str]) -> list[NamedSymbol]:
    """The best definition of each word that has one. A word may be qualified: `res.json`, `Cart::total`."""

    def look_up(index: Index) -> list[NamedSymbol]:
        resolver = Resolver(index)
        named: list[NamedSymbol] = []
        for word in dict.fromkeys(words):
            if found := [one for one in find_definitions(resolver, word) if one.definition.kind != "test"]:
                path, best = found[0]
                count = sum(
                    index.role(one.path) not in ("test", "generated", "declarations") for one in found
                )
                is_plain = is_constant(best) and best.line == best.last_line
                named.append(
                    NamedSymbol(
                        typed=word,
                        name=best.qualified,
                        kind=best.kind,
                        path=path,
                        line=best.line,
                        last_line=best.last_line,
                        count=count,
                        constant="".join(index.lines(path)[best.line - 1 : best.line]).strip()
                        if is_plain
                        else "",
                    )
                )
        return named

    return with_index(context, look_up) if words else []
