"""A query as search reads it: its words, each with the terms that stand for it, and what it may name."""

import re
import string
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..core.words import FILLER_WORDS, split_words
from .terms import TOKEN, whole_term, word_term

FRAMING_WEIGHT = 0.4
SYNONYM_SHARE = 0.5
PART_WEIGHT = 0.5
"""For each word of a compound name, beside the name whole."""
PAIR_WEIGHT = 0.5
"""For two words in a row as one name: `pool size` finds `poolSize`."""
MAX_WORDS = 64
TOPIC_WORDS = 10
TYPO_LETTERS = range(6, 20)

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_PLACE = re.compile(r"""([\w./\\@-]+)(?:(?::|",? line |, line )(\d{1,7}))?""")


class Word(NamedTuple):
    typed: str
    """Empty for one whose absence says nothing: a framing word, a part of a name, or two words joined."""
    weight: float
    forms: dict[int, float]
    """The terms that find it, each with its share. Its own have 1."""


class Query(NamedTuple):
    text: str
    words: list[Word]
    names: list[str]
    """The words that are written as code, or with a capital after the start."""
    places: list[tuple[str, int]]
    """What may be a path or its end, with the line given after it, or 0."""

    @property
    def is_topic(self) -> bool:
        """A few words, such as `cookie storage`, ask for a part of the project and not for one decision."""
        return len(self.text.split()) <= TOPIC_WORDS and not set(self.text) & set("?\uff1f")


def read_query(text: str) -> Query:
    spaced = _UNSPACED.sub(lambda run: f" {' '.join(split_words(run[0]))} ", text)
    tokens = list(TOKEN.finditer(spaced))
    words: list[Word] = []
    names: list[str] = []
    for token in tokens:
        typed, parts = token[0], split_words(token[0])
        is_marked = spaced.endswith(("`", ".", "#"), 0, token.start()) or spaced.startswith("(", token.end())
        is_code = is_marked or len(parts) > 1 or "_" in typed or len(tokens) == 1
        telling = [part for part in parts if part not in FILLER_WORDS]
        if is_code or (telling and typed[0].isupper() and token.start()):
            names.append(typed)
        if len(parts) > 1:
            words.append(Word(typed, 1, {whole_term(parts): 1, word_term("".join(parts)): 1}))
            words += [Word("", PART_WEIGHT, _forms(part)) for part in telling]
        elif parts and (is_code or (telling and word_term(parts[0]) not in _framing())):
            # A lone letter in prose is what an apostrophe or an abbreviation leaves.
            is_name = len(typed) > 1 or f"`{typed}`" in text or len(tokens) == 1
            words.append(Word(typed if is_name else "", 1, _forms(parts[0])))
        elif telling:
            words.append(Word("", FRAMING_WEIGHT, _forms(parts[0])))
    words = words or [Word("", 1, _forms(word)) for word in split_words(text)]
    for pair in pairwise(token[0].lower() for token in tokens):
        if "".join(pair).isalpha() and not FILLER_WORDS.issuperset(pair):
            words.append(Word("", PAIR_WEIGHT, {whole_term(list(pair)): 1, word_term("".join(pair)): 1}))
    distinct: dict[int, Word] = {}
    for word in sorted(words, key=lambda word: -word.weight):
        distinct.setdefault(next(iter(word.forms)), word)
    places = [
        (path.replace("\\", "/").rstrip("."), int(line or 0))
        for path, line in _PLACE.findall(spaced)
        if "." in path.rstrip(".") or "/" in path
    ]
    kept = list(distinct.values())[:MAX_WORDS]
    return Query(text, kept, list(dict.fromkeys(names))[:MAX_WORDS], places[-MAX_WORDS:])


def typo_forms(word: Word) -> set[int]:
    """The terms of a plain word with a letter dropped, added, or swapped with the next."""
    typed = word.typed.lower()
    if len(typed) not in TYPO_LETTERS or not typed.isalpha() or len(split_words(word.typed)) > 1:
        return set()
    cuts = [(typed[:at], typed[at:]) for at in range(1, len(typed))]
    dropped = (start + rest[1:] for start, rest in cuts)
    swapped = (start + rest[1:2] + rest[0] + rest[2:] for start, rest in cuts)
    added = (start + letter + rest for start, rest in cuts for letter in string.ascii_lowercase)
    return set(map(word_term, [*dropped, *swapped, *added]))


def _forms(word: str) -> dict[int, float]:
    term = word_term(word)
    return {term: 1, whole_term([word]): 1} | dict.fromkeys(_synonyms().get(term, ()), SYNONYM_SHARE)


@cache
def _vocabulary() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


@cache
def _framing() -> set[int]:
    return {word_term(word) for group in _vocabulary()["framing"] for word in group.split()}


@cache
def _synonyms() -> dict[int, set[int]]:
    synonyms: dict[int, set[int]] = {}
    for group in _vocabulary()["synonyms"]:
        terms = set(map(word_term, group.split()))
        for term in terms:
            synonyms.setdefault(term, set()).update(terms - {term})
    return synonyms
