"""How much each of a query's concepts says in this project, and which chunks are worth a closer look."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass

from ...core.words import FILLER_WORDS, key_words, split_words
from .index import Entry, Index
from .query import PART_WEIGHT, Concept, Query
from .roles import ROLES
from .terms import terms_of

MANIFEST = 1.25
IDF_POWER = 0.75
NAME_COUNT = 20
SMOOTHING = 2
ROUGH_CANDIDATES = 2000
CANDIDATES = 120
PATH_WORD_WEIGHT = 0.1
OTHER_FILE_WEIGHT = 0.6
POINTED_ROLE_WEIGHT = 1.1

Matches = dict[int, float]
"""For each concept that a text holds, by its number: how surely, up to 1."""


@dataclass
class _Holders:
    exact: set[int]
    related: set[int]
    named: set[int]


class WeightedQuery:
    def __init__(self, query: Query, index: Index) -> None:
        self.query = query
        self.index = index
        self.files = _named_files(query, index)
        self._holders = [
            _Holders(
                index.holding(concept.exact),
                index.holding(concept.related),
                index.holding(concept.exact, "name"),
            )
            for concept in query.concepts
        ]
        present = {
            concept.typed for concept, held in zip(query.concepts, self._holders, strict=True) if held.exact
        }
        self.absent = [c.typed for c in query.concepts if c.typed not in present and not c.part_of]
        path_terms = set(terms_of(" ".join(self.files.values())).split())
        total = index.chunk_count()
        self.weights: list[float] = []
        self._strengths: dict[str, Matches] = defaultdict(dict)
        for number, (concept, held) in enumerate(zip(query.concepts, self._holders, strict=True)):
            count = len(held.exact) + len(held.related - held.exact) / 2
            # A name that the user spells out matters, however common it is as a word.
            count = min(count, NAME_COUNT) if concept.is_name else count
            weight = concept.emphasis * math.log(1 + (total + 1) / (count + SMOOTHING)) ** IDF_POWER
            if concept.part_of == concept.typed:
                weight *= bool(count)
            elif concept.part_of in present:
                weight *= PART_WEIGHT
            self.weights.append(weight * (PATH_WORD_WEIGHT if concept.exact[0] in path_terms else 1))
            for term, strength in (concept.related | dict.fromkeys(concept.exact, 1.0)).items():
                self._strengths[term][number] = strength
        self._namings: dict[str, Matches] = {}
        self._spellings = {
            c.typed.strip("_").lower(): number
            for number, c in enumerate(query.concepts)
            if self.weights[number] and c.part_of in (None, c.typed)
        }
        asked = set(key_words(query.text))
        self._roles = {
            role.name: max(POINTED_ROLE_WEIGHT, role.weight * MANIFEST)
            if asked.intersection(key_words(role.cues))
            else role.weight
            for role in ROLES
        }

    @property
    def concepts(self) -> list[Concept]:
        return self.query.concepts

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
        number = self._spellings.get(name.strip("_").lower())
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
        for weight, held in zip(self.weights, self._holders, strict=True):
            for share, ids in ((1.0, held.exact), (0.5, held.related - held.exact), (0.5, held.named)):
                for number in ids:
                    rough[number] += weight * share
        entries = self.index.entries(heapq.nlargest(ROUGH_CANDIDATES, rough, key=rough.__getitem__))
        entries += [entry for path in self.files for entry in self.index.in_file(path)]

        def promise(entry: Entry) -> float:
            return rough[entry.id] * self.prior(entry) / (1 + (entry.chunk.end - entry.chunk.start) / 250)

        with_text = [entry for entry in dict.fromkeys(entries) if entry.chunk.end and rough[entry.id]]
        return heapq.nlargest(CANDIDATES, with_text, key=promise)


def _named_files(query: Query, index: Index) -> dict[str, str]:
    """The files that the query names, each with the words that name it."""
    named: dict[str, str] = {}
    for typed in query.paths[:20]:
        paths = index.paths_ending(typed)
        # A name that many files share, such as index.js, points at none of them.
        if typed in paths or len(paths) <= 3:
            named |= dict.fromkeys([typed] if typed in paths else paths, typed)
    return named
