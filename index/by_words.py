"""BM25 over passages, and over whole files, with names and paths counting for more."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .postings import PATH_SLOT, SLOTS
from .query import Query
from .store import Index
from .terms import in_name

SATURATION = 0.8
LENGTH_EFFECT = 0.3
FILE_SATURATION = 1.2
FILE_LENGTH_EFFECT = 0.6
NAME_WEIGHT = 0.3
FILE_NAME_WEIGHT = 1.0
FOLDER_WEIGHT = 0.5

Scores = NDArray[np.float64]


class WordScores(NamedTuple):
    """The best passage and the best file have 1."""

    keys: NDArray[np.int64]
    """The passages that hold any of the words, in order, each as `file * SLOTS + slot`."""
    passages: Scores
    files: Scores
    """By a file's id: its whole text."""
    paths: Scores
    """By a file's id: its path."""
    worth: list[float]
    """For each word of the query: its weight times its rarity."""
    absent: list[str]
    shares: list[tuple[NDArray[np.int64], Scores]]
    """For each word: the keys of the passages that hold it, and its part of their scores."""

    def by_word(self, keys: list[int]) -> Scores:
        """A row for each key, and a column for each word."""
        table = np.zeros((len(keys), len(self.shares)))
        for column, (holders, parts) in enumerate(self.shares):
            _, rows, among = np.intersect1d(keys, holders, assume_unique=True, return_indices=True)
            table[rows, column] = parts[among]
        return table


def score_words(index: Index, query: Query) -> WordScores:
    plain = {term for word in query.words for term in (word.term, *word.others)}
    terms = sorted(plain | set(map(in_name, plain)))
    position = {term: number for number, term in enumerate(terms)}
    found = index.matches(terms)
    keys, rows = np.unique(found.file * SLOTS + found.slot, return_inverse=True)
    file_of, is_path = keys // SLOTS, keys % SLOTS == PATH_SLOT

    files = index.files.values()
    lengths = np.zeros(max(index.files, default=0) + 1)
    lengths[list(index.files)] = [file.length for file in files]
    total, passage_count = max(lengths.sum(), 1), max(sum(file.passages for file in files), 1)
    passage_lengths = np.zeros(len(keys))
    passage_lengths[rows] = found.length * passage_count / total
    lengths *= len(files) / total

    def counts(forms: dict[int, float]) -> Scores:
        weights = np.zeros(len(terms))
        weights[[position[term] for term in forms]] = list(forms.values())
        at = np.flatnonzero(weights[found.term])
        return np.bincount(rows[at], weights[found.term[at]] * found.times[at], len(keys)).astype(np.float64)

    scores = WordScores(keys, np.zeros(len(keys)), np.zeros(len(lengths)), np.zeros(len(lengths)), [], [], [])
    for word in query.words:
        same = {word.term: 1.0} | {term: 1.0 for term, weight in word.others.items() if weight == 1}
        own = counts(same)
        near = counts({term: weight for term, weight in word.others.items() if weight < 1})
        if word.typed and not own.any() and not near.any():
            scores.absent.append(word.typed)
        named = counts({in_name(term): weight for term, weight in (word.others | same).items()}).clip(max=1)
        # A synonym counts once however often it stands there, and is only as rare as the whole group.
        rarity = _rarity(np.count_nonzero(own), passage_count)
        near = near.clip(max=1) * _rarity(np.count_nonzero(own + near), passage_count) / rarity
        times, worth = np.maximum(own, near), word.weight * rarity
        named = np.minimum(named, times)
        scores.worth.append(worth)
        part = worth * (_saturated(times, passage_lengths, SATURATION, LENGTH_EFFECT) + NAME_WEIGHT * named)
        part[is_path] = 0
        scores.passages[:] += part
        scores.shares.append((keys[part > 0], part[part > 0]))
        in_file = np.bincount(file_of, times, len(lengths)).astype(np.float64)
        file_worth = word.weight * _rarity(np.count_nonzero(in_file), len(files))
        scores.files[:] += file_worth * _saturated(in_file, lengths, FILE_SATURATION, FILE_LENGTH_EFFECT)
        in_path = np.maximum(FILE_NAME_WEIGHT * named, FOLDER_WEIGHT * times.clip(max=1))
        scores.paths[file_of[is_path]] += worth * in_path[is_path]
    best = max(scores.passages.max(initial=0), scores.paths.max()) or 1
    for part in (scores.passages, scores.paths, *(part for _, part in scores.shares)):
        part /= best
    scores.files[:] /= scores.files.max() or 1
    return scores


def _rarity(holders: int | np.intp, among: int) -> float:
    return float(np.log1p((max(among - holders, 0) + 0.5) / (holders + 0.5)))


def _saturated(times: Scores, relative_length: Scores, saturation: float, length_effect: float) -> Scores:
    damping = saturation * (1 - length_effect + length_effect * relative_length)
    return times * (saturation + 1) / (times + damping)
