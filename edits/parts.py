"""Runs of lines smaller than a definition: those to show a model, and those that its reply stands for."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from .indenting import indent_of
from .signs import COMMENT

LEAST_LEFT_OUT = 3
"""A reply that is shorter than what it was shown by fewer lines may mean to delete them."""
LEAST_LIKENESS = 0.7

_CLOSERS = ("}", ")", "]", ".", "?", ":", "&&", "||")
_BRANCH = re.compile(r"\s*(?:else|elif|except|finally|catch)\b")


def parts_of(lines: Sequence[str], span: range, fits: Callable[[Sequence[str]], bool]) -> list[range]:
    """Whole statements or branches, since a model goes on writing a block that it is shown half of."""
    depths = {number: len(indent_of(lines[number - 1])) for number in span if lines[number - 1].strip()}
    if len(depths) < 2 or fits(lines[span.start - 1 : span.stop - 1]):
        return [span]
    outermost = min(depths.values())
    starts = [number for number, depth in depths.items() if depth == outermost and _may_start(lines, number)]
    starts = [number for number in starts if number > min(depths)]
    if cuts := [number for number in starts if not _BRANCH.match(lines[number - 1])] or starts:
        cut = min(cuts, key=lambda number: abs(2 * number - span.start - span.stop))
        pieces = [range(span.start, cut), range(cut, span.stop)]
    else:
        runs = [list(run) for _, run in groupby(depths, lambda number: depths[number] == outermost)]
        if len(runs) == 1:
            return [span]
        worded = (run for run in runs if any(re.search(r"\w", lines[number - 1]) for number in run))
        pieces = [range(run[0], run[-1] + 1) for run in worded]
    return [part for piece in pieces for part in parts_of(lines, piece, fits)]


def rewritten_part(reply: Sequence[str], shown: Sequence[str]) -> range | None:
    """The positions in `shown` that a reply of only a few of its lines stands for."""
    if not 0 < len(reply) <= len(shown) - LEAST_LEFT_OUT:
        return None
    first = _likest(reply[0], shown, range(len(shown)))
    if first is None or len(reply) == 1:
        return None if first is None else range(first, first + 1)
    later = sorted(range(first + 1, len(shown)), key=lambda at: abs(at - first - len(reply) + 1))
    if not re.search(r"\w", reply[-1]) and indent_of(reply[-1]) == indent_of(reply[0]):
        # A closing bracket stands in many places. The one that is meant is as deep as the first line.
        later = [at for at in later if indent_of(shown[at]) == indent_of(shown[first])]
    last = _likest(reply[-1], shown, later, alone=False)
    return None if last is None else range(first, last + 1)


def _may_start(lines: Sequence[str], number: int) -> bool:
    above = lines[number - 2].rstrip()
    is_continued = COMMENT.match(above) or above.endswith((",", "(", "[", "\\"))
    return not (is_continued or lines[number - 1].lstrip().startswith(_CLOSERS))


def _likest(line: str, shown: Sequence[str], among: Sequence[int], *, alone: bool = True) -> int | None:
    """With `alone`, None where another line is as like it."""
    likeness = {at: SequenceMatcher(None, line.strip(), shown[at].strip(), False).ratio() for at in among}
    best = max(likeness.values(), default=0)
    found = [at for at in among if likeness[at] == best]
    return None if best < LEAST_LIKENESS or (alone and len(found) > 1) else found[0]
