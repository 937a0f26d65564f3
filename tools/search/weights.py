"""How much each of a query's concepts says in this project, and which chunks are worth a closer look."""

import heapq
import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ...core.words import FILLER_WORDS, key_words, split_words
from .index import Entry, Index
from .query import RESPELLED, Concept, Query, with_typo_mended
from .roles import role_weights
from .terms import terms_of

ROUGH_CANDIDATES = 2000
CANDIDATES = 120
MAX_NAMED_PATHS = 10

EMPHASIS = {"code": 1.3, "proper": 1.0, "phrase": 1.0, "word": 1.0, "framing": 0.2}
# A name that the user spells out matters, so it counts as being in no more chunks than this.
NAME_SPREAD = 20
# Below 1, so that several ordinary words outweigh one that is rare by chance.
RARITY_POWER = 0.75
# What is left to a word of a compound name that was found whole, and to a word of a named file's path.
PART_WEIGHT = 0.35
PATH_WORD_WEIGHT = 0.1
OTHER_FILE_WEIGHT = 0.6

Matches = dict[int, float]
"""For each concept that a text holds, by its number: how surely, up to 1."""


class _Found(NamedTuple):
    """A concept with the ids of the chunks that hold it, hold only a related term, or are named by it."""

    concept: Concept
    exact: set[int]
    related: set[int]
    named: set[int]

    @property
    def is_absent(self) -> bool:
        if self.concept.kind in ("framing", "phrase") or self.concept.part_of:
            return False
        return not self.exact and (self.concept.kind == "code" or not self.related)


class WeightedQuery:
    def __init__(self, query: Query, index: Index) -> None:
        self.wording = query
        self.index = index
        self.files = _named_files(query, index)
        self._found = [_look_up(concept, index) for concept in query.concepts]
        self.concepts = [found.concept for found in self._found]
        self.path_concepts = self._only_in_paths()
        self.weights = self._weigh()
        self._roles = role_weights(query.text)
        self._namings: dict[str, Matches] = {}
        self._strengths: dict[str, Matches] = defaultdict(dict)
        self._spellings: dict[str, int] = {}
        for number, concept in enumerate(self.concepts):
            for term, strength in (concept.related | dict.fromkeys(concept.exact, 1.0)).items():
                self._strengths[term][number] = strength
            if self.weights[number] and not concept.part_of:
                self._spellings[_bare(concept.typed)] = number

    def absent(self) -> list[str]:
        """The words and names that occur nowhere. `--flag` and `app.name` are listed in both forms."""
        typed = [found.concept.typed for found in self._found if found.is_absent]
        longer = re.findall(r"--[\w-]+|\w+(?:\.\w+)+", self.wording.text)
        return typed + [name for name in dict.fromkeys(longer) if name.lstrip("-").split(".")[-1] in typed]

    def matches(self, text: str) -> Matches:
        found: Matches = {}
        for term in self._strengths.keys() & terms_of(text).split():
            for number, strength in self._strengths[term].items():
                found[number] = max(strength, found.get(number, 0))
        return found

    def naming(self, name: str) -> Matches:
        """The name's concepts, scaled by how much of the name the query holds."""
        if name not in self._namings:
            found = self.matches(name)
            words = [word for word in split_words(name) if word not in FILLER_WORDS] if found else []
            held = sum(max(self.matches(word).values(), default=0) for word in words)
            share = 1.0 if self.spelling_out(name) else (held / max(len(words), 1)) ** 2
            self._namings[name] = {number: strength * share for number, strength in found.items()}
        return self._namings[name]

    def spelling_out(self, name: str) -> Matches:
        """The concept that is this very name. A plain word counts by how much of the query it is."""
        number = self._spellings.get(_bare(name))
        if number is None:
            return {}
        concept = self.concepts[number]
        sureness = 1.0 if concept.is_name else self.weights[number] / sum(self.weights)
        return {number: sureness * (1.0 if concept.typed == name else 0.6)}

    def worth(self, matches: Matches) -> float:
        return math.fsum(self.weights[number] * strength for number, strength in matches.items())

    def prior(self, entry: Entry) -> float:
        """How much a hit counts for the file that it is in."""
        if entry.path in self.files or entry.path == self.index.scope:
            return 1.0
        return self._roles[entry.role] * (OTHER_FILE_WEIGHT if self.files else 1)

    def candidates(self) -> list[Entry]:
        """The chunks that hold the most of the query, judged from the index alone."""
        rough: dict[int, float] = defaultdict(float)
        for weight, found in zip(self.weights, self._found, strict=True):
            for share, ids in ((1.0, found.exact), (0.5, found.related), (0.5, found.named)):
                for number in ids:
                    rough[number] += weight * share
        entries = self.index.entries(heapq.nlargest(ROUGH_CANDIDATES, rough, key=rough.__getitem__))
        entries += [entry for path in self.files for entry in self.index.in_file(path)]
        entries += [entry for one in self.concepts if one.is_name for entry in self.index.named(one.typed)]

        def promise(entry: Entry) -> float:
            # A long chunk holds more words by chance.
            return rough[entry.id] * self.prior(entry) / (1 + (entry.chunk.end - entry.chunk.start) / 250)

        with_text = [entry for entry in dict.fromkeys(entries) if entry.chunk.end and rough[entry.id]]
        return heapq.nlargest(CANDIDATES, with_text, key=promise)

    def _only_in_paths(self) -> set[int]:
        """The concepts that do no more than name a file."""
        rest = self.wording.text.replace("\\", "/")
        for typed in self.files.values():
            rest = rest.replace(typed, " ")
        words = set(key_words(" ".join(self.files.values()))) - set(key_words(rest))
        return {
            number for number, one in enumerate(self.concepts) if words.intersection(key_words(one.typed))
        }

    def _weigh(self) -> list[float]:
        total = self.index.chunk_count()
        found_whole = {found.concept.typed for found in self._found if found.exact}
        weights: list[float] = []
        for number, (concept, exact, related, _) in enumerate(self._found):
            spread = len(exact) + len(related) / 2
            spread = min(spread, NAME_SPREAD) if concept.is_name else spread
            weight = EMPHASIS[concept.kind] * math.log(1 + (total + 1) / (spread + 2)) ** RARITY_POWER
            if concept.part_of in found_whole:
                weight *= PART_WEIGHT
            if number in self.path_concepts:
                weight *= PATH_WORD_WEIGHT
            weights.append(0.0 if concept.kind == "phrase" and not exact else weight)
        return weights


def _bare(name: str) -> str:
    return name.strip("_").lower()


def _look_up(concept: Concept, index: Index) -> _Found:
    exact = index.holding(concept.exact)
    if exact and concept.kind == "word" and not concept.part_of and len(concept.typed) > 3:
        longer = dict.fromkeys(index.run_together(concept.typed.lower().removesuffix("s")), RESPELLED)
        concept = replace(concept, related=longer | concept.related)
    related = index.holding(concept.related)
    if not exact and not related:
        concept = with_typo_mended(concept)
        related = index.holding(concept.related)
    return _Found(concept, exact, related - exact, index.holding(concept.exact, "name"))


def _named_files(query: Query, index: Index) -> dict[str, str]:
    """The files that the query names, each with the words that name it."""
    named: dict[str, str] = {}
    for typed in query.paths[:MAX_NAMED_PATHS]:
        paths = index.paths_ending(typed)
        # A name that many files share, such as index.js, points at none of them.
        if typed in paths or len(paths) <= 3:
            named |= dict.fromkeys([typed] if typed in paths else paths, typed)
    return named
