"""How like a message is to each of some groups of example phrases.

Examples are data, so a new way of asking is taught by adding a line. The subject's own words are blanked
first, which leaves the form of the message: "who X the X?".
"""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from ..core.paths import looks_like_file
from ..core.ports import Option
from ..core.syntax import CODE_NAME, QUOTED
from ..core.words import stem

ANY_WORDS = "X"
PLACEHOLDERS = frozenset({ANY_WORDS, "NAME", "FILE", "QUOTED", "N"})
RIDGE = 0.3
MAX_CHARS = 600
UNSEEN_SHARE = 0.5
LEAST = 0.3
PLAIN = 0.5
MARGIN = 0.2
MAX_PLAUSIBLE = 3

Groups = tuple[tuple[str, tuple[str, ...]], ...]


class Likeness:
    """A ridge regression over words and pairs of words, so a word counts as far as it tells groups apart."""

    def __init__(self, groups: Groups) -> None:
        self._names = [name for name, _ in groups]
        examples = [_words(example) for _, examples in groups for example in examples]
        self._known = {word for words in examples for word in words}
        features = [_features(words) for words in examples]
        holders = Counter(feature for some in features for feature in some)
        self._columns = {feature: column for column, feature in enumerate(holders)}
        self._rarity = np.log(1 + len(examples) / np.array(list(holders.values()), dtype=np.float32))
        rows = np.array([self._row(some) for some in features])
        labels = np.repeat(np.eye(len(groups)), [len(examples) for _, examples in groups], axis=0)
        self._weights = rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), labels)

    def scores(self, text: str) -> dict[str, float]:
        """Best first. Near 1 for a message like a group's examples, and near 0 for one that is not."""
        words = [word if word in self._known else ANY_WORDS for word in _words(text[:MAX_CHARS])]
        scores = (self._row(_features(words)) @ self._weights).tolist()
        ranked = sorted(zip(self._names, scores, strict=True), key=lambda pair: -pair[1])
        return {name: round(score, 3) for name, score in ranked}

    def _row(self, features: Sequence[str]) -> np.ndarray:
        row = np.zeros(len(self._columns), dtype=np.float32)
        columns = [self._columns[feature] for feature in features if feature in self._columns]
        row[columns] = self._rarity[columns]
        # What no example has makes a message less like all of them.
        unseen = (len(features) - len(columns)) * float(self._rarity.max()) ** 2 * UNSEEN_SHARE
        return row / (float(row @ row) + unseen) ** 0.5


def rank_options(table: str, text: str, more: Mapping[str, tuple[str, Sequence[str]]] = {}) -> list[Option]:
    """The groups of `TABLE.toml`, and `more` with their meaning and examples, likest first."""
    groups = {**_table(table), **more}
    likeness = _fitted(tuple((name, tuple(examples)) for name, (_, examples) in groups.items()))
    return [
        {"name": name, "means": groups[name][0], "score": score}
        for name, score in likeness.scores(text).items()
    ]


def says_no_more(table: str, group: str, text: str) -> bool:
    """Whether each of the message's words stands in one of the group's examples."""
    return _vocabulary(table, group).issuperset(_words(text[:MAX_CHARS]))


def plausible(options: Sequence[Option]) -> list[Option]:
    """Those that the message is like at all, and that are too close to the best to rule out."""
    least = max(options[0]["score"] - MARGIN, LEAST)
    return [one for one in options[:MAX_PLAUSIBLE] if one["score"] >= least]


def plain(options: Sequence[Option]) -> str | None:
    """The one that leaves no doubt, if there is one."""
    return options[0]["name"] if len(plausible(options)) == 1 and options[0]["score"] >= PLAIN else None


_fitted = lru_cache(maxsize=8)(Likeness)


@cache
def _table(name: str) -> dict[str, tuple[str, list[str]]]:
    groups = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    return {name: (group["means"], group["examples"].splitlines()) for name, group in groups.items()}


@cache
def _vocabulary(table: str, group: str) -> frozenset[str]:
    return frozenset(word for example in _table(table)[group][1] for word in _words(example))


def _words(text: str) -> list[str]:
    text = QUOTED.sub(
        lambda quoted: " NAME " if re.fullmatch(r"`[\w$.:#]+(\(\))?`", quoted[0]) else " QUOTED ", text
    )
    return [
        _blanked(word)
        for word in re.findall(r"[\w@$-][\w./:#$-]*[\w/](?:\(\))?|[\w?]", re.sub("['\u2019]", "", text))
    ]


def _blanked(word: str) -> str:
    if word in PLACEHOLDERS:
        return word
    if word[0].isdigit():
        return "N"
    if word[0] == "@" or "/" in word or looks_like_file(word.partition(":")[0]):
        return "FILE"
    return "NAME" if CODE_NAME.match(word) else stem(word.lower())


def _features(words: Sequence[str]) -> list[str]:
    padded = ["^", *(word for word, _ in groupby(words)), "$"]
    return list(dict.fromkeys([*padded[1:-1], *map(" ".join, pairwise(padded))]))
