"""Giving a model's lines the indentation of the place that they go to."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

_LONG_STRING = re.compile(r"(\"{3}|'{3}).*?\1", re.DOTALL)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def step_of(lines: Sequence[str]) -> str:
    """One level, as the lines that open a block show it. Empty when none does."""
    # A docstring's lists are indented as their writer liked.
    written = [line for line in _LONG_STRING.sub('""', "\n".join(lines)).split("\n") if line.strip()]
    steps = Counter(
        indent_of(below)[len(indent_of(above)) :]
        for above, below in pairwise(written)
        if above.rstrip().endswith((":", "{")) and indent_of(below).startswith(indent_of(above))
    )
    return next((step for step, _ in steps.most_common() if step), "")


def reindented(lines: Sequence[str], base: str, step: str, verbatim: Collection[int] = ()) -> list[str]:
    """The first line lands on `base`, and each level becomes `step`. `verbatim` positions stay put."""
    own_base = next((indent_of(line) for line in lines if line.strip()), "")
    own_step = step_of(lines) or step or "    "
    step = step or own_step
    if (own_base, own_step) == (base, step):
        return list(lines)

    def width(indent: str) -> int:
        return len(indent.expandtabs(4))

    def moved(line: str) -> str:
        levels, rest = divmod(width(indent_of(line)) - width(own_base), width(own_step))
        indent = base + step * levels if levels >= 0 else base[: max(len(base) + levels * len(step), 0)]
        return indent + " " * rest + line.lstrip(" \t") if line.strip() else ""

    return [line if at in verbatim else moved(line) for at, line in enumerate(lines)]
