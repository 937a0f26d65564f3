"""What is given of a reviewed draft: its sound statements, each with its deciding lines."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..core.evidence import Claim, Evidence, Source
from ..core.ports import Ports
from ..evidence.ledger import Ledger
from ..evidence.sources import holds, passage
from .citing import Citer
from .judging import shown_for
from .statements import Statement, Written, is_doubted, keeping, worth

PROPOSED = "Proposed code (not in the project, and not tested):"
POSSIBLY = "Possibly: "


class Explanation(NamedTuple):
    text: str
    claims: list[Claim]
    sources: list[Source]
    is_doubted: bool
    """Whether the sentence that carries the answer is."""
    left_out: int


NOTHING = Explanation("", [], [], True, 0)


def explanation(
    written: Written, statements: Sequence[Statement], ledger: Ledger, focus: Evidence | None, ports: Ports
) -> Explanation:
    """Beside a trusted answer, a doubted sentence is dropped. A doubted answer is given whole, and marked."""
    if worth(statements) < 0:
        return NOTHING._replace(sources=[passage(focus)] if focus else [])
    doubted = is_doubted(statements[0])
    kept = [
        one for one in statements if not one["faults"] and (doubted or one["is_block"] or not is_doubted(one))
    ]
    # A lead-in says nothing without what it leads to.
    for one, after in reversed(list(pairwise(statements))[1:]):
        if one["text"].endswith(":") and one in kept and after not in kept:
            kept.remove(one)
    text = keeping(written["text"], statements, kept)
    shown, citer = shown_for(written, ledger, ports), Citer(ledger["pieces"], ports.message["question"])
    claims: list[Claim] = []
    sources: list[Source] = []
    for one in kept:
        if not one["is_block"]:
            cited = citer.deciding_lines(one["text"])
            lines = [passage(focus) if focus and holds(focus, line) else line for line in cited]
            lines = [line for at, line in enumerate(lines) if line not in lines[:at]]
            sources += [line for line in lines if line not in sources]
            places = [sources.index(line) for line in lines]
            claims.append({"text": one["text"], "sources": places, "doubted": is_doubted(one)})
        elif not shown.has_code(one["text"]):
            text = text.replace(one["text"], f"\n{PROPOSED}\n\n{one['text']}", 1).strip()
    sources += [passage(focus)] if focus and passage(focus) not in sources else []
    return Explanation(POSSIBLY * doubted + text, claims, sources, doubted, len(statements) - len(kept))
