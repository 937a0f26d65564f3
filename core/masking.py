"""The one place that hides secrets in text. Lines, keys and the code around a secret stay."""

import re
from collections.abc import Iterable, Iterator

from . import secret_rules as rules
from .named_secrets import Span, Syntax, is_reference, looks_random, named_secrets

HIDDEN = "[hidden]"

_TOKEN = re.compile(
    rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D))(?:{'|'.join(rules.TOKEN_SHAPES.values())})(?![A-Za-z0-9])"
)
_PLACES = [re.compile(pattern) for pattern in rules.PLACES.values()]
_KEY_START = re.compile(r"private key(?: block)? ?-{4,5}|private-lines: \d+")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40,}=*")
_SYNTAX: dict[str, Syntax] = {
    **dict.fromkeys(rules.SOURCE_SUFFIXES.split(), "source"),
    **dict.fromkeys(rules.SETTINGS_SUFFIXES.split(), "settings"),
}


def mask(text: str, path: str = "") -> str:
    """The text with each secret replaced by `[hidden]`. `path` is the file that it is the whole of."""
    lower = text.encode("ascii", "replace").lower().decode()
    spans = [
        *(match.span() for match in _TOKEN.finditer(text) if looks_random(match.group())),
        *_placed(text, lower),
        *_keys(text, lower),
        *named_secrets(text, lower, _SYNTAX.get(path.lower().rpartition(".")[2], "text")),
    ]
    return _hide(text, spans)


def _placed(text: str, lower: str) -> Iterator[Span]:
    for pattern in _PLACES:
        for match in pattern.finditer(lower):
            if not is_reference(text[slice(*match.span(1))]):
                yield match.span(1)


def _keys(text: str, lower: str) -> Iterator[Span]:
    for match in _KEY_START.finditer(lower):
        end = match.end()
        while (line := _KEY_LINE.search(text, end, end + 9000)) and line.start() - end < 100:
            yield line.span()
            end = line.end()


def _hide(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], re.sub(r"\S(?:.*\S)?", HIDDEN, text[start:end])]
        done = max(done, end)
    return "".join([*parts, text[done:]])
