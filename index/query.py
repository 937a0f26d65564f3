"""A query as search reads it: its words, each with the terms that stand for it, and the files that it names."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from ..core.words import FILLER_WORDS, split_words
from .terms import TOKEN, whole_term, word_term

FRAMING_WEIGHT = 0.4
SYNONYM_WEIGHT = 0.5
PART_WEIGHT = 0.5
PAIR_WEIGHT = 0.5
MAX_WORDS = 64

_PLACE = re.compile(r"""(?<![\w./\\@-])([\w./\\@-]+)(?:(?::|",? line |, line )(\d{1,7}))?""")


class Word(NamedTuple):
    typed: str
    """Empty for what was not typed as such: a part of a name, or two words joined."""
    weight: float
    term: int
    others: dict[int, float]
    """Terms that also find it, each with how much it counts."""


class Query(NamedTuple):
    text: str
    words: list[Word]
    names: list[str]
    """The words that are written as code, or with a capital inside a sentence."""
    places: list[tuple[str, int]]
    """What may be a path or its end, with the line given after it, or 0."""


def read_query(text: str) -> Query:
    framing, synonyms = _vocabulary()
    words: dict[int, Word] = {}
    names: list[str] = []

    def add(typed: str, weight: float, term: int, others: dict[int, float]) -> None:
        if term not in words or (bool(typed), weight) > (bool(words[term].typed), words[term].weight):
            words[term] = Word(typed, weight, term, others)

    tokens = list(TOKEN.finditer(text))
    for token in tokens:
        typed, parts = token[0], split_words(token[0])
        before, after = text[token.start() - 1 : token.start()], text[token.end() : token.end() + 2]
        is_name = len(parts) > 1 and typed.isascii()
        is_code = is_name or len(tokens) == 1 or before in ("`", ".", "#") or after[:1] == "(" or "_" in typed
        if is_code or (typed[0].isupper() and token.start() and typed.lower() not in FILLER_WORDS):
            names.append(typed)
        if is_name:
            add(typed, 1, whole_term(parts), {word_term("".join(parts)): 1})
        for part in parts:
            if part in FILLER_WORDS and (is_name or not is_code):
                continue
            term = word_term(part)
            weight = PART_WEIGHT if is_name else FRAMING_WEIGHT if term in framing and not is_code else 1
            others = dict.fromkeys(synonyms.get(term, ()), SYNONYM_WEIGHT) | {whole_term([part]): 1}
            add("" if is_name else typed, weight, term, others)
    for first, second in pairwise(token[0].lower() for token in tokens):
        if (first + second).isalpha() and not FILLER_WORDS.issuperset([first, second]):
            add("", PAIR_WEIGHT, whole_term([first, second]), {word_term(first + second): 1})
    if not any(word.typed for word in words.values()):
        for word in split_words(text):
            add(word, 1, word_term(word), {})
    places = [
        (path.replace("\\", "/").rstrip("."), int(line or 0))
        for path, line in _PLACE.findall(text)
        if "." in path.rstrip(".") or "/" in path
    ]
    kept = sorted(words.values(), key=lambda word: not word.typed)[:MAX_WORDS]
    return Query(text, kept, list(dict.fromkeys(names))[:MAX_WORDS], places[-MAX_WORDS:])


@cache
def _vocabulary() -> tuple[set[int], dict[int, set[int]]]:
    data = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    synonyms: dict[int, set[int]] = {}
    for group in data["synonyms"]:
        terms = set(map(word_term, group.split()))
        for term in terms:
            synonyms.setdefault(term, set()).update(terms - {term})
    return set(map(word_term, data["framing"].split())), synonyms
