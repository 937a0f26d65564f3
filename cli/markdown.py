"""Markdown for the terminal that leaves code written as prose alone.

Models write `<div>`, `list[int]`, `__init__.py`, `*args` and `C:\\_x` without backticks, and full Markdown
would take those for markup. So only blocks, code spans and `**bold**` are markup here.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.padding import Padding
from rich.segment import Segment
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table

from ..core.marks import DOUBT_BEGINS, DOUBT_ENDS

_DOUBT_MARK = re.compile(f"({DOUBT_BEGINS}|{DOUBT_ENDS})")
_DOUBT = Style(color="yellow", italic=True)
_BOLD = re.compile(r"(?<![\w*/])\*\*(?=[\w`])([^*\n]+)(?<![\s/])\*\*(?![\w*/])")


def markdown_lines(console: Console, text: str) -> list[list[Segment]]:
    """Without the spaces that rich pads lines with, which would be copied along with a command."""
    segments = _doubted(console.render(_parse(text)))
    lines = [_trim(line) for line in Segment.split_lines(segments)]
    return list(dropwhile(lambda line: not line, lines))


def _doubted(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Turn the marks around a doubted claim into its style."""
    inside = False
    for text, style, control in segments:
        for piece in _DOUBT_MARK.split(text):
            if piece in (DOUBT_BEGINS, DOUBT_ENDS):
                inside = piece == DOUBT_BEGINS
            else:
                yield Segment(piece, Style.chain(style or Style(), _DOUBT) if inside else style, control)


def _trim(line: list[Segment]) -> list[Segment]:
    width = cell_len("".join(segment.text for segment in line).rstrip())
    return Segment.adjust_line_length(line, width, pad=False) if width else []


def _parse(text: str) -> Markdown:
    tokens = _parser("table").parse(text)
    if _words(text) - _words(" ".join(_shown(tokens))):
        # A table drops the cells that a row has too many of, and a `|` in code makes one.
        tokens = _parser().parse(text)
    for token in tokens:
        for child in token.children or []:
            if child.type == "softbreak":
                child.type = "hardbreak"
    markdown = _Markdown("")
    markdown.parsed = tokens
    return markdown


def _parser(*rules: str) -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": 100})
    parser.enable(["code", "fence", "blockquote", "hr", "list", "heading", "newline", "backticks", *rules])
    parser.inline.ruler.push("bold", _bold)
    return parser


def _bold(state: StateInline, silent: bool) -> bool:
    match = _BOLD.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        end = state.posMax
        state.push("strong_open", "strong", 1)
        state.pos, state.posMax = match.span(1)
        state.md.inline.tokenize(state)
        state.posMax = end
        state.push("strong_close", "strong", -1)
    state.pos = match.end()
    return True


def _shown(tokens: Sequence[Token]) -> list[str]:
    return [f"{token.info} {token.content}" for token in tokens]


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _CodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # The terminal's own colours and background suit light and dark alike.
        code = Syntax(str(self.text).rstrip(), self.lexer_name, theme="ansi_dark", word_wrap=True)
        yield Padding(code, (0, 0, 0, 2), expand=False)


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _CodeBlock,
        "code_block": _CodeBlock,
        "table_open": _Table,
    }
