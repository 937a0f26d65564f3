"""Words as search and review compare them: identifiers split, case folded, endings removed."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Chinese, Japanese and Korean text has no spaces to split at, so it is compared by pairs of characters.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_STEMMER = Stemmer.Stemmer("english", 0)  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
_STEMMER_LOCK = threading.Lock()

_FILLER = """
a about actually after all also am an and any anywhere are as at be been before being both but by can could
did do does doing each else exactly for from had has have he her here him his how i if in into is it its just
let many me much my no not of on one or our please s she should show so some such t tell than that the their
them then there these they this those to us was we were what whats when where whether which while who whom
whose why will with would you your
"""
FILLER_WORDS = frozenset(_FILLER.split())


def split_words(text: str) -> list[str]:
    """`parseHTTPHeader(max_age)` gives parse, http, header, max, age."""
    words: list[str] = []
    for unspaced, run in _RUN.findall(unicodedata.normalize("NFC", text)):
        if unspaced:
            words += [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
        elif run.islower():
            words.append(run)
        else:
            words += [word.lower() for word in _CASE_CHANGE.split(run)]
    return words


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]


def key_words(text: str) -> list[str]:
    """The stems that carry the text's meaning, each once, in order."""
    return list(dict.fromkeys(stem(word) for word in split_words(text) if word not in FILLER_WORDS))
