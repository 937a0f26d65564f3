"""Ranking passages: words and meaning together, then a few named rules."""

from collections import Counter
from threading import Event
from typing import NamedTuple

import numpy as np

from ..core.events import Emit
from .by_meaning import closeness, whole_project
from .by_words import WordScores, score_words
from .passages import Passage
from .postings import PATH_SLOT, SLOTS
from .query import Query
from .roles import role_weights
from .store import Index

CANDIDATES = 30
MEANING = 1.5
"""What a cosine of 1 adds, where the best passage by words has 1."""
WHOLE_FILE = 0.3
"""A passage gains from how well its whole file matches."""
PATH_WORDS = 0.7
"""And from the words of its path."""
DEFINES_NAME = 0.6
"""Added where a name that the query writes as code is defined."""
DEFINES_WORD = 0.1
NAMED_FILE = 0.5
"""Added within a file that the query names."""
NAMED_LINE = 0.5
FURTHER_IN_FILE = 0.9
"""Each further passage of one file counts this much of the one before."""


class Hit(NamedTuple):
    path: str
    passage: Passage
    score: float
    lines: list[int]
    """Those of its lines that the query points at, by number or by a name that is defined there."""


class Ranking(NamedTuple):
    hits: list[Hit]
    worth: list[float]
    """For each word of the query: its weight times its rarity."""
    absent: list[str]
    by_meaning: bool


def rank(index: Index, query: Query, emit: Emit, stop: Event) -> Ranking:
    words = score_words(index, query)
    named_files, named_lines = _named_places(index, query)
    roles = role_weights(query.text)
    weights, bonus = np.zeros(len(words.files)), np.zeros(len(words.files))
    weights[list(index.files)] = [roles[file.role] for file in index.files.values()]
    weights[named_files], bonus[named_files] = 1, NAMED_FILE
    best = max(words.passages.max(initial=0), words.paths.max(initial=0)) or 1
    bonus += PATH_WORDS * words.paths / best + WHOLE_FILE * words.files / (words.files.max() or 1)

    pointed = _pointed_at(index, query, named_lines)
    file_of = words.keys // SLOTS
    order = np.argsort(-(words.passages / best + bonus[file_of]) * weights[file_of], kind="stable")
    keys = {*_spread(index, words.keys[order[: CANDIDATES * 20]].tolist()), *pointed}
    cosines = closeness(index, query.text, sorted({*keys, *whole_project(index)}), emit, stop)
    close = cosines or {}
    keys.update(sorted(close, key=close.__getitem__, reverse=True)[:CANDIDATES])

    hits: list[Hit] = []
    for key in keys:
        file, passage = index.at(key)
        gain, lines = pointed.get(key, (0, []))
        score = _words_of(words, key) / best + MEANING * close.get(key, 0) + bonus[file.id] + gain
        hits.append(Hit(file.path, passage, score * weights[file.id], lines))
    return Ranking(_with_files_taking_turns(hits), words.worth, words.absent, cosines is not None)


def _words_of(words: WordScores, key: int) -> float:
    at = words.keys.searchsorted(key)
    return words.passages[at] if at < len(words.keys) and words.keys[at] == key else 0


PER_FILE = 10


def _spread(index: Index, keys: list[int]) -> list[int]:
    """The first keys, with room left for other files. A file found by its path alone gives its start."""
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    for key in keys:
        file, slot = divmod(key, SLOTS)
        if slot == PATH_SLOT and (taken[file] or not index.files[file].passages):
            continue
        taken[file] += 1
        if taken[file] <= PER_FILE:
            chosen.append(key + (slot == PATH_SLOT))
    return chosen[:CANDIDATES]


def _named_places(index: Index, query: Query) -> tuple[list[int], list[tuple[int, int]]]:
    """The files that the query names, and its lines in them. A path may start anywhere, as a trace's do."""
    files: list[int] = []
    lines: list[tuple[int, int]] = []
    for given, line in query.places:
        name = given.rpartition("/")[2]
        fitting = [
            file
            for file in index.files.values()
            if file.path.endswith(name) and f"/{file.path}".endswith(f"/{name}")
        ]
        shared = {file.id: _shared_ending(file.path, given) for file in fitting}
        closest = [file for file, length in shared.items() if length == max(shared.values())]
        files += closest
        lines += [(file, line) for file in closest if line and len(closest) <= 3]
    return files, lines


def _shared_ending(one: str, other: str) -> tuple[int, bool]:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    length = next((count for count, (left, right) in enumerate(pairs) if left != right), None)
    whole = min(one.count("/"), other.count("/")) + 1
    return (whole, one.count("/") < whole) if length is None else (length, False)


def _pointed_at(
    index: Index, query: Query, named_lines: list[tuple[int, int]]
) -> dict[int, tuple[float, list[int]]]:
    """By key: what a passage gains for a named line or definition, and the lines."""
    spots = [(index.files[file].path, line, NAMED_LINE) for file, line in named_lines]
    for name, is_code in query.names.items():
        paths = index.files_defining(name)
        if len(paths) > CANDIDATES:
            continue
        is_code = is_code or (name[0].isupper() and not query.text.startswith(name))
        found = [
            (path, one)
            for path in paths
            for one in index.symbols(path).definitions
            if one.name == name and one.kind not in SKIP
        ]
        owned = [(path, one) for path, one in found if one.owner.rpartition(".")[2] in query.names]
        found = owned or found
        gain = DEFINES_NAME if is_code else DEFINES_WORD
        spots += [(path, one.line, gain) for path, one in found[:CANDIDATES] if is_code or len(found) <= 3]
    pointed: dict[int, tuple[float, list[int]]] = {}
    for path, line, gain in spots:
        if (key := index.key_of(path, line)) is not None:
            before, lines = pointed.get(key, (0, []))
            pointed[key] = max(before, gain), [*lines, line]
    return pointed


SKIP = ("extension", "constructor", "test")


def _with_files_taking_turns(hits: list[Hit]) -> list[Hit]:
    def order(hit: Hit) -> tuple[float, str, int]:
        return -hit.score, hit.path, hit.passage.first

    seen: Counter[str] = Counter()
    lowered: list[Hit] = []
    for hit in sorted(hits, key=order):
        lowered.append(hit._replace(score=hit.score * FURTHER_IN_FILE ** seen[hit.path]))
        seen[hit.path] += 1
    return sorted(lowered, key=order)
