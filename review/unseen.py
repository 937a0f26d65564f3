"""Definitions that a draft speaks of, though the model was shown little of them or nothing."""

from ..core.ports import NamedSymbol, Ports
from ..evidence.ledger import Ledger
from ..evidence.pieces import numbered_lines
from ..evidence.steps import WHOLE_DEFINITION_LINES
from ..index.symbols.model import TYPES

MOST_UNSEEN = 2
MOST_NAMESAKES = 2
SEEN_SHARE = 0.5


def unseen_definitions(text: str, ledger: Ledger, ports: Ports) -> list[NamedSymbol]:
    """What it says of those is a guess, and where it points is often where the answer is."""
    shown = {(piece["path"], number) for piece in ledger["pieces"] for number in numbered_lines(piece)}

    def is_unseen(one: NamedSymbol) -> bool:
        lines = range(one["line"], one["last_line"] + 1)
        seen = sum((one["path"], number) in shown for number in lines)
        # A class is spoken of for its place or its base, which its first line gives.
        return seen < (1 if one["kind"] in TYPES else SEEN_SHARE * len(lines))

    unseen = {
        one["name"]: one
        for one in ports.named_symbols(text)
        if 0 < one["count"] <= MOST_NAMESAKES
        and one["last_line"] - one["line"] <= WHOLE_DEFINITION_LINES
        and is_unseen(one)
    }
    return list(unseen.values())[:MOST_UNSEEN]
