"""Everything that is printed passes through here. Pipes and `NO_COLOR` get plain text."""

import json
import os
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TextIO

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from ..core.text import printable
from .keyboard import set_echo


def stdout() -> Console:
    return _console(sys.stdout)


def stderr() -> Console:
    return _console(sys.stderr)


@lru_cache(maxsize=4)
def _console(stream: TextIO) -> Console:
    """`is_terminal` is true only where styles and moving the cursor are welcome."""
    styled = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Console(file=stream, force_terminal=styled, markup=False, emoji=False, highlight=False)


class _Area:
    """The lines at the bottom of the terminal that are redrawn, and wiped in the end."""

    def __init__(self) -> None:
        self.draw: Callable[[], RenderableType] | None = None
        self._live: Live | None = None
        self._echoed = True

    def show(self, draw: Callable[[], RenderableType] | None) -> None:
        if self._live:
            set_echo(self._echoed)
            self._live.stop()
        self.draw, self._live = draw, None
        if draw and stderr().is_terminal:
            # An echoed Enter would move the cursor, and leave a line of the area behind.
            self._echoed = set_echo(False)
            # A stopped Live remembers its height and would erase what was printed since, so each is new.
            self._live = Live(
                console=stderr(),
                get_renderable=draw,
                transient=True,
                refresh_per_second=8,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)


_area = _Area()


@contextmanager
def transient(draw: Callable[[], RenderableType] | None) -> Generator[None]:
    """Keep redrawing something on stderr while the block runs. None clears the way for a question."""
    before = _area.draw
    try:
        _area.show(draw)
        yield
    finally:
        _area.show(before)


def print_text(text: str, style: str = "") -> None:
    """The text as it is: lines are not wrapped, and tabs stay."""
    with transient(None):
        if style and stdout().is_terminal:
            stdout().print(Text(printable(text), style), soft_wrap=True)
        else:
            print(printable(text), flush=True)


def print_styled(text: Text) -> None:
    """Its parts must be printable already."""
    if not stdout().is_terminal:
        print_text(text.plain)
        return
    with transient(None):
        stdout().print(text, soft_wrap=True)


def print_note(text: str, style: str = "dim") -> None:
    """A line on stderr."""
    stderr().print(Text(printable(text), style), soft_wrap=True)


def print_json(value: Any) -> None:
    """JSON's own escapes keep control characters from the terminal, and lose nothing."""
    print_text(json.dumps(value, indent=2))


def print_markdown(text: str, console: Console | None = None) -> None:
    """On stdout, unless another console is given."""
    console = console or stdout()
    if not console.is_terminal:
        with transient(None):
            print(printable(text), file=console.file, flush=True)
        return
    from .markdown import markdown_lines

    with transient(None):
        console.print(SegmentLines(markdown_lines(console, printable(text)), new_lines=True))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """On a pipe each row is one whole line, for `grep`."""
    cells = [[" ".join(printable(str(cell)).split()) for cell in row] for row in rows]
    if stdout().is_terminal:
        table = Table(box=None, pad_edge=False, header_style="bold")
        for header in headers:
            table.add_column(header, overflow="fold")
        for row in cells:
            table.add_row(*map(Text, row))
        with transient(None):
            stdout().print(table)
        return
    lines = [list(headers), *cells]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        print_text("  ".join(padded).rstrip())
