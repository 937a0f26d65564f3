"""Putting back the comments and blank lines that a model drops when it copies code."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from ..index.symbols.languages import language_of


class Row(NamedTuple):
    code: str
    """Empty for a line that holds none."""
    rest: str
    """The comment or the space after it."""

    @property
    def text(self) -> str:
        return self.code + self.rest

    @property
    def has_comment(self) -> bool:
        return bool(self.rest.strip())


def rows_of(lines: Sequence[str], path: str) -> list[Row]:
    """By the parser, since `#`, `//` and `*` also start code, and stand in strings."""
    language, data = language_of(path), [line.encode() for line in lines]
    ends = [len(line) for line in data]
    waiting = [language.parse(language.code("\n".join(lines))).root_node] if language else []
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if "comment" in node.type:
            (first, start), (last, stop) = node.start_point, node.end_point
            for row in range(first, min(last + 1, len(lines))):
                if row < last or not data[row][stop:].strip():
                    ends[row] = min(ends[row], start if row == first else 0)
    codes = [line[:end].decode(errors="ignore").rstrip() for line, end in zip(data, ends, strict=True)]
    return [Row(code, line[len(code) :]) for code, line in zip(codes, lines, strict=True)]


def with_remarks(lines: Sequence[str], shown: Sequence[str], path: str, is_fix: bool) -> list[str]:
    """A request may reword comments, and may remove them if it changes nothing else. A fix may not."""
    old, new = rows_of(shown, path), rows_of(lines, path)
    before, after = ([row.code for row in rows if row.code] for rows in (old, new))
    if not is_fix and before == after:
        old = [Row(row.code, "") for row in old if row.code or not row.has_comment]
    # Code that was commented out may have come back to life.
    revived = {re.sub(r"\W", "", code) for code in {*after} - {*before}} - {""}
    old = [row for row in old if row.code or re.sub(r"\W", "", row.rest) not in revived]
    merged: list[str] = []
    keys = ([row.code or row.rest.rstrip() for row in rows] for rows in (old, new))
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        gone, added = old[start:stop], new[new_start:new_stop]
        is_reworded = not is_fix and any(row.has_comment for row in added)
        if kind == "equal":
            merged += (
                one.text if is_fix else _remarked(own, one) for own, one in zip(added, gone, strict=True)
            )
        elif not (is_reworded or any(row.code for row in [*gone, *added])):
            merged += (row.text for row in gone)
        else:
            merged += _under_their_remarks(added, gone)
    return merged


def _under_their_remarks(added: Sequence[Row], gone: Sequence[Row]) -> Iterator[str]:
    """Each changed line gets what stood above the line that it replaces, and beside it."""
    runs: dict[str, list[Row]] = {}
    run: list[Row] = []
    for row in gone:
        run.append(row)
        if row.code:
            runs.setdefault(row.code, run)
            run = []
    for at, row in enumerate(added):
        like = get_close_matches(row.code, runs, 1) if row.code else []
        if not (replaced := like or (list(runs)[:1] if row.code and not at else [])):
            yield row.text
            continue
        *above, own = runs.pop(replaced[0])
        yield from (one.text for one in above if not at or added[at - 1].code)
        yield _remarked(row, own) if like else row.text
    # What ends the stretch belongs to the unchanged line below it.
    yield from (one.text for one in run if added and added[-1].code)


def _remarked(new: Row, old: Row) -> str:
    return new.text if new.has_comment else new.code + old.rest
