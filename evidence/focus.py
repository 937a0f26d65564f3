"""The few lines of the ledger that most likely decide an explanation, for the reader who checks it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.evidence import Evidence
from ..core.lines import indent
from ..core.ports import Ports
from ..core.state import Reading
from ..core.words import key_words
from ..index.ranking import BRANCH
from ..index.roles import role_of
from .pieces import COMMENT, definitions, numbered_lines, only_lines, united

FOCUSED = ("explain", "premise")
WINDOW_LINES = 6
STEP_LINES = 3
MARGIN_LINES = 3
MOST_WINDOWS = 120
# Points add up, as in search.
MEANING = 39
"""Times the cosine with the question."""
WORDS = 1.3
"""Times the share of the question's words that the lines hold."""
RANK = -0.7
"""Times the logarithm of their definition's place in the ledger."""
RIVALS = -0.45
"""Times the logarithm of the windows that share that definition."""
BRANCHES = 1.3
CODE = 1.3
"""Times the share of the lines that are not comments or documentation."""
PROSE = -1.15

_CODE = re.compile(r"[=({;]|:$|^\s*(?:return|raise|break|continue)\b")


class _Window(NamedTuple):
    piece: Evidence
    lines: dict[int, str]
    rank: int


def focus_of(pieces: Sequence[Evidence], reading: Reading, ports: Ports) -> Evidence | None:
    """None where there is nothing to choose between, or what the user or a tool brought in may decide it."""
    if reading["kind"] not in FOCUSED or any(one["kind"] != "file" for one in pieces):
        return None
    question = reading["query"]
    windows = list(_windows(pieces))[:MOST_WINDOWS]
    if len(windows) < 2:
        return None
    texts = ["\n".join([one.piece["label"], *map(str.strip, one.lines.values())]) for one in windows]
    asked = set(key_words(question))
    held = [asked.intersection(key_words("\n".join(one.lines.values()))) for one in windows]
    holders = Counter(word for words in held for word in words)
    worth = {word: math.log(1 + len(windows) / (1 + count)) for word, count in holders.items()}
    rivals = Counter(one.rank for one in windows)
    points = [
        MEANING * cosine
        + WORDS * math.fsum(map(worth.__getitem__, words)) / (math.fsum(worth.values()) or 1)
        + RIVALS * math.log(rivals[one.rank])
        + _own_points(one)
        for one, words, cosine in zip(windows, held, ports.closeness([question, *texts]), strict=True)
    ]
    return _rounded_off(windows[points.index(max(points))])


def _windows(pieces: Sequence[Evidence]) -> Iterator[_Window]:
    for rank, parts in enumerate(definitions(united(pieces))):
        for part in parts:
            worded = [line for line in numbered_lines(part).items() if re.search(r"\w", line[1])]
            for start in range(0, max(len(worded) - STEP_LINES, bool(worded)), STEP_LINES):
                yield _Window(part, dict(worded[start : start + WINDOW_LINES]), rank)


def _own_points(window: _Window) -> float:
    code = [line for line in window.lines.values() if _CODE.search(line) and not COMMENT.match(line)]
    return (
        RANK * math.log1p(window.rank)
        + BRANCHES * math.log1p(sum(bool(BRANCH.search(line)) for line in code))
        + CODE * len(code) / WINDOW_LINES
        + PROSE * (role_of(window.piece["path"] or "") == "prose")
    )


def _rounded_off(window: _Window) -> Evidence:
    """With the comment or the condition just above, and the rest of a block that it ends in."""
    lines, first, last = numbered_lines(window.piece), min(window.lines), max(window.lines)
    for _ in range(MARGIN_LINES):
        above = lines.get(first - 1, "")
        opens_block = bool(BRANCH.search(above)) and indent(above) < indent(lines[first])
        first -= opens_block or bool(COMMENT.match(above))
    for _ in range(MARGIN_LINES):
        below = lines.get(last + 1, "")
        last += bool(below.strip() and (indent(below) > indent(lines[first]) or COMMENT.match(lines[last])))
    return only_lines(window.piece, range(first, last + 1))[0]
