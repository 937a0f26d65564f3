"""Comparing two versions of a file's lines.

Git's own patches are never shown. Each version is decoded and masked whole, and only then compared, so a
patch has the lines that every other tool sees, and no hunk can begin in the middle of a private key.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from ...core.errors import ToolError
from ...core.lines import counted, excerpt, split_lines
from ...core.masking import mask
from ..file_text import text_of
from ..project.wording import code

MAX_HUNK_LINES = 120
SMALL_CHANGE_CHARS = 100
# Matching takes quadratic time at worst. Past this, all between the first and last change counts as changed.
_MOST_MATCHED_LINES = 20_000


@dataclass(frozen=True)
class Edit:
    """The old lines that became the new ones, as positions from 0. Either may be empty."""

    old: range
    new: range


@dataclass(frozen=True)
class Hunk:
    first: int
    last: int
    """Its lines in the new version, from 1."""
    changed: int
    """The first line that differs."""
    text: str
    made: list[Edit]


def stored_lines(path: str, data: bytes | None) -> list[str] | None:
    """A committed file as `Workspace.read_text` would give it, or None where that would refuse it."""
    try:
        return None if data is None else split_lines(mask(text_of(path, data, len(data)), path))
    except ToolError:
        return None


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    head, tail = _shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_MATCHED_LINES:
        return [Edit(range(head, head + len(old)), range(head, head + len(new)))]
    return [
        Edit(range(head + old_start, head + old_end), range(head + new_start, head + new_end))
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def hunks(old: Sequence[str], new: Sequence[str], made: Sequence[Edit], context: int = 3) -> Iterator[Hunk]:
    groups: list[list[Edit]] = []
    for edit in made:
        if groups and edit.new.start - groups[-1][-1].new.stop <= 2 * context:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for group in groups:
        start = done = max(group[0].new.start - context, 0)
        end = min(group[-1].new.stop + context, len(new))
        rows: list[str] = []
        for edit in group:
            rows += [f" {line}" for line in new[done : edit.new.start]]
            rows += [f"-{old[at]}" for at in edit.old] + [f"+{new[at]}" for at in edit.new]
            done = edit.new.stop
        rows += [f" {line}" for line in new[done:end]]
        if len(rows) > MAX_HUNK_LINES:
            rows[MAX_HUNK_LINES:] = [f"… {counted(len(rows) - MAX_HUNK_LINES, 'more line')}"]
        # Lines that were only removed belong with the line above them.
        changed = group[0].new.start + bool(group[0].new)
        yield Hunk(start + 1, max(end, start + 1), changed, "\n".join(map(excerpt, rows)), group)


def earlier_lines(lines: range, made: Sequence[Edit]) -> range:
    """Where lines stood before the edits. Empty when they are all new."""
    start, stop = lines.start, lines.stop
    for edit in made:
        if edit.new.stop <= lines.start:
            start = lines.start - edit.new.stop + edit.old.stop
        elif edit.new.start <= lines.start:
            start = edit.old.start
        if edit.new.start < lines.stop:
            stop = max(lines.stop - edit.new.stop, 0) + edit.old.stop
    return range(start, stop)


def gist(old: Sequence[str], new: Sequence[str], edit: Edit) -> str:
    """A small edit in words, such as "`any` became `all`". A small model overlooks it in a hunk."""
    sides = old[edit.old.start : edit.old.stop], new[edit.new.start : edit.new.stop]
    gone, come = _differing(sides, r"\w+(?:\.\w+)*|[<>=!|&+*/-]+|.")
    # A lone character says nothing without the word that it stands in.
    if max(len(gone), len(come)) == 1:
        gone, come = _differing(sides, r"\S+|.")
    if not 0 < max(len(gone), len(come)) <= SMALL_CHANGE_CHARS:
        return ""
    gone, come = (side and code(side, SMALL_CHANGE_CHARS) for side in (gone, come))
    if gone and come:
        return f"{gone} became {come}"
    return f"{gone} was removed" if gone else f"{come} was added"


def _differing(sides: Iterable[Sequence[str]], token: str) -> tuple[str, str]:
    before, after = (re.findall(token, " ".join(" ".join(lines).split())) for lines in sides)
    head, tail = _shared_ends(before, after)
    gone, come = ("".join(side[head : len(side) - tail]).strip() for side in (before, after))
    return gone, come


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    head = _alike(old, new)
    return head, _alike(old[head:][::-1], new[head:][::-1])


def _alike(old: Sequence[str], new: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
