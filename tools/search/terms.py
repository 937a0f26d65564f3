"""Text as the index holds it: the stem of each word, and each compound name whole as well."""

import re
from functools import lru_cache

from ...core.words import split_words, stem

TOKEN = re.compile(r"[\w\u0300-\u036f]+(?:-\w+)*")
# A longer run of letters is encoded data, or a sentence in a script without spaces.
MAX_NAME_CHARS = 120
_SLICE = re.compile(r".{1,100000}[\w-]{0,200}", re.DOTALL)


def whole(name: str) -> str:
    """The term for a compound name. No stem starts with an underscore."""
    return "_" + name.strip("_").lower()


def terms_of(text: str) -> str:
    """The terms in order, with spaces between."""
    if len(text) > 200_000:  # In slices, so that a giant line does not become millions of strings at once.
        return " ".join(terms_of(piece[0]) for piece in _SLICE.finditer(text))
    return " ".join(map(_token_terms, TOKEN.findall(text)))


@lru_cache(maxsize=100_000)
def _token_terms(token: str) -> str:
    words = split_words(token)
    terms = [stem(word) for word in words if len(word) <= MAX_NAME_CHARS]
    if len(words) > 1 and len(token) <= MAX_NAME_CHARS:
        terms.append(whole(token))
        if "-" in token:
            terms += [whole(name) for name in token.split("-") if len(split_words(name)) > 1]
    return " ".join(terms)
