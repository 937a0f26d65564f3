"""The values of the constants that an answer names. A small model tells the name and stops there."""

import re
from collections.abc import Iterator, Sequence

from ..core.evidence import Source
from ..core.ports import Ports
from .ledger import Ledger
from .sources import source
from .values import tells

MAX_CONSTANTS = 3
LINE_CHARS = 120


def untold_constants(answer: str, ledger: Ledger, ports: Ports) -> list[Source]:
    """Each is followed by those that its value is made of. One in an unseen file may be a namesake."""
    shown = {piece["path"] for piece in ledger["pieces"]}
    found = (
        one
        for named in _untold(answer, answer, ports)
        if named["path"] in shown
        for one in (named, *_untold(named["text"].partition("=")[2], answer, ports))
    )
    return list({(one["path"], one["line"]): one for one in found}.values())[:MAX_CONSTANTS]


def describe_constants(constants: Sequence[Source]) -> str:
    lines = (f"`{one['text'].rstrip(',;')}` (`{one['path']}:{one['line']}`)" for one in constants)
    return f"The code sets {', '.join(lines)}."


def _untold(text: str, answer: str, ports: Ports) -> Iterator[Source]:
    for symbol in ports.named_symbols(text):
        line = symbol["constant"]
        # A remark after the value is no part of it.
        value = re.split(r"\s(?:#|//)", line.partition("=")[2])[0]
        is_told = tells(answer, value)
        if symbol["count"] == 1 and not is_told and len(line) <= LINE_CHARS and "`" not in line:
            yield source(symbol["path"], symbol["line"], line)
