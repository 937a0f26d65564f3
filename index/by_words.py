"""BM25 over passages and over whole files, in which names, keys and paths count for more."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .postings import PATH_SLOT, SLOTS
from .query import Word
from .store import Index
from .terms import in_key, in_name

NAME_WEIGHT = 0.3
"""Added for a word in a definition's own name, where a word that stands once has about 1."""
KEY_WEIGHT = 0.4
"""Added for a word that a line gives a value."""
FOLDER_SHARE = 0.2
"""What a word counts in a path but outside the file's own name, which is 1 in all."""
PATH_MOST = 1.2
"""A deep path that holds many of the words is not much better than the right name."""

Scores = NDArray[np.float64]
Keys = NDArray[np.int64]


class Bm25(NamedTuple):
    k1: float
    b: float

    def of(self, times: Scores, relative_length: Scores) -> Scores:
        return times * (self.k1 + 1) / (times + self.k1 * (1 - self.b + self.b * relative_length))


# Lower than usual: in code, holding more of the words tells more than repeating one, or than being short.
PASSAGES = Bm25(k1=0.8, b=0.3)
FILES = Bm25(k1=1.2, b=0.75)


class WordScores(NamedTuple):
    """The best passage and the best file have 1."""

    words: list[Word]
    """Each with its rarity taken into its weight."""
    parts: list[tuple[Keys, Scores]]
    """For each word: the sorted keys of the passages and paths that hold it, and its part of their scores."""
    files: Scores
    """By a file's id, for its whole text."""
    paths: Scores
    """By a file's id: about the share of its name that the words cover."""

    def totals(self) -> tuple[Keys, Scores]:
        keys = np.concatenate([np.zeros(0, np.int64), *(keys for keys, _ in self.parts)])
        distinct, rows = np.unique(keys, return_inverse=True)
        return distinct, _sums(
            rows, np.concatenate([np.zeros(0), *(part for _, part in self.parts)]), len(distinct)
        )

    def by_word(self, keys: list[int]) -> Scores:
        """A row for each key, and a column for each word."""
        table = np.zeros((len(keys), len(self.parts)))
        for column, (holders, part) in enumerate(self.parts):
            if len(holders):
                at = holders.searchsorted(keys).clip(max=len(holders) - 1)
                table[:, column] = part[at] * (holders[at] == keys)
        return table

    def absent(self) -> list[Word]:
        return [word for word, (keys, _) in zip(self.words, self.parts, strict=True) if not len(keys)]


class _Holders:
    """The passages and paths that hold one word in any form. Each method gives a number for each."""

    def __init__(self, word: Word, matches: dict[int, NDArray[np.int32]]) -> None:
        terms = [form(term) for term in word.forms for form in (int, in_name, in_key)]
        self._rows = {term: matches[term] for term in terms if term in matches}
        self._keys = {
            term: rows[:, 0].astype(np.int64) * SLOTS + rows[:, 1] for term, rows in self._rows.items()
        }
        self.keys, first = np.unique(
            np.concatenate([np.zeros(0, np.int64), *self._keys.values()]), return_index=True
        )
        self.lengths = np.concatenate([np.zeros(0), *(rows[:, 3] for rows in self._rows.values())])[first]

    def times(self, forms: dict[int, float]) -> Scores:
        times = np.zeros(len(self.keys))
        for term in sorted(forms.keys() & self._rows.keys()):
            times[self.keys.searchsorted(self._keys[term])] += forms[term] * self._rows[term][:, 2]
        return times


def score_words(index: Index, words: list[Word]) -> WordScores:
    plain = {term for word in words for term in word.forms}
    matches = index.matches(plain.union(map(in_name, plain), map(in_key, plain)))
    file_lengths = np.zeros(max(index.files, default=0) + 1)
    file_lengths[list(index.files)] = [file.length for file in index.files.values()]
    total, passage_count = max(file_lengths.sum(), 1), sum(file.passages for file in index.files.values())
    file_lengths *= len(index.files) / total

    scores = WordScores([], [], np.zeros(len(file_lengths)), np.zeros(len(file_lengths)))
    for word in words:
        holders = _Holders(word, matches)
        file_of, is_path = holders.keys // SLOTS, holders.keys % SLOTS == PATH_SLOT
        own = {term: share for term, share in word.forms.items() if share == 1}
        times = holders.times(own)
        rarity = _rarity(int(np.count_nonzero(times)), passage_count)
        # Synonyms count once however often they stand there, and are only as rare as their whole group.
        near = holders.times(word.forms).clip(max=1) * _rarity(len(times), passage_count) / rarity
        times, worth = np.maximum(times, near), word.weight * rarity
        named = holders.times({in_name(term): share for term, share in word.forms.items()})
        named = np.minimum(named, times).clip(max=1)
        keyed = holders.times(dict.fromkeys(map(in_key, own), 1)).clip(max=1)

        in_text = PASSAGES.of(times, holders.lengths * passage_count / total)
        scores.words.append(word._replace(weight=worth))
        scores.parts.append(
            (holders.keys, worth * (in_text + NAME_WEIGHT * named + KEY_WEIGHT * keyed) * ~is_path)
        )
        in_path = np.maximum(
            named / holders.lengths.clip(min=1), FOLDER_SHARE * times.clip(max=1) * word.weight
        )
        scores.paths[file_of[is_path]] += in_path[is_path]
        in_file = _sums(file_of, times, len(file_lengths))
        file_rarity = _rarity(int(np.count_nonzero(in_file)), len(index.files))
        scores.files[:] += word.weight * file_rarity * FILES.of(in_file, file_lengths)

    best = scores.totals()[1].max(initial=0) or 1
    for _, part in scores.parts:
        part /= best
    scores.paths.clip(max=PATH_MOST, out=scores.paths)
    scores.files[:] /= scores.files.max() or 1
    return scores


def _sums(rows: NDArray[np.intp], values: Scores, size: int) -> Scores:
    return np.bincount(rows, values, size).astype(np.float64)


def _rarity(holders: int, among: int) -> float:
    return float(np.log1p((max(among - holders, 0) + 0.5) / (holders + 0.5)))
