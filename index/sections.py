"""The headings of prose and the tables of settings files, found line by line."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..core.lines import indent
from ..core.text import clip

_MARKDOWN_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_UNDERLINE = re.compile(r"([=\-~^*\"+#])\1{2,}\s*$")
_TABLE = re.compile(r"\[(\[)?([^\[\]=,]+)\](?(1)\])\s*(?:[#;].*)?$")
_OPENING_KEY = re.compile(r"""\s*(?:- )?["']?([^\s"':#][^"':]{0,80})["']?:\s*[\[{|>]?-?\s*$""")


class Section(NamedTuple):
    """Lines count from 1, and the last is included."""

    name: str
    first: int
    last: int


class _Heading(NamedTuple):
    line: int
    depth: int
    name: str


def sections_of(path: str, lines: list[str]) -> list[Section]:
    """In the file's order, so a section comes before those inside it."""
    find = _FORMATS.get(path.rpartition(".")[2].lower())
    return find(lines) if find else []


def _prose(lines: list[str], is_markdown: bool) -> list[Section]:
    return _nest(list(_headings(lines, is_markdown)), len(lines))


def _headings(lines: list[str], is_markdown: bool) -> Iterator[_Heading]:
    underlines: list[str] = []
    fenced = False
    for row, line in enumerate(lines):
        fenced ^= line.lstrip().startswith("```")
        if fenced:
            continue
        if is_markdown and (match := _MARKDOWN_HEADING.match(line)):
            yield _Heading(row + 1, len(match[1]), match[2].strip("# "))
        elif row and (match := _UNDERLINE.match(line)) and re.match(r"[\w`].{0,100}$", lines[row - 1]):
            if match[1] not in underlines:
                underlines.append(match[1])
            yield _Heading(row, underlines.index(match[1]) + 1, lines[row - 1].strip())


def _nest(headings: list[_Heading], total: int) -> list[Section]:
    """Each heading reaches to the next one that is no deeper."""
    ends = [total] * len(headings)
    open_ones: list[int] = []
    for number, heading in enumerate(headings):
        while open_ones and headings[open_ones[-1]].depth >= heading.depth:
            ends[open_ones.pop()] = heading.line - 1
        open_ones.append(number)
    return [Section(clip(name, 80), line, end) for (line, _, name), end in zip(headings, ends, strict=True)]


def _tables(lines: list[str]) -> list[Section]:
    matches = enumerate(map(_TABLE.match, lines), 1)
    return _nest([_Heading(line, 1, match[2]) for line, match in matches if match], len(lines))


def _indented_keys(lines: list[str]) -> list[Section]:
    """Keys of JSON and YAML that open a block."""
    sections: list[Section] = []
    open_ones: list[_Heading] = []

    def close(last: int) -> None:
        first, _, name = open_ones.pop()
        sections.append(Section(name, first, last))

    for row, line in enumerate(lines):
        text = line.lstrip()
        if not text or text.startswith(("#", "//")):
            continue
        # YAML lets a list stand level with its key.
        depth = indent(line) + text.startswith("- ")
        while open_ones and open_ones[-1].depth >= depth:
            close(row + (open_ones[-1].depth == depth and text[0] in "]}"))
        if len(line) < 200 and (match := _OPENING_KEY.match(line)):
            open_ones.append(_Heading(row + 1, depth, match[1]))
    while open_ones:
        close(len(lines))
    return sorted(sections, key=lambda section: section.first)


_FORMATS: dict[str, Callable[[list[str]], list[Section]]] = {
    **dict.fromkeys(["md", "mdx", "markdown"], partial(_prose, is_markdown=True)),
    **dict.fromkeys(["rst", "txt"], partial(_prose, is_markdown=False)),
    **dict.fromkeys(["toml", "ini", "cfg", "conf", "editorconfig", "flake8", "coveragerc"], _tables),
    **dict.fromkeys(["json", "jsonc", "json5", "yml", "yaml", "eslintrc", "babelrc"], _indented_keys),
}
