"""Finding secrets by their own shape or by their place: tokens, private keys, URLs, Kubernetes Secrets."""

import re
import string
from collections.abc import Iterator

from . import rules
from .values import Span, is_reference, looks_random

_SHORTEST_TOKEN = 20
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-.:~+/=").encode()
_RUN_MARKS = bytes(ord("t") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
# Spelled out, since `re` searches fast only for a pattern that begins with plain text.
_RUN = re.compile(b"t" * _SHORTEST_TOKEN + b"t*")
# Most long runs are names and paths. A token has a digit, or else twenty letters after its prefix.
_DIGIT_MARKS = bytes(ord("d") if chr(byte) in string.digits else ord(" ") for byte in range(256))
_LETTERS = re.compile(r"_[A-Za-z]{20}|-[A-Za-z]{20}|A[A-Z]{19}|AIza")
# A token may also follow an escaped line end, an encoded `=` or a terminal's colour.
_TOKEN = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D)|(?<=\[\dm)|(?<=[\[;]\d\dm))"
    rf"(?:{'|'.join(rules.TOKEN_SHAPES.values())}|(?P<unknown>{rules.ANY_ISSUER}))(?![A-Za-z0-9])"
)
_PLACES = [re.compile(pattern) for pattern in rules.PLACES.values()]

_KEY_START = re.compile(r"private key(?: block)? ?-{4,5}|private-lines: \d+")
_HEADERS = r"(?:[^A-Za-z0-9]{0,40}n?(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+)*+"
# Line ends, real or escaped, with quotes, joining signs, indentation and line numbers around them.
_GAP = r"(?:\\+[nr]|\n[ \t]*\d{1,6}\b[:|\s]|[rb][\"']|\+(?![A-Za-z0-9+/]{20})|[^A-Za-z0-9+/]|//(?= )){0,200}+"
_FIRST_LINE = re.compile(rf"{_HEADERS}{_GAP}([A-Za-z0-9+/]{{24,}}=*)")
_NEXT_LINE = re.compile(
    rf"{_GAP}([A-Za-z0-9+/]{{40,}}=*|[A-Za-z0-9+/=]+(?=(?:{_GAP}[\w+/]{{4}})?{_GAP}(?:END |Private-MAC)))"
)
_STRAY_LINE = re.compile(r"(?<![^\s:])[-+]?([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})$", re.MULTILINE)
_LAST_LINE = re.compile(r"(?<![^\s:])[-+]?([A-Za-z0-9+/]+=*)\n.{0,99}?-----END [A-Z ]*PRIVATE KEY")

_IS_SECRET = re.compile(r"""kind"?: *["']?Secret\b""")
_YAML_DATA = re.compile(r"^( *)(?:data|stringData): *\n((?:\1 .*\n?|\n)+)", re.MULTILINE)
_YAML_VALUE = re.compile(
    r"""^( +)[^\s:#]+: +(?:[|>][-+]?\n((?:\1 .*\n?|\n)+)|"(.*)"|'(.*)'|([^\s#].*))""", re.MULTILINE
)
_FLOW_DATA = re.compile(r'\b(?:data|stringData)"?: *\{([^{}]*)\}')
_FLOW_VALUE = re.compile(r':\s*(?:"((?:\\.|[^"\\])*)"|([^\s,"]+))')


def tokens(text: str, plain: bytes) -> Iterator[Span]:
    """`plain` is the text in ASCII, with the same offsets."""
    digits = plain.translate(_DIGIT_MARKS)
    for run in _RUN.finditer(plain.translate(_RUN_MARKS)):
        start, end = run.span()
        if digits.find(b"d", start, end) >= 0 or _LETTERS.search(text, start, end):
            for match in _TOKEN.finditer(text, start, end):
                if not match["unknown"] or _has_random_case(match.group()):
                    yield match.span()


def placed_secrets(text: str, lower: str) -> Iterator[Span]:
    for pattern in _PLACES:
        for match in pattern.finditer(lower):
            if not is_reference(text[match.start(1) : match.end(1)]):
                yield match.span(1)


def private_keys(text: str, lower: str) -> Iterator[Span]:
    """Only the key's own characters, so that the quotes around each of its lines stay."""
    for start in _KEY_START.finditer(lower):
        is_end = "end " in lower[max(start.start() - 16, 0) : start.start()]
        line = None if is_end else _FIRST_LINE.match(text, start.end())
        while line:
            yield line.span(1)
            line = _NEXT_LINE.match(text, line.end())


def stray_key_lines(text: str) -> Iterator[Span]:
    """Lines that `grep`, `tail` or a diff took out of a key."""
    yield from (match.span(1) for match in _STRAY_LINE.finditer(text) if _has_random_case(match[1]))
    if "PRIVATE KEY" in text:
        yield from (match.span(1) for match in _LAST_LINE.finditer(text))


def kubernetes_secrets(text: str) -> Iterator[Span]:
    if not _IS_SECRET.search(text):
        return
    start = 0
    for document in text.split("\n---"):
        if _IS_SECRET.search(document):
            for block, value in ((_YAML_DATA, _YAML_VALUE), (_FLOW_DATA, _FLOW_VALUE)):
                for data in block.finditer(text, start, start + len(document)):
                    for match in value.finditer(text, *data.span(block.groups)):
                        group = match.lastindex or 0
                        if "\n" in match[group] or not is_reference(match[group]):
                            yield match.span(group)
        start += len(document) + len("\n---")


def _has_random_case(line: str) -> bool:
    return line not in (line.lower(), line.upper()) and looks_random(line)
