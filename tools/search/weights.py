"""How much each of a query's concepts says in this project, and which chunks are worth a closer look."""

import heapq
import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ...core.vocabulary import UNTELLING_WORDS
from ...core.words import FILLER_WORDS, key_words, split_words
from .fitted import fitted, weighed
from .index import Entry, Index
from .query import RESPELLED, Concept, Query, associations_of, with_typo_mended
from .roles import named_roles, pointed_roles, role_weights
from .terms import terms_of

ROUGH_CANDIDATES = 2000
CANDIDATES = 140
MAX_NAMED_PATHS = 10
NEAR_LINES = 10

# A name that the user spells out matters, so it counts as being in no more chunks than this.
NAME_SPREAD = 20
# In a smaller project no word would be rare, and a line's looks would outweigh its words.
FEWEST_CHUNKS = 2000
OTHER_FILE_WEIGHT = 0.6

Matches = dict[int, float]
"""For each concept that a text holds, by its number: how surely, up to 1."""


def merged(*many: Matches) -> Matches:
    best: Matches = {}
    for matches in many:
        for number, strength in matches.items():
            if strength > best.get(number, 0):
                best[number] = strength
    return best


class _Found(NamedTuple):
    """A concept with the ids of the chunks that hold it, hold only a related term, or are named by it."""

    concept: Concept
    exact: set[int]
    related: set[int]
    named: set[int]

    @property
    def is_absent(self) -> bool:
        if self.concept.kind in ("framing", "phrase", "association") or self.concept.part_of:
            return False
        return not self.exact and (self.concept.kind == "code" or not self.related)


class WeightedQuery:
    def __init__(self, query: Query, index: Index) -> None:
        self.wording = query
        self.index = index
        self._chunk_count = max(index.chunk_count(), FEWEST_CHUNKS)
        self.files = _named_files(query, index)
        self._found = [_look_up(concept, index) for concept in (*query.concepts, *associations_of(query))]
        self.concepts = [found.concept for found in self._found]
        self.path_concepts = self._only_in_paths()
        self.concept_traits = [self._traits(number) for number in range(len(self.concepts))]
        self.weights = [
            math.exp(weighed(traits, fitted()["concept"])) if one.exact or one.concept.kind != "phrase" else 0
            for one, traits in zip(self._found, self.concept_traits, strict=True)
        ]
        self._pointed_roles = pointed_roles(query.text)
        self._named_roles = named_roles(query.text)
        in_code = {at for at, one in enumerate(self._found) if one.concept.kind == "code" and one.exact}
        self._names = in_code - self.path_concepts
        self._names_a_definition = any(index.named(self.concepts[at].typed) for at in self._names)
        self._roles = role_weights(query.text)
        self._namings: dict[str, Matches] = {}
        self._strengths: dict[str, Matches] = defaultdict(dict)
        self._spellings: dict[str, int] = {}
        for number, concept in enumerate(self.concepts):
            for term, strength in (concept.related | dict.fromkeys(concept.exact, 1.0)).items():
                self._strengths[term][number] = strength
            if self.weights[number] and not concept.part_of and concept.kind != "association":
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
        sureness = 1.0 if concept.is_name else self.coverage({number: 1})
        return {number: sureness * (1.0 if concept.typed == name else 0.6)}

    def coverage(self, matches: Matches) -> float:
        """The share of the typed query that the matches are."""
        typed = [number for number, one in enumerate(self.concepts) if one.kind != "association"]
        held = math.fsum(self.weights[number] * matches.get(number, 0) for number in typed)
        return held and held / math.fsum(self.weights[number] for number in typed)

    def file_traits(self, entry: Entry) -> dict[str, float]:
        if entry.path in self.files or entry.path == self.index.scope:
            return {"named_file": 1}
        if entry.role in self._named_roles:
            # Twice, since a file that is named also earns for the words of its path.
            return {"named_file": 2}
        return {f"in_{entry.role}": 1, "pointed_at": entry.role in self._pointed_roles}

    def name_traits(self, matches: Matches) -> dict[str, float]:
        """Whether a chunk holds none of the query's identifiers, though the project has or defines one."""
        lacks = bool(self._names) and self._names.isdisjoint(matches)
        return {"lacks_names": lacks, "lacks_defined_name": lacks and self._names_a_definition}

    def named_row(self, entry: Entry) -> int | None:
        """The row that the query names, if it lies in or near this chunk."""
        typed, row = self.wording.line or ("", 0)
        is_near = entry.chunk.start - NEAR_LINES <= row < entry.chunk.end + NEAR_LINES
        return row if is_near and self.files.get(entry.path) == typed else None

    def prior(self, entry: Entry) -> float:
        """Roughly how much a chunk counts for the file that it is in."""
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
            if self.named_row(entry) is not None:
                return math.inf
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

    def _traits(self, number: int) -> dict[str, float]:
        concept, exact, related, named = self._found[number]
        spread = len(exact) + len(related) / 2
        spread = min(spread, NAME_SPREAD) if concept.is_name else spread
        plain = [one for one in self._found if one.concept.kind == "word" and not one.concept.part_of]
        traits: dict[str, float] = {
            concept.kind: 1,
            "rarity": math.log(math.log(1 + (self._chunk_count + 1) / (spread + 2))),
            "part": any(one.exact and one.concept.typed == concept.part_of for one in self._found),
            "digits": concept.typed.isdigit(),
            "in_path": number in self.path_concepts,
            # Each word of a long question says less.
            "crowd": 0 if concept.kind == "code" else math.log(1 + len(plain)),
        }
        if concept.kind == "association":
            stands_for = [one for one in plain if one.concept.exact[0] in concept.typed.split()]
            traits["stands_in"] = any(not one.exact for one in stands_for)
            traits["for_phrase"] = " " in concept.typed
        elif concept.kind in ("word", "proper") and not concept.part_of:
            traits["untelling"] = concept.exact[0] in UNTELLING_WORDS
            traits["asking"] = concept.exact[0] in self.wording.asking
            traits["beside_premise"] = "premise" in self.wording.wishes and not traits["asking"]
            traits["in_a_name"] = bool(named)
            traits["inflected"] = concept.typed.endswith(("ing", "ed", "ly"))
        return traits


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
