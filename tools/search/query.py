"""A question as search reads it: the things to look for, and what kind of place is wanted."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from ...core.words import FILLER_WORDS, key_words, split_words, stem
from .terms import TOKEN, whole

MAX_CONCEPTS = 40
FRAMING_WEIGHT = 0.2
NAME_WEIGHT = 1.5
PART_WEIGHT = 0.35
RESPELLED = 0.85
SYNONYM = 0.6

_APOSTROPHE = re.compile(r"(?<=\w)(?:n['\u2019]t|['\u2019](?:s|ll|ve|re|d|m))\b")
_UNSPACED_EDGE = re.compile(r"(?<=[0-9A-Za-z_])(?=[\u3040-\ud7af])|(?<=[\u3040-\ud7af])(?=[0-9A-Za-z_])")
_PATH = re.compile(r"[\w@./\\-]*\w\.\w+|[\w@.-]+(?:[/\\][\w@.-]*)+|\.\w+|\w+file\b")
_USE = r"(?:use|call|invoke|reference|import|instantiate|raise|throw|read)"
_USED = r"(?:used|called|invoked|referenced|imported|instantiated|raised|thrown|read)"
_UNIT = r"(?:file|module|function|method|class|code|test|place)e?s?"
_PLACE = rf"(?:where|who|anything|anyone|(?:which|what)(?: \w+)? {_UNIT})"
_ASKS_FOR_USES = re.compile(
    rf"\b(?:{_PLACE}|^what)(?: (?:do|does|else|in|we|i|it|the|this|code|project))* {_USE}s?\b(?! *(?:\?|$))"
    rf"|\b{_PLACE}\b.*\b{_USED}\b(?! (?:for|to|as)\b)|\b{_USED} (?:anywhere|from|by|at all)\b"
    r"|\b(?:callers?|call sites?|usages?|uses|references|calls) (?:of|to)\b",
    re.IGNORECASE,
)

_ASKS_WHERE = re.compile(
    rf"\b(?:where|(?:which|what) {_UNIT}|defined|definition|implemented|declared)\b", re.I
)
_SHAPES = [
    (re.compile(r"\bversi[oó]n|\bpinned\b", re.I), re.compile(r"\d\.\d|[>=^~] ?\d")),
    (
        re.compile(
            r"\bhow (?:many|much|long|big|large|often|old)\b|\b(?:number|port|size|length|limit|timeout|status"
            r"|(?:which|what) (?:\w+ )?code|maximum|minimum|(?:bigg|larg|small|long|short|high|low)est)\b",
            re.I,
        ),
        re.compile(r"(?<![\w.\[])(?:[2-9]|\d[\w.]+)\b"),
    ),
]


@dataclass(frozen=True)
class Concept:
    """One thing to look for."""

    typed: str
    exact: tuple[str, ...]
    """The terms that count as an occurrence of it."""
    related: dict[str, float]
    """Other terms that may stand for it, each with a strength below 1."""
    emphasis: float = 1.0
    is_name: bool = False
    """It is written as code."""
    part_of: str | None = None
    """The compound name that it was split from."""


class Query(NamedTuple):
    text: str
    concepts: list[Concept]
    paths: list[str]
    """Whatever looks like a path or a file's name."""
    asks_for_uses: bool
    asks_where: bool
    shape: re.Pattern[str] | None
    """What a line with the answer looks like, where the question shows that."""


def read_query(text: str) -> Query:
    text = _APOSTROPHE.sub("", _UNSPACED_EDGE.sub(" ", unicodedata.normalize("NFC", text)))
    tokens = list(TOKEN.finditer(text))
    joined: dict[str, dict[str, float]] = {}
    for first, second in pairwise(token[0].lower() for token in tokens):
        if first not in FILLER_WORDS:
            for word in (first, second):
                joined.setdefault(word, {})[stem(first + second)] = RESPELLED
    concepts: dict[tuple[str, ...], Concept] = {}
    for token in tokens:
        for concept in _concepts(token, joined.get(token[0].lower(), {})):
            known = concepts.get(concept.exact)
            if known is None or (known.part_of and not concept.part_of):
                concepts[concept.exact] = concept
    # Of a long text, names say the most.
    kept = sorted(concepts.values(), key=lambda concept: -concept.emphasis)[:MAX_CONCEPTS]
    paths = [path.replace("\\", "/").removeprefix("./").rstrip("./") for path in _PATH.findall(text)]
    ordered = [concept for concept in concepts.values() if concept in kept]
    shape = next((shape for cue, shape in _SHAPES if cue.search(text)), None)
    return Query(
        text, ordered, paths, bool(_ASKS_FOR_USES.search(text)), bool(_ASKS_WHERE.search(text)), shape
    )


def _concepts(token: re.Match[str], joined: dict[str, float]) -> list[Concept]:
    typed = token[0]
    before, after = token.string[: token.start()][-2:], token.string[token.end() :][:2]
    as_code = bool(
        re.search(r"(?:[`.]|--)$", before) or re.match(r"\(|\.\w", after) or typed.strip("_") != typed
    )
    # A capital inside a sentence marks a name too.
    as_code |= typed.istitle() and len(typed) > 1 and bool(re.match(r"\w ", before))
    words = split_words(typed)
    if len(words) == 1:
        return (
            [_word(typed, words[0], joined, is_name=as_code)]
            if as_code or words[0] not in FILLER_WORDS
            else []
        )
    if not words or "".join(words) != re.sub(r"[-_]", "", typed.lower()):  # A script without spaces.
        return [_word(word, word, {}) for word in words]
    spellings = {whole(joint.join(words)): RESPELLED for joint in ("", "_", "-")}
    spellings[stem("".join(words))] = RESPELLED
    if "-" in typed and not as_code:
        # It may be one name, such as body-parser, or plain words, such as long-lived.
        pieces = [concept for piece in re.finditer(r"\w+", typed) for concept in _concepts(piece, {})]
        return [Concept(typed, (whole(typed),), spellings, part_of=typed), *pieces]
    # GitHub and github are one word, while parse_widget is not parseWidget.
    exact = (
        (whole(typed),)
        if re.search(r"[-_]", typed.strip("_"))
        else (whole(typed), stem(typed.strip("_").lower()))
    )
    parts = [_word(word, word, {}, part_of=typed) for word in words if word not in FILLER_WORDS]
    return [Concept(typed, exact, spellings, NAME_WEIGHT, is_name=True), *parts]


def _word(
    typed: str, word: str, joined: dict[str, float], *, is_name: bool = False, part_of: str | None = None
) -> Concept:
    framing, synonyms = _vocabulary()
    root = stem(word)
    related = {} if part_of else dict.fromkeys(synonyms.get(root, ()), SYNONYM) | joined
    if not word.isascii():
        related[stem(unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode())] = RESPELLED
    emphasis = FRAMING_WEIGHT if root in framing and not is_name else 1.0
    return Concept(typed, (root, whole(word)), related, emphasis, is_name, part_of)


@cache
def _vocabulary() -> tuple[frozenset[str], dict[str, set[str]]]:
    table = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
    synonyms: dict[str, set[str]] = {}
    for group in table["synonyms"]:
        stems = set(key_words(group))
        for root in stems:
            synonyms.setdefault(root, set()).update(stems - {root})
    return frozenset(key_words(table["framing"] + table["foreign_framing"])), synonyms
