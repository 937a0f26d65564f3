"""The one place where a file's bytes become text."""

import re

import charset_normalizer
from charset_normalizer.utils import any_specified_encoding

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_CONTROL = re.compile(r"[\x01-\x07\x0e-\x1a\x1c-\x1f]")
_SAMPLE_CHARS = 2000
_DECLARATION_BYTES = 1024


def decode(data: bytes) -> str | None:
    """The text with `\\n` line ends and no byte order mark, or None for binary data."""
    found = decode_with_encoding(data)
    return found and found[0].replace("\r\n", "\n").replace("\r", "\n")


def decode_with_encoding(data: bytes) -> tuple[str, str] | None:
    """The text with its own line ends, and the encoding to write it back in."""
    # With no sample to judge, the first encoding that fits wins: a byte order mark's, UTF-8, the declared
    # one, Western. Judging by samples misreads short or symbol-heavy UTF-8, and most Latin-1 source code.
    # UTF-8 goes before the declared one, since editors convert a file and leave its declaration behind.
    declared = any_specified_encoding(data, _DECLARATION_BYTES) or "utf_8"
    matches = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=[*_ENCODINGS, declared], preemptive_behaviour=False
    )
    match = min(matches, key=lambda one: declared not in one.could_be_from_charset, default=None)
    if match is None or _is_binary(text := str(match)):
        return None
    return text, declared if declared in match.could_be_from_charset else match.encoding


def _is_binary(text: str) -> bool:
    sample = text[:_SAMPLE_CHARS]
    return "\0" in text or len(_CONTROL.findall(sample)) > 2 + len(sample) // 25
