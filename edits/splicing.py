"""Putting new lines into a document. A line that was only copied keeps its bytes, secrets included."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from ..core.masking import HIDDEN, mask
from .document import Document, Line
from .errors import EditError

_WORD_BEFORE = re.compile(rf"(\w*)\W*?{re.escape(HIDDEN)}")


class Splice(NamedTuple):
    first: int
    """From 1. With nothing shown, the new lines go above this one."""
    shown: Sequence[str]
    """The lines that go, as they were read: with their secrets hidden."""
    new: Sequence[str]


def spliced(document: Document, splices: Sequence[Splice]) -> Document:
    lines: list[Line] = []
    done = 0
    for splice in sorted(splices, key=lambda one: (one.first, len(one.shown))):
        start, stop = splice.first - 1, splice.first - 1 + len(splice.shown)
        if start < done or stop > len(document.lines):
            raise EditError(f"Two changes to {document.path} overlap.")
        lines += [*document.lines[done:start], *_merged(document.lines[start:stop], splice)]
        done = stop
    return document.with_lines([*lines, *document.lines[done:]])


def hidden_values(real: str, shown: str) -> list[str]:
    """What stands in the real line where the shown one has its marks."""
    found = re.fullmatch("(.*?)".join(map(re.escape, shown.split(HIDDEN))), real)
    return list(found.groups()) if found else []


def secrets_of(document: Document) -> list[str]:
    masked = mask(document.text, document.path).split("\n")
    return [
        value
        for real, shown in zip(document.texts, masked, strict=False)
        if HIDDEN in shown
        for value in hidden_values(real, shown)
    ]


def shown_after(old: Document, new: Document) -> list[str]:
    """The new lines, masked. A value stays secret when an edit takes away the name that it was known by."""
    return mask(new.text, new.path, secrets_of(old)).split("\n")


def _merged(old: Sequence[Line], splice: Splice) -> list[Line]:
    shown, new = ([line.rstrip() for line in lines] for lines in (splice.shown, splice.new))
    merged: list[Line] = []
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, shown, new, False).get_opcodes():
        if kind == "equal":
            merged += old[start:stop]
            continue
        # Lines that look alike may hide different values, as those of a private key do.
        secrets = {
            (splice.shown[at].strip(), tuple(hidden_values(old[at].text, splice.shown[at])))
            for at in range(start, stop)
            if HIDDEN in shown[at]
        }
        ends = [line.end for line in old[start:stop]]
        for offset, text in enumerate(splice.new[new_start:new_stop]):
            merged.append(Line(_with_secrets(text, secrets), ends[offset] if offset < len(ends) else ""))
    return merged


def _with_secrets(text: str, secrets: set[tuple[str, tuple[str, ...]]]) -> str:
    """A changed line gets its values back only where it is plain which they are."""
    if HIDDEN not in text:
        return text
    fitting = [line for line, values in secrets if len(values) == text.count(HIDDEN)]
    if sum(len(values) for _, values in secrets) > 1:
        fitting = [line for line in fitting if _WORD_BEFORE.findall(line) == _WORD_BEFORE.findall(text)]
    close = get_close_matches(text.strip(), fitting)
    if len(close) != 1:
        raise EditError(f"It would write {HIDDEN} in place of a real value. Keep such lines as they are.")
    values = iter(dict(secrets)[close[0]])
    return re.sub(re.escape(HIDDEN), lambda _: next(values), text)
