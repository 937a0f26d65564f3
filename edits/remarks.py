"""Putting back the comments and blank lines that a model drops when it copies code."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches

from .signs import COMMENT, trailing_remark


def with_remarks(lines: Sequence[str], shown: Sequence[str], path: str, is_fix: bool) -> list[str]:
    """A request may reword comments, and may remove them if it changes nothing else. A fix may not."""
    trailing = trailing_remark(path)
    if not is_fix and _code(lines, trailing) == _code(shown, trailing):
        return list(_merged(lines, shown, _is_blank, {}, is_fix))
    uncommented = {trailing.sub("", line): line for line in shown if trailing.search(line)}
    return list(_merged(lines, shown, _is_remark, uncommented, is_fix))


def _merged(
    lines: Sequence[str],
    shown: Sequence[str],
    is_kept: Callable[[str], bool],
    uncommented: dict[str, str],
    is_fix: bool,
) -> Iterator[str]:
    old = [line.rstrip() for line in shown]
    new = [line if line in old else uncommented.get(line, line).rstrip() for line in map(str.rstrip, lines)]
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, old, new, False).get_opcodes():
        gone, added = shown[start:stop], lines[new_start:new_stop]
        is_reworded = not is_fix and any(map(COMMENT.match, added))
        if kind == "equal" or (all(map(is_kept, [*gone, *added])) and not is_reworded):
            yield from gone
        else:
            yield from _under_their_remarks(added, gone, is_kept)


def _under_their_remarks(
    added: Sequence[str], gone: Sequence[str], is_kept: Callable[[str], bool]
) -> Iterator[str]:
    """Each changed line gets what stood above the line that it replaces."""
    above: dict[str, list[str]] = {}
    run: list[str] = []
    for line in gone:
        if is_kept(line):
            run.append(line)
        else:
            above.setdefault(line, run)
            run = []
    for at, line in enumerate(added):
        replaced = get_close_matches(line, above, 1) if at else list(above)[:1]
        if replaced and not any(map(_is_remark, added[max(at - 1, 0) : at + 1])):
            yield from above.pop(replaced[0])
        yield line
    # What ends the stretch belongs to the unchanged line below it.
    yield from run if added and not _is_remark(added[-1]) else []


def _code(lines: Sequence[str], trailing: re.Pattern[str]) -> list[str]:
    return [trailing.sub("", line).rstrip() for line in lines if not _is_remark(line)]


def _is_remark(line: str) -> bool:
    return _is_blank(line) or bool(COMMENT.match(line))


def _is_blank(line: str) -> bool:
    return not line.strip()
