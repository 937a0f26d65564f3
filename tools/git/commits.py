"""The commits behind a folder, a file or some of its lines."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.masking import mask
from ...core.text import clip, printable
from .repository import Repository, literal

MAX_BODY_CHARS = 1200
_HEADER = re.compile(
    rb"^diff --git .*\n(?:[a-z].*\n)*--- (.*?)\t?\n\+\+\+ (.*?)\t?$"
    rb"|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    author: str
    subject: str
    body: str
    has_parent: bool


@dataclass(frozen=True)
class Side:
    """Lines of a file, from 0, before or after a commit. The path is empty where there was no file."""

    path: str
    lines: range


def commits_of_path(repository: Repository, path: str, *, follow: bool) -> list[str]:
    """Newest first."""
    limit = () if path == "." else (literal(path),)
    following = ("--follow",) if follow else ()
    return repository.compare("log", "--format=%H", *following, "HEAD", "--", *limit).decode().split()


def commits_of_lines(repository: Repository, path: str, lines: range) -> dict[str, list[tuple[Side, Side]]]:
    """Newest first, each with where the lines stood before and after it."""
    tracing = f"-L{lines.start + 1},{lines.stop}:{path}"
    log = repository.compare("log", "--format=%x00%H", "-M", "--src-prefix=a/", "--dst-prefix=b/", tracing)
    found: dict[str, list[tuple[Side, Side]]] = {}
    for entry in (b"\n" + log).split(b"\n\0")[1:]:
        sides = found[entry.partition(b"\n")[0].decode()] = []
        before = after = ""
        for header in _HEADER.finditer(entry):
            if header[1]:
                before, after = _path(header[1]), _path(header[2])
            else:
                sides.append(
                    (Side(before, _span(*header.group(3, 4))), Side(after, _span(*header.group(5, 6))))
                )
    return found


def describe(repository: Repository, ids: Sequence[str]) -> list[Commit]:
    if not ids:
        return []
    layout = "--format=%h%x00%ad%x00%aN%x00%s%x00%b%x00%P"
    log = repository.compare("log", "--no-walk=unsorted", "-z", "--date=short", layout, *ids, "--")
    rows = [mask(printable(row)).strip() for row in log.decode(errors="replace").split("\0")[:-1]]
    return [
        Commit(short, date, clip(author, 60), clip(subject, 200), clip(body, MAX_BODY_CHARS), bool(parents))
        for short, date, author, subject, body, parents in (
            rows[at : at + 6] for at in range(0, len(rows), 6)
        )
    ]


def _path(written: bytes) -> str:
    if written.startswith(b'"'):
        written = codecs.decode(written[1:-1], "unicode_escape").encode("latin-1")
    return "" if written == b"/dev/null" else os.fsdecode(written[len("a/") :])


def _span(first: bytes, count: bytes | None) -> range:
    start = max(int(first) - 1, 0)
    return range(start, start + int(count or 1))
