"""A command's output within a size."""

from collections.abc import Iterable

from ...core.text import clip_middle
from .process import Run


def excerpt(run: Run, limit: int) -> str:
    """The first lines and, since that is where a command sums up, twice as much of the last."""
    lines = run.output.split("\n")
    if len(run.output) <= limit and len(lines) >= run.lines:
        return run.output or "(no output)"
    lines = [clip_middle(line, limit // 4) for line in lines]
    head = _fitting(lines, limit // 3)
    tail = _fitting(reversed(lines[len(head) :]), limit * 2 // 3)[::-1]
    omitted = run.lines - len(head) - len(tail)
    return "\n".join([*head, *([f"[… {omitted:,} lines omitted …]"] if omitted else []), *tail])


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    kept: list[str] = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept
