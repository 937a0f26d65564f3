"""Settings that are no definitions: the keys of YAML, TOML, JSON and INI files, and of tables in code."""

import re
from itertools import takewhile

from ...core.lines import indent
from ..store import Index
from .languages import language_of
from .model import Definition, Symbol
from .naming import ROLE_ORDER

_NOT_SETTINGS = ("prose", "history", "generated")
_TABLE = re.compile(r"\[+([^\[\]]+)\]+\s*$")
_KEY = re.compile(r"""\s*(?:- |export |ENV |ARG )?(["']?)([\w.-]+)\1\s*(?::(?!:)|[?:]?=(?!=))""")


def find_settings(index: Index, parts: list[str]) -> list[Symbol]:
    """The keys whose path ends in these parts, such as `server` and `port`."""
    paths = [path for path in index.files_containing(parts[-1]) if index.role(path) not in _NOT_SETTINGS]
    found: list[Symbol] = []
    for path in sorted(paths, key=lambda path: ROLE_ORDER.index(index.role(path))):
        lines, is_code = index.lines(path), language_of(path) is not None
        for row, line in enumerate(lines):
            # In code, a key without quotes is a variable or an argument.
            if (
                parts[-1] in line
                and (key := _KEY.match(line))
                and (key[1] or not is_code)
                and key[2].split(".")[-1] == parts[-1]
            ):
                qualified = ".".join([*([] if is_code else _tables_over(lines, row)), key[2]])
                if qualified.split(".")[-len(parts) :] == parts:
                    found.append(Symbol(path, _setting(lines, row, qualified)))
    return found


def _tables_over(lines: list[str], row: int) -> list[str]:
    names: list[str] = []
    depth = indent(lines[row])
    for above in range(row - 1, -1, -1):
        if table := _TABLE.match(lines[above]):
            return [table[1], *names]
        if indent(lines[above]) < depth and (key := _KEY.match(lines[above])):
            names.insert(0, key[2])
            depth = indent(lines[above])
    return names


def _setting(lines: list[str], row: int, qualified: str) -> Definition:
    depth = indent(lines[row])

    def continues(at: int) -> bool:
        goes_on = lines[at].lstrip().startswith((")", "]", "}", "- ")) and not lines[row].lstrip().startswith(
            "- "
        )
        return indent(lines[at]) > depth or (indent(lines[at]) == depth and goes_on)

    comments = takewhile(lambda at: lines[at].lstrip().startswith(("#", "//", ";")), range(row - 1, -1, -1))
    line = row + 1
    first, last = line - len(list(comments)), line + len(list(takewhile(continues, range(line, len(lines)))))
    name = qualified.rpartition(".")[2]
    return Definition(name, qualified, "setting", -1, line, first, last, line, line, 0, False, False)
