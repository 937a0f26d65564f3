"""Text as the index holds it: a number for each word's stem, and one for each compound name whole."""

import re
import zlib
from functools import lru_cache
from itertools import chain

from ..core.words import split_words, stem

TOKEN = re.compile(r"[\w\u0300-\u036f]+(?:-\w+)*")
_KEY = re.compile(
    r"""^[ \t]*(?:self\.|this\.|- )?["']?(\w[\w-]{0,80})["']?[ \t]*(?::|[<>~]?=)""", re.MULTILINE
)
# A longer run of letters and digits is encoded data.
MAX_NAME_CHARS = 120


def word_term(word: str) -> int:
    return zlib.crc32(stem(word).encode())


def whole_term(words: list[str]) -> int:
    """The same for `dry_run`, `dryRun` and `dry-run`. No stem starts with an underscore."""
    return zlib.crc32("".join(["_", *words]).encode())


def in_name(term: int) -> int:
    """The term as it is held when it stands in a definition's own name."""
    return term ^ 0x5BD1E995


def in_key(term: int) -> int:
    """The term as it is held when it is the whole of a key that a line sets."""
    return term ^ 0x27D4EB2F


def keys_of(text: str) -> list[int]:
    """The names that start a line and are given a value there: settings, entries, fields and parameters."""
    return [terms[-1] for key in _KEY.findall(text) if (terms := _token_terms(key))]


def terms_of(text: str) -> list[int]:
    return list(chain.from_iterable(map(_token_terms, TOKEN.findall(text))))


@lru_cache(maxsize=100_000)
def _token_terms(token: str) -> tuple[int, ...]:
    if len(token) > MAX_NAME_CHARS and token.isascii() and "-" not in token:
        return ()
    words = split_words(token)
    names = [*map(split_words, token.split("-")), words] if "-" in token else [words]
    return (*map(word_term, words), *(whole_term(name) for name in names if len(name) > 1))
