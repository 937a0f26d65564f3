"""Ranking passages: words and meaning together, and a few named rules.

Points add up. One point more makes a passage about e times as likely to be the one that is wanted.
"""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from ..core.events import Emit
from .by_meaning import closeness, whole_project
from .by_words import Scores, WordScores, score_words
from .named import Named, find_named
from .passages import Passage
from .postings import PATH_SLOT, SLOTS
from .query import Query
from .roles import role_points
from .store import Index

WORDS = 3.5
"""For the best passage by words. The others get their share."""
MEANING = 5.0
"""Times the cosine with the query."""
FILE_WORDS = 1.4
"""For a passage of the file that matches best as a whole."""
FILE_MEANING = 2.8
"""Times the mean cosine of its file's closest passages."""
FILE_NAME = 0.8
"""Times the share of its file's name that the query holds."""
NAMED_FILE = 1.6
NAMED_LINE = 1.0
NAMED_DEFINITION = 1.5
SUBSTANCE = 0.3
"""Times the logarithm of its lines of code, since a one-line alias seldom explains anything."""
USED_BY_BEST = 1.4
"""For a definition whose name the best passages use."""
DEPTH = -0.2
"""For each folder above it."""
SAME_FILE = -0.2
"""For each better passage of the same file."""
NOVELTY = 0.3
"""What a word loses of its worth once a better passage has shown it, so that all of a query is served."""

CANDIDATES = 30
CANDIDATES_IN_FILE = 10
CLOSEST_IN_FILE = 3
BEST_USERS = 3
MOST_HITS = 40


@dataclass
class Hit:
    path: str
    passage: Passage
    lines: list[int]
    """Those of its lines that the query points at, by number or by a name that is defined there."""
    points: float
    chance: float = 0
    """Its share of the likelihood among all hits."""


class Ranking(NamedTuple):
    hits: list[Hit]
    worth: list[float]
    """For each word of the query: its weight times its rarity."""
    absent: list[str]
    by_meaning: bool


def rank(index: Index, query: Query, emit: Emit, stop: Event) -> Ranking:
    words, named = score_words(index, query), find_named(index, query)
    for_file = _file_points(index, query, words, named)
    first_points = WORDS * words.passages + for_file[words.keys // SLOTS]
    by_words = _spread(index, words.keys[np.argsort(-first_points, kind="stable")].tolist())
    chosen = {*by_words, *named.lines, *named.definitions}
    cosines = closeness(index, query.text, sorted({*chosen, *whole_project(index)}), emit, stop)
    close = cosines or {}
    closest = sorted(close, key=close.__getitem__, reverse=True)
    in_file: dict[int, list[float]] = defaultdict(list)
    for key in closest:
        in_file[key // SLOTS].append(close[key])
    chosen.update(key for key in closest[:CANDIDATES] if close[key] >= RELATED)

    keys = sorted(chosen, key=lambda key: (index.files[key // SLOTS].path, key))
    hits: list[Hit] = []
    for key in keys:
        file, passage = index.at(key)
        nearest = in_file[file.id][:CLOSEST_IN_FILE] or [0]
        points = (
            for_file[file.id]
            + MEANING * close.get(key, 0)
            + FILE_MEANING * sum(nearest) / len(nearest)
            + FILE_NAME * _share_asked(file.path, query)
            + DEPTH * file.path.count("/")
            + NAMED_LINE * (key in named.lines)
            + NAMED_DEFINITION * (key in named.definitions)
            + SUBSTANCE * math.log1p(passage.code)
        )
        hits.append(
            Hit(file.path, passage, named.lines.get(key, []) + named.definitions.get(key, []), points)
        )
    ordered = _in_order(index, hits, WORDS * words.by_word(keys)) if hits else []
    return Ranking(ordered, words.worth, words.absent, cosines is not None)


RELATED = 0.15


def _share_asked(path: str, query: Query) -> float:
    from ..core.words import split_words
    from .terms import word_term

    name = set(map(word_term, split_words(path.rpartition("/")[2].partition(".")[0])))
    return len(name.intersection(word.term for word in query.words)) / (len(name) or 1)


PATH_WORDS = 2.3


def _file_points(index: Index, query: Query, words: WordScores, named: Named) -> Scores:
    roles = role_points(query.text)
    points = np.zeros(len(words.files))
    points[list(index.files)] = [roles[file.role] for file in index.files.values()]
    points[named.files] = points[named.files].clip(min=0) + NAMED_FILE
    return points + PATH_WORDS * words.paths + FILE_WORDS * words.files


def _spread(index: Index, keys: list[int]) -> list[int]:
    """The first keys, with room left for other files. A file found by its path alone gives its start."""
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    for key in keys:
        file, slot = divmod(key, SLOTS)
        if slot == PATH_SLOT and (taken[file] or not index.files[file].passages):
            continue
        taken[file] += 1
        if taken[file] <= CANDIDATES_IN_FILE:
            chosen.append(key + (slot == PATH_SLOT))
        if len(chosen) == CANDIDATES:
            break
    return chosen


def _in_order(index: Index, hits: list[Hit], by_word: Scores) -> list[Hit]:
    """`by_word` has a row of points for each hit, with a column for each word."""
    points = np.array([hit.points for hit in hits])
    chances = _chances(points + by_word.sum(axis=1))
    for best in np.argsort(-chances, kind="stable")[:BEST_USERS]:
        path, user = hits[best].path, hits[best].passage
        used = set(re.findall(r"\w+", "\n".join(index.lines(path)[user.first - 1 : user.last]))) - {user.name}
        points += USED_BY_BEST * chances[best] * np.array([hit.passage.name in used for hit in hits])
    chances = _chances(points + by_word.sum(axis=1))

    fresh, most = np.ones(by_word.shape[1]), by_word.max(axis=0).clip(min=1e-9)
    paths = np.array([hit.path for hit in hits])
    ordered: list[Hit] = []
    for _ in hits[:MOST_HITS]:
        best = int(np.argmax(points + (by_word * fresh).sum(axis=1)))
        hits[best].chance = chances[best]
        ordered.append(hits[best])
        fresh = np.minimum(fresh, 1 - NOVELTY * by_word[best] / most)
        points += SAME_FILE * (paths == paths[best])
        points[best] = -np.inf
    return ordered


def _chances(points: Scores) -> Scores:
    odds = np.exp(points - points.max())
    return odds / odds.sum()
