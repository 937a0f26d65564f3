"""The headings of prose and the tables of settings files, found line by line."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...core.text import clip
from .languages import MAX_PARSED_CHARS, file_ending
from .lines import indent
from .outline import Kind, Outline, Part

_MARKDOWN_ENDINGS = frozenset({"md", "mdx", "markdown"})
_PROSE_ENDINGS = _MARKDOWN_ENDINGS | {"rst", "txt"}
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_UNDERLINE = re.compile(r"([=\-~^*\"+#])\1{2,}\s*$")
_TABLE = re.compile(r"\[(\[)?([^\[\]=,]+)\](?(1)\])\s*(?:[#;].*)?$")
_OPENING_KEY = re.compile(r"""\s*(?:- )?["']?([^\s"':#][^"':]{0,80})["']?:\s*[\[{|>]?-?\s*$""")
_COMMENT = re.compile(r"\s*(?:#(?:\s|$)|//|/\*|\*(?:\s|/|$)|;|-- |<!--)")


class _Heading(NamedTuple):
    row: int
    depth: int
    name: str


def outline_text(path: str, lines: list[str]) -> Outline:
    ending = file_ending(path)
    if ending in _PROSE_ENDINGS:
        return Outline(
            _nest("section", list(_headings(lines, ending in _MARKDOWN_ENDINGS)), len(lines), "{}")
        )
    comments = {row for row, line in enumerate(lines) if _COMMENT.match(line)}
    find = _SETTINGS_FORMATS.get(ending)
    is_giant = sum(map(len, lines)) > MAX_PARSED_CHARS
    return Outline(find(lines, comments) if find and not is_giant else [], comments)


def _headings(lines: list[str], is_markdown: bool) -> Iterator[_Heading]:
    underlines: list[str] = []
    fenced = False
    for row, line in enumerate(lines):
        fenced ^= line.lstrip().startswith("```")
        if fenced:
            continue
        if is_markdown and (match := _MARKDOWN_HEADING.match(line)):
            yield _Heading(row, len(match[1]), match[2].strip("# "))
        elif row and (match := _UNDERLINE.match(line)) and re.match(r"[\w`].{0,100}$", lines[row - 1]):
            if match[1] not in underlines:
                underlines.append(match[1])
            yield _Heading(row - 1, underlines.index(match[1]) + 1, lines[row - 1].strip())


def _nest(kind: Kind, headings: list[_Heading], total: int, title: str) -> list[Part]:
    """Each heading reaches to the next one that is no deeper."""
    ends = [total] * len(headings)
    open_ones: list[int] = []
    for number, heading in enumerate(headings):
        while open_ones and headings[open_ones[-1]].depth >= heading.depth:
            ends[open_ones.pop()] = heading.row
        open_ones.append(number)
    return [
        Part(kind, clip(name, 80), title.format(clip(name, 80)), row, row, end)
        for (row, _, name), end in zip(headings, ends, strict=True)
    ]


def _tables(lines: list[str], _comments: set[int]) -> list[Part]:
    headings = [_Heading(row, 1, match[2]) for row, line in enumerate(lines) if (match := _TABLE.match(line))]
    return _nest("table", headings, len(lines), "[{}]")


def _indented_keys(lines: list[str], comments: set[int]) -> list[Part]:
    """Keys of JSON and YAML that open a block."""
    parts: list[Part] = []
    open_ones: list[_Heading] = []

    def close(end: int) -> None:
        row, _, name = open_ones.pop()
        parts.append(Part("table", name, name, row, row, end))

    for row, line in enumerate(lines):
        if not line.strip() or row in comments:
            continue
        # YAML lets a list stand level with its key.
        depth = indent(line) + line.lstrip().startswith("- ")
        while open_ones and open_ones[-1].depth >= depth:
            close(row + (open_ones[-1].depth == depth and line.lstrip()[0] in "]}"))
        if len(line) < 200 and (match := _OPENING_KEY.match(line)):
            open_ones.append(_Heading(row, depth, match[1]))
    while open_ones:
        close(len(lines))
    return sorted(parts, key=lambda part: part.head)


_SETTINGS_FORMATS: dict[str, Callable[[list[str], set[int]], list[Part]]] = {
    **dict.fromkeys(["toml", "ini", "cfg", "conf", "editorconfig", "flake8", "coveragerc"], _tables),
    **dict.fromkeys(["json", "jsonc", "json5", "yml", "yaml", "eslintrc", "babelrc"], _indented_keys),
}
