"""An edit as a unified diff that `git apply` takes."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..core.masking import mask
from .document import Document
from .splicing import shown_after

CONTEXT_LINES = 3
_GIT_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class FileChange(NamedTuple):
    path: str
    before: bytes | None
    """None for a new file."""
    after: bytes


def exact_patch(changes: Sequence[FileChange]) -> bytes:
    """In each file's own bytes, secrets included."""
    return b"".join(
        _heading(change).encode() + "".join(_hunks(old, new, old, new)).encode("latin_1")
        for change in changes
        for old, new in [(_byte_lines(change.before or b""), _byte_lines(change.after))]
    )


def shown_diff(changes: Sequence[FileChange]) -> str:
    """As text, with secrets hidden."""
    return "".join(map(_shown, changes))


def _shown(change: FileChange) -> str:
    old, new = (Document.of(change.path, data) for data in (change.before, change.after))
    old_masked = mask(old.text, change.path).split("\n")
    new_masked = shown_after(old, new)
    real = _ended(old, old.texts), _ended(new, new.texts)
    return _heading(change) + "".join(_hunks(*real, _ended(old, old_masked), _ended(new, new_masked)))


def _ended(document: Document, texts: Sequence[str]) -> list[str]:
    ends = ["\n" if line.end == "\r" else line.end for line in document.lines]
    lines = [text + end for text, end in zip(texts, ends, strict=False)]
    return ["\ufeff" + lines[0], *lines[1:]] if lines and document.mark else lines


def _byte_lines(data: bytes) -> list[str]:
    """Latin-1 maps every byte to one character and back."""
    return _GIT_LINE.findall(data.decode("latin_1"))


def _heading(change: FileChange) -> str:
    name = change.path + ("\t" if " " in change.path else "")
    return f"--- {'/dev/null' if change.before is None else f'a/{name}'}\n+++ b/{name}\n"


def _hunks(old: list[str], new: list[str], old_shown: list[str], new_shown: list[str]) -> Iterator[str]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for kind, start, stop, new_start, new_stop in group:
            rows = [(" " if kind == "equal" else "-") + line for line in old_shown[start:stop]]
            rows += [] if kind == "equal" else [f"+{line}" for line in new_shown[new_start:new_stop]]
            for row in rows:
                yield row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n"


def _span(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"
