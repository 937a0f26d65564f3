"""What a line looks like, apart from the question's words. `fitted.toml` says how much each trait counts."""

import math
import re

from .hits import Hit
from .lines import MAX_LINE_CHARS

IMPORT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|(?:pub )?use \w|export .*\bfrom\b|(?:var|const|let) .*= require\()"
)
LITERAL = re.compile(
    r"""(?:[=:,(<>]|\|\||\?\?|\bor|\bin|\breturn) ?[(\[{]?(?:[bfr]?["'`]|-?\d|[Tt]rue|[Ff]alse|Infinity)"""
    r"|= [(\[{]$"
)
_OF_ANY_LINE = {
    "number": re.compile(r"(?<![\w.\[])(?:[2-9]|\d[\w.]+)\b"),
    "version": re.compile(r"\d\.\d|[>^~]=? ?\d"),
    "says_default": re.compile("(?i)default"),
    # A name in a long import or in `__all__`, or a document's badge or link target.
    "boilerplate": re.compile(r"^\s*(?:\w+(?: as \w+)?,$|\[!\[|\[[^\]]+\]: http|\.\. (?:_|image::))"),
}
_OF_CODE = {
    "literal": LITERAL,
    "text": re.compile(r"""["'`][^"'`]+["'`]"""),
    "zero_or_one": re.compile(r"[=:|] ?[01]\b"),
    "no_value": re.compile(r"[=:] ?(?:None|null|undefined)\b"),
    "fallback": re.compile(r"""(?:\w ?=|\|\||\?\?|\bor) ?(?:["'\d]|[A-Z]\w+[,)]|(?i:true|false))"""),
    "in_list": re.compile(r",\s*$"),
    "constant": re.compile(r"^\s*(?:export |const )*[A-Z][A-Z_\d]{3,}\b[^=]*="),
    "uses_constant": re.compile(r"[=<>(,] ?(?:\w+\.)?[A-Z][A-Z\d]+_[A-Z\d_]+\b"),
    "import": re.compile(f"^{IMPORT.pattern}"),
    "return": re.compile(r"^\s*return\b"),
    "raise": re.compile(r"\b(?:raise|throw)\b|Error\("),
    "condition": re.compile(r"^\s*(?:(?:el|\} else )?if|case|assert)\b"),
    "environment": re.compile(r"environ|getenv|\.env\b"),
    "inherits": re.compile(r"^\s*class \w+\(|\bextends\b|\binherits?\("),
}
_SETTING_UP = ("__init__", "constructor")


def chunk_traits(hit: Hit, file_lines: int) -> dict[str, float]:
    return {
        "chunk_length": math.log(len(hit.lines)),
        "file_length": math.log(1 + file_lines),
        "depth": hit.entry.path.count("/"),
        "list": hit.is_list,
        "in_value": hit.chunk.kind == "value",
        "in_set_up": hit.chunk.label.endswith(_SETTING_UP),
    }


def line_traits(hit: Hit, at: int) -> dict[str, float]:
    line = hit.lines[at]
    patterns = _OF_ANY_LINE if hit.is_prose(at) else _OF_ANY_LINE | _OF_CODE
    traits: dict[str, float] = {trait: 1 for trait, pattern in patterns.items() if pattern.search(line)}
    traits["line_length"] = math.log(len(line.strip()) + 5)
    if hit.chunk.name == "__all__":
        traits = {"boilerplate": 1, "line_length": traits["line_length"]}
    if len(line) >= MAX_LINE_CHARS:
        traits["giant"] = 1
    if hit.is_comment(at):
        traits["comment"] = 1
    if at == hit.head:
        traits[f"{hit.chunk.kind}_head"] = 1
    return traits


def nearness(offset: int) -> dict[str, float]:
    """Of a line that lies so far below the one that the query names."""
    side = "above_named_line" if offset < 0 else "below_named_line" if offset else "named_line"
    return {side: 1, "close_to_named_line": 2 / (1 + abs(offset)) ** 0.5}
