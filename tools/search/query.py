"""A question as search reads it: the things to look for, and what kind of place is wanted."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from string import ascii_lowercase
from typing import Literal, NamedTuple

from ...core.paths import FILE_ENDINGS
from ...core.words import FILLER_WORDS, key_words, split_words, stem
from ..project.documents import read_facts
from .terms import TOKEN, whole
from .wishes import premise_of, wishes_of

MAX_CONCEPTS = 40
# How surely another term stands for the word that was typed.
RESPELLED = 0.85
SYNONYM = 0.6


_APOSTROPHE = re.compile(r"(?<=\w)(?:n['\u2019]t|['\u2019](?:s|ll|ve|re|d|m))\b")
_UNSPACED_EDGE = re.compile(r"(?<=[0-9A-Za-z_])(?=[\u3040-\ud7af])|(?<=[\u3040-\ud7af])(?=[0-9A-Za-z_])")
# Naming the tests in order to leave them out must not bring them forward.
_SETTING_ASIDE = re.compile(
    r"\b(?:apart from|except(?: for| in)?|other than|besides|outside(?: of)?|ignoring|excluding|not in)"
    r" (?:the )?(?:tests?|docs|examples)\b",
    re.IGNORECASE,
)
_PATH_LIKE = re.compile(r"[./]|file$")
_NAMED_LINE = re.compile(rf"(?<![\w./-])([\w./-]+\.(?:{'|'.join(sorted(FILE_ENDINGS))})):(\d{{1,7}})\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


@dataclass(frozen=True)
class Concept:
    """One thing to look for."""

    typed: str
    exact: tuple[str, ...]
    """The terms that count as an occurrence of it."""
    related: dict[str, float]
    """Other terms that may stand for it, each with a strength below 1."""
    kind: Literal["code", "proper", "word", "framing", "phrase", "association"]
    """A name written as code, a capitalised name, a plain word, a word that only frames the question,
    a phrase that counts only where it is found (body-parser, how many), or code's words for a typed one."""
    part_of: str | None = None
    """The compound name that it was split from."""

    @property
    def is_name(self) -> bool:
        return self.kind in ("code", "proper")


class Query(NamedTuple):
    text: str
    concepts: list[Concept]
    paths: list[str]
    """Whatever looks like a path or a file's name."""
    line: tuple[str, int] | None
    """From `app.py:12`: the path as typed, and the row from 0."""
    wishes: frozenset[str]
    """Those of `wishes.py`, `name` or `line` if it has one, and `keywords` if it is no sentence."""
    asking: frozenset[str]
    """The key words of the sentences that ask, as opposed to those that set the scene."""

    @property
    def asks_where(self) -> bool:
        """It asks for the place of a name, and for nothing more."""
        return "place" in self.wishes and all(one.kind != "word" or one.part_of for one in self.concepts)


class _Vocabulary(NamedTuple):
    framing: frozenset[str]
    synonyms: dict[str, set[str]]
    implied: dict[str, tuple[str, ...]]


def read_query(text: str) -> Query:
    wishes = wishes_of(_SETTING_ASIDE.sub("", text).replace("\u2019", "'"))
    text = _APOSTROPHE.sub("", _UNSPACED_EDGE.sub(" ", unicodedata.normalize("NFC", text)))
    named_line = _NAMED_LINE.search(text)
    text = _NAMED_LINE.sub(r"\1", _SETTING_ASIDE.sub("", text))
    # A number that is taken for granted may be wrong, and would only find the lines that share it by chance.
    tokens = [token for token in TOKEN.finditer(text) if not ("premise" in wishes and token[0].isdigit())]
    # "shut down" may be written shutdown.
    joined: dict[str, dict[str, float]] = {}
    for first, second in pairwise(token[0].lower() for token in tokens):
        for word in (first, second) if first not in FILLER_WORDS and second not in FILLER_WORDS else ():
            joined.setdefault(word, {})[stem(first + second)] = RESPELLED
    concepts: dict[tuple[str, ...], Concept] = {}
    for token in tokens:
        for concept in _concepts(token, joined.get(token[0].lower(), {})):
            concepts[concept.exact] = max(concepts.get(concept.exact, concept), concept, key=_importance)
    for phrase, terms in _vocabulary().implied.items():
        if phrase in text.lower():
            concepts[terms] = Concept(phrase, terms, {}, "phrase")
    kept = sorted(concepts.values(), key=_importance, reverse=True)[:MAX_CONCEPTS]
    words = [word.rstrip("./") for word in re.findall(r"[\w./-]+", text.replace("\\", "/"))]
    wishes |= {"name"} if any(concept.kind == "code" for concept in kept) else set()
    wishes |= {"line"} if named_line else set()
    wishes |= {"keywords"} if FILLER_WORDS.isdisjoint(split_words(text)) else set()
    sentences = [premise_of(text)] if "premise" in wishes else _SENTENCE_END.split(text)
    return Query(
        text,
        concepts=[concept for concept in concepts.values() if concept in kept],
        paths=[word.removeprefix("./") for word in words if _PATH_LIKE.search(word)],
        line=(named_line[1].removeprefix("./"), int(named_line[2]) - 1) if named_line else None,
        wishes=frozenset(wishes),
        asking=frozenset(key_words(" ".join(one for one in sentences if "?" in one) or sentences[-1])),
    )


def associations_of(query: Query) -> list[Concept]:
    """What code may say for the query's plain words and phrases."""
    in_names = {concept.exact[0] for concept in query.concepts if concept.part_of or concept.kind == "code"}
    stems = [stem(word) for word in split_words(query.text)]
    phrases = (tuple(stems[at : at + size]) for size in (1, 2, 3) for at in range(len(stems) - size + 1))
    found = [
        Concept(" ".join(phrase), terms, {}, "association")
        for phrase in dict.fromkeys(phrases)
        if in_names.isdisjoint(phrase)
        and (terms := tuple(term for term in _associations().get(phrase, ()) if term not in stems))
    ]
    return found[:MAX_CONCEPTS]


def with_typo_mended(concept: Concept) -> Concept:
    """A long plain word may have lost a letter, doubled one, or swapped two.

    Other changes are left alone, since they turn real names into each other: docker, locker.
    """
    word = concept.typed.lower()
    if concept.kind != "word" or not re.fullmatch("[a-z]{6,20}", word):
        return concept
    mended: set[str] = set()
    for at in range(1, len(word) - 1):
        start, one, two, rest = word[:at], word[at], word[at + 1], word[at + 2 :]
        mended.add(start + one + rest if one == two else start + two + one + rest)
        mended.update(start + letter + word[at:] for letter in ascii_lowercase)
    return replace(concept, related=dict.fromkeys(map(stem, mended), RESPELLED))


def _importance(concept: Concept) -> tuple[bool, bool, bool]:
    return concept.part_of is None, concept.is_name, concept.kind != "framing"


def _concepts(token: re.Match[str], joined: dict[str, float]) -> list[Concept]:
    typed, words = token[0], split_words(token[0])
    before, after = token.string[: token.start()][-2:], token.string[token.end() :][:2]
    as_code = before.endswith(("`", ".", "--")) or "_" in typed or bool(re.match(r"\(|\.\w", after))
    if len(words) == 1:
        if as_code:
            return [Concept(typed, (stem(words[0]), whole(typed)), {}, "code")]
        if words[0] in FILLER_WORDS:
            return []
        concept = _word(typed, joined)
        is_proper = typed.istitle() and re.match(r"\w ", before) and concept.kind == "word"
        return [replace(concept, kind="proper") if is_proper else concept]
    if "".join(words) != re.sub(r"[-_]", "", typed.lower()):  # A script without spaces.
        return [_word(word, {}) for word in words]
    return _compound(typed, words, as_code) if words else []


def _compound(typed: str, words: list[str], as_code: bool) -> list[Concept]:
    spellings = [whole(typed), *(whole(joint.join(words)) for joint in ("", "_", "-")), stem("".join(words))]
    if "-" in typed and not as_code:
        pieces = [concept for piece in re.finditer(r"\w+", typed) for concept in _concepts(piece, {})]
        return [Concept(typed, tuple(spellings), {}, "phrase"), *pieces]
    if "-" in typed:  # The option --dry-run may be declared as dry_run.
        exact = spellings
    elif "_" in typed.strip("_"):  # parse_widget is not parseWidget.
        exact = [whole(typed)]
    else:  # GitHub is github.
        exact = [whole(typed), stem("".join(words))]
    parts = [
        replace(_word(word, {}), related={}, part_of=typed) for word in words if word not in FILLER_WORDS
    ]
    return [Concept(typed, tuple(exact), dict.fromkeys(spellings, RESPELLED), "code"), *parts]


def _word(typed: str, joined: dict[str, float]) -> Concept:
    framing, synonyms, _ = _vocabulary()
    word = typed.lower()
    root = stem(word)
    related = dict.fromkeys(synonyms.get(root, ()), SYNONYM) | joined
    unaccented = "".join(
        letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter)
    )
    if unaccented != word:
        related[stem(unaccented)] = RESPELLED
    return Concept(typed, (root, whole(word)), related, "framing" if root in framing else "word")


@cache
def _vocabulary() -> _Vocabulary:
    table = read_facts(__file__, "vocabulary.toml")
    synonyms: dict[str, set[str]] = {}
    for group in table["synonyms"]:
        stems = set(key_words(group))
        for root in stems:
            synonyms.setdefault(root, set()).update(stems - {root})
    framing = frozenset(key_words(table["framing"] + table["foreign_framing"]))
    implied = {phrase: tuple(key_words(words)) for phrase, words in table["implied"].items()}
    return _Vocabulary(framing, synonyms, implied)


@cache
def _associations() -> dict[tuple[str, ...], list[str]]:
    table = read_facts(__file__, "associations.toml")
    found: dict[tuple[str, ...], list[str]] = {}
    for phrase, words in table.items():
        found.setdefault(tuple(map(stem, split_words(phrase))), []).extend(key_words(words))
    return found


def is_foreign(word: str) -> bool:
    """Whether it is one of the small words of another language."""
    return word in read_facts(__file__, "vocabulary.toml")["foreign_framing"].split()
