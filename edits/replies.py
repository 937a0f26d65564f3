"""The code in a model's reply, and its sentence."""

import re

from ..core.syntax import sentences
from ..core.text import clip
from ..index.symbols.model import FUNCTIONS
from ..index.symbols.parsing import parse_file

CAUSE_CHARS = 300
_BLOCK = re.compile(r"^[ \t]*(`{3,})[^`\n]*\n(.*?)\n?^[ \t]*\1[ \t]*$", re.MULTILINE | re.DOTALL)


def code_in(reply: str, old: str, name: str) -> str | None:
    """A reply may quote the old code first, and add an example last."""
    blocks = [found[2] for found in _BLOCK.finditer(reply.replace("\r\n", "\n"))]
    if not blocks:
        return _bare_line(reply.strip(), old)
    changed = [block for block in blocks if "".join(block.split()) not in "".join(old.split())] or blocks
    named = [block for block in changed if name.rpartition(".")[2] in block]
    return max(named or changed, key=len)


def _bare_line(reply: str, old: str) -> str | None:
    """Shown one line that sets a value, a model often gives it back without a block around it."""
    line = re.sub(r"^`([^`]*)`$", r"\1", reply)
    start = re.match(r"\s*([^=:]+[=:])", old)
    return line if start and "\n" not in line + old and line.startswith(start[1]) else None


def finished_part(reply: str, path: str) -> str | None:
    """Of new code that was cut off: the functions before the last, or a lone one up to its loop."""
    lines = reply.partition("```")[2].split("\n")[1:]
    written = parse_file(path, "\n".join(lines)).definitions
    functions = [one for one in written if one.kind in FUNCTIONS]
    outer = [one for one in functions if one.parent < 0 or written[one.parent].kind not in FUNCTIONS]
    if len(outer) > 1:
        return "\n".join(lines[: outer[-2].last_line])
    again = next((at for at, line in enumerate(lines) if "assert" in line and line in lines[:at]), 0)
    return "\n".join(lines[:again]) or None


def cause_in(reply: str) -> str:
    said = [
        one for one in sentences(_BLOCK.sub("", reply).partition("```")[0]) if not one.endswith((":", ":**"))
    ]
    said = [one for one in said if len(one.split()) > 2]
    return clip(" ".join(said[0].split()), CAUSE_CHARS) if said else ""
