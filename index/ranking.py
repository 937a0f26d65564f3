"""Ranking passages: words and meaning together, and a few named rules.

Points add up. One point more makes a passage about e times as likely to be the one that is wanted.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from threading import Event
from typing import NamedTuple

import numpy as np

from ..core.events import Emit
from .by_meaning import closeness, whole_project
from .by_words import Keys, Scores, WordScores, score_words
from .named import Named, find_named
from .passages import Passage
from .postings import PATH_SLOT, SLOTS
from .query import SYNONYM_SHARE, Query, Word, typo_forms
from .roles import Role, role_points
from .store import Index, IndexedFile
from .symbols.model import TYPES

WORDS = 2.1
"""For the best passage by words. The others get their share."""
WORDS_ALONE = 7.0
"""The same without the embedding model, when words have to outweigh the other rules by themselves."""
MEANING = 45
"""Times the cosine with the query. This model's cosines lie close together, from 0.7 to 0.9."""
FILE_WORDS = 1.5
"""For a passage of the file that matches best as a whole."""
FILE_MEANING = 15
"""Times the mean cosine of its file's closest passages."""
FILE_NAME = 1.4
"""Times the share of its file's name that the query holds."""
NAMED_FILE = 1.6
NAMED_LINE = 2.0
NAMED_DEFINITION = 3.0
SUBSTANCE = 0.6
"""Times the logarithm of its lines of code, since a one-line alias seldom explains anything."""
BRANCHES = 0.6
"""Times the logarithm of its conditions, since people ask how something is decided."""
LOOSE = -1.5
"""For lines outside any definition or section, which are mostly imports and licences."""
USED_BY_BEST = 1.6
"""For a definition whose name the best passages use."""
DEPTH = -0.5
"""For each folder above it, up to a few: Java's source lies deep by custom."""
DEEPEST = 3
SAME_FILE = -0.5
"""For each better passage of the same file."""
TOPIC_SAME_FILE = -2.5
"""The same for a topic, which wants each file that has a part in it."""
TOPIC_FILE_NAME = 1.0
"""On top of `FILE_NAME`."""
TOPIC_FILE_SIZE = 0.5
"""Times the logarithm of its file's terms, since the main file on a topic is longer than its variants."""
TOPIC_TYPE = 1.6
"""For the head of a class or another type, which says what its part is for."""
NOVELTY = 0.3
"""What a word loses of its worth once a better passage has shown it, so that all of a query is served."""
NEARLY_BEST = 0.5
"""Documentation is shown if its words and meaning alone come this close to the best passage's."""

CANDIDATES = 24
CANDIDATES_IN_FILE = 10
PROSE_CANDIDATES = 6
CLOSEST_IN_FILE = 3
BEST_USERS = 3
MOST_HITS = 40
SHORTEST_FILE = 50
MOST_HOLDERS = 60

BRANCH = re.compile(r"\b(?:if|elif|elsif|unless|except|catch|rescue|case|switch)\b")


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
    documentation: Hit | None
    """The passage of prose that would be among the best, were it not prose."""
    holders: list[tuple[str, Passage]]
    """Passages of source and settings that hold the words, best first, whether or not they are hits."""
    words: list[Word]
    """Each with its rarity taken into its weight."""
    absent: list[str]
    textless: list[str]
    """The files that the query names and that hold no text."""
    by_meaning: bool


def rank(index: Index, query: Query, emit: Emit, stop: Event) -> Ranking:
    words, named = _score_mending_typos(index, query.words), find_named(index, query)
    roles = role_points(query.text)
    for_file = _file_points(index, roles, words, named)
    holders, scores = words.totals()
    order = np.argsort(-WORDS * scores - for_file[holders // SLOTS], kind="stable")
    everything = sorted(whole_project(index), key=lambda key: -for_file[key // SLOTS])
    chosen = {*_spread(index, holders[order]), *named.lines, *named.definitions}
    by_words = holders[np.argsort(-scores, kind="stable")]
    chosen.update(islice(_of_roles(index, by_words, "prose"), PROSE_CANDIDATES))
    if len(everything) <= CANDIDATES:
        chosen.update(everything)

    cosines = closeness(index, query.text, [*sorted(chosen), *everything], emit, stop)
    close = cosines or {}
    closest = sorted(close, key=close.__getitem__, reverse=True)
    chosen.update(closest[:CANDIDATES])
    in_file: dict[int, list[float]] = defaultdict(list)
    for key in closest:
        in_file[key // SLOTS].append(close[key])

    keys = sorted(chosen, key=lambda key: (index.files[key // SLOTS].path, key))
    hits: list[Hit] = []
    for key in keys:
        file, passage = index.at(key)
        text = "\n".join(index.lines(file.path)[passage.first - 1 : passage.last])
        points = (
            for_file[file.id]
            + MEANING * close.get(key, 0)
            + FILE_MEANING * fmean(in_file[file.id][:CLOSEST_IN_FILE] or [0])
            + DEPTH * min(file.path.count("/"), DEEPEST)
            + NAMED_LINE * (key in named.lines)
            + NAMED_DEFINITION * (key in named.definitions)
            + SUBSTANCE * math.log1p(passage.code)
            + BRANCHES * math.log1p(len(BRANCH.findall(text))) * (file.role == "source")
            + LOOSE * (passage.kind == "text")
            + roles["test"] * (file.role == "source" and _is_test(passage))
            + query.is_topic * _topic_points(file, passage, words)
        )
        lines = named.lines.get(key, []) + named.definitions.get(key, [])
        hits.append(Hit(file.path, passage, lines, points))
    by_word = (WORDS_ALONE if cosines is None else WORDS) * words.by_word(keys)
    same_file = TOPIC_SAME_FILE if query.is_topic else SAME_FILE
    ordered = _in_order(index, hits, by_word, same_file) if hits else []
    likeness = by_word.sum(axis=1) + MEANING * np.array([close.get(key, 0) for key in keys])
    documentation = _documentation(index, hits, likeness)
    absent = [word.typed for word in words.absent() if word.typed]
    textless = [file.path for file in map(index.files.__getitem__, named.files) if not file.passages]
    holding = map(index.at, islice(_of_roles(index, by_words, "source", "settings"), MOST_HOLDERS))
    places = [(file.path, passage) for file, passage in holding]
    return Ranking(ordered, documentation, places, words.words, absent, textless, cosines is not None)


def _topic_points(file: IndexedFile, passage: Passage, words: WordScores) -> float:
    return (
        TOPIC_FILE_NAME * words.paths[file.id]
        + TOPIC_FILE_SIZE * math.log(file.length + SHORTEST_FILE)
        + TOPIC_TYPE * (passage.kind in TYPES and passage.first <= passage.head <= passage.last)
    )


def _of_roles(index: Index, keys: Keys, *roles: Role) -> Iterator[int]:
    return (key for key in map(int, keys) if key % SLOTS and index.files[key // SLOTS].role in roles)


def _is_test(passage: Passage) -> bool:
    """Tests may stand beside the code, as Rust's do."""
    return passage.kind == "test" or passage.label.partition(".")[0] == "tests"


def _documentation(index: Index, hits: list[Hit], likeness: Scores) -> Hit | None:
    """A small model reads a sentence that states a behaviour far better than the code that has it."""
    close = (
        hits[at]
        for at in map(int, np.argsort(-likeness, kind="stable"))
        if likeness[at] >= likeness.max() - NEARLY_BEST
    )
    return next((hit for hit in close if index.role(hit.path) == "prose"), None)


def _score_mending_typos(index: Index, words: list[Word]) -> WordScores:
    scores = score_words(index, words)
    guesses = {word.typed: typo_forms(word) for word in scores.absent()}
    if not (real := index.matches(set[int]().union(*guesses.values())).keys()):
        return scores
    mended = {typed: dict.fromkeys(forms & real, SYNONYM_SHARE) for typed, forms in guesses.items()}
    words = [word._replace(forms=word.forms | mended.get(word.typed, {})) for word in words]
    return score_words(index, words)


def _file_points(index: Index, roles: dict[Role, float], words: WordScores, named: Named) -> Scores:
    points = np.zeros(len(words.files))
    points[list(index.files)] = [roles[file.role] for file in index.files.values()]
    points[named.files] = points[named.files].clip(min=0) + NAMED_FILE
    return points + FILE_NAME * words.paths + FILE_WORDS * words.files


def _spread(index: Index, keys: Keys) -> list[int]:
    """The first keys, with room left for other files. A file found by its path alone gives its start."""
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    for key in map(int, keys):
        file, slot = divmod(key, SLOTS)
        if slot == PATH_SLOT and (taken[file] or not index.files[file].passages):
            continue
        taken[file] += 1
        if taken[file] <= CANDIDATES_IN_FILE:
            chosen.append(key + (slot == PATH_SLOT))
        if len(chosen) == CANDIDATES:
            break
    return chosen


def _in_order(index: Index, hits: list[Hit], by_word: Scores, same_file: float) -> list[Hit]:
    """`by_word` has a row of points for each hit, with a column for each word."""
    points = np.array([hit.points for hit in hits])
    chances = _chances(points + by_word.sum(axis=1))
    for best in sorted(range(len(hits)), key=lambda at: -chances[at])[:BEST_USERS]:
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
        points += same_file * (paths == paths[best])
        points[best] = -np.inf
    return ordered


def _chances(points: Scores) -> Scores:
    odds = np.exp(points - points.max())
    return odds / odds.sum()
