"""The one place that hides secrets in text. Lines, keys and the code around a secret stay."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from ..secret_files import is_secret
from . import rules, shapes, tables
from .known import in_environment
from .names import named_secrets
from .rules import HIDDEN
from .values import Span, Syntax

__all__ = ["HIDDEN", "RULES_VERSION", "mask", "mask_data"]

RULES_VERSION = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))
"""Changes with the rules, so that what was stored under older ones is made again."""

_Data = TypeVar("_Data")
_SYNTAX: dict[str, Syntax] = {
    **dict.fromkeys(rules.SOURCE_SUFFIXES.split(), "source"),
    **dict.fromkeys(rules.SETTINGS_SUFFIXES.split(), "settings"),
}
_TRANSLATIONS = frozenset(rules.TRANSLATION_FOLDERS.split())
_LINE_CONTENT = re.compile(r"\S(?:.*\S)?")
_FILE_DIFF = re.compile(
    r"^--- (.+)\n\+\+\+ (.+)\n((?:@@.*\n?(?:(?!--- .*\n\+\+\+ )[-+ \\].*\n?)*)+)", re.MULTILINE
)
_DIFF_MARK = re.compile(r"@@++[^@]*+@@+ ?|.")


def mask(text: str, path: str = "", known: Sequence[str] = ()) -> str:
    """The text with each secret replaced by `[hidden]`.

    `path` is the file that the text is from, if any. `known` are values to hide besides the environment's.
    """
    return _mask(text, path, [*in_environment(), *known])


def mask_data(data: _Data, known: Sequence[str] = ()) -> _Data:
    """A copy of plain JSON data with every string masked. A `text` beside a `path` is from that file."""
    # A result repeats its paths, kinds and names many times.
    masked_text = cache(partial(_mask, known=[*in_environment(), *known]))

    def masked(value: Any, path: Any = "") -> Any:
        if isinstance(value, str):
            return masked_text(value, path if isinstance(path, str) else "")
        if isinstance(value, dict):
            fields = cast(dict[str, Any], value)
            return {key: masked(one, key == "text" and fields.get("path")) for key, one in fields.items()}
        if isinstance(value, list | tuple):
            return [masked(one) for one in cast(Iterable[Any], value)]
        return value

    return masked(data)


def _mask(text: str, path: str, known: Sequence[str]) -> str:
    """A hidden value can change how the rest of its line reads, so a text that changed is read again."""
    masked = _mask_once(text, path, known)
    return text if masked == text else _mask_once(masked, path, known)


def _mask_once(text: str, path: str, known: Sequence[str]) -> str:
    syntax = _syntax(path)
    if syntax == "text" and "\n+++ " in text:
        text = _FILE_DIFF.sub(_mask_diff, text)
    # One byte for each character, so that offsets stay those of the text.
    plain = text.encode("ascii", "replace")
    lower = plain.lower().decode()
    spans = [
        *shapes.tokens(text, plain),
        *shapes.placed_secrets(text, lower),
        *shapes.private_keys(text, lower),
        *shapes.kubernetes_secrets(text),
        *(() if path else shapes.stray_key_lines(text)),
        *named_secrets(text, lower, syntax),
        *(tables.secret_columns(text) if path.lower().endswith(tables.SUFFIXES) else ()),
        *_occurrences(text, known),
    ]
    return _hide(text, spans)


def _syntax(path: str) -> Syntax:
    *folders, name = path.lower().split("/")
    if not _TRANSLATIONS.isdisjoint(folders) and name.endswith(rules.TRANSLATION_SUFFIXES):
        return "translations"
    # The last part that is known, as in `settings.py.example` and `Dockerfile.dev`.
    known = [part for part in name.split(".") if part in _SYNTAX]
    return _SYNTAX[known[-1]] if known else "text"


def _mask_diff(diff: re.Match[str]) -> str:
    """One file's hunks, masked as that file would be."""
    paths = [name.partition("\t")[0].strip('"') for name in (diff[1], diff[2]) if name != "/dev/null"]
    lines = diff[3].split("\n")
    marks = [mark.group() if (mark := _DIFF_MARK.match(line)) else "" for line in lines]
    content = "\n".join(line[len(mark) :] for line, mark in zip(lines, marks, strict=True))
    if any(map(is_secret, paths)):
        content = _LINE_CONTENT.sub(HIDDEN, content)
    elif paths and _syntax(paths[-1]) != "text":
        content = _mask_once(content, paths[-1], ())
    hunks = "\n".join(map(str.__add__, marks, content.split("\n")))
    return f"--- {diff[1]}\n+++ {diff[2]}\n{hunks}"


def _occurrences(text: str, values: Sequence[str]) -> Iterator[Span]:
    for value in values:
        if value in text:
            yield from (match.span() for match in re.finditer(re.escape(value), text))


def _hide(text: str, spans: Iterable[Span]) -> str:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    parts: list[str] = []
    done = 0
    for start, end in merged:
        parts += [text[done:start], _LINE_CONTENT.sub(HIDDEN, text[start:end])]
        done = end
    return "".join([*parts, text[done:]])
