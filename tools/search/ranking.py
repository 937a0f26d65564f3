"""Reading the candidate chunks line by line, and scoring each."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...core.errors import ToolError
from ...core.words import FILLER_WORDS, key_words, split_words
from ..workspace import Workspace
from .chunks import Chunk
from .index import Entry
from .lines import MAX_LINE_CHARS, excerpt, split_lines
from .weights import Matches, WeightedQuery

# How surely a chunk is about a concept, by where the concept stands.
IN_NAME = 1.0
IN_LABEL = 0.75
IN_PATH = 0.6
IN_BODY = 0.8
# The shares of a score beside what the chunk holds as a whole.
TOGETHER = 0.6
NAMED = 0.5
DEFINED = 0.8
KEYED = 0.4
NEARBY_LINES = 2

# The key of a line such as `port = 80`, `"qs": "6.1"`, `width: int = 78` or `flask>=3`.
_KEY = re.compile(
    r"""\s*(?:- |const |let |var |self\.|this\.)?["']?([\w@$][\w@$./-]*)["']?\s*(?::|[=<>~!]?=)"""
)
IMPORT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|(?:pub )?use \w|export .*\bfrom\b|.*= require\(\S+\);?$)"
)


@dataclass
class Hit:
    entry: Entry
    lines: list[str]
    """The chunk's lines, with very long ones shortened."""
    matches: list[Matches]
    """For each line."""
    context: Matches
    """What the label and the path hold."""
    score: float = 0.0
    defines: bool = False
    """The query names the chunk's definition in full."""

    @property
    def chunk(self) -> Chunk:
        return self.entry.chunk

    @cached_property
    def held(self) -> Matches:
        return merged(self.context, *self.matches)

    def is_comment(self, at: int) -> bool:
        return self.chunk.comments[at] == "#"


def merged(*many: Matches) -> Matches:
    best: Matches = {}
    for matches in many:
        for number, strength in matches.items():
            if strength > best.get(number, 0):
                best[number] = strength
    return best


def scaled(matches: Matches, factor: float) -> Matches:
    return {number: strength * factor for number, strength in matches.items()}


class Ranker:
    def __init__(self, workspace: Workspace, query: WeightedQuery) -> None:
        self.query = query
        self._workspace = workspace
        self._files: dict[str, list[str]] = {}

    def ranked(self, entries: list[Entry]) -> list[Hit]:
        hits = [hit for entry in entries if (hit := self.hit(entry))]
        return sorted(hits, key=lambda hit: -hit.score)

    def hit(self, entry: Entry) -> Hit | None:
        """None when the file has lost these lines since the index was checked."""
        chunk, query = entry.chunk, self.query
        lines = self.lines(entry.path, chunk.start, chunk.end)
        if not lines:
            return None
        in_name = query.matches(chunk.name)
        context = merged(
            scaled(in_name, IN_NAME),
            scaled(query.matches(chunk.label), IN_LABEL),
            scaled(query.matches(entry.path), IN_PATH),
        )
        hit = Hit(entry, lines, [query.matches(line) for line in lines], context)
        named = query.worth(in_name) * self._share_asked(chunk.name) ** 2
        hit.defines = chunk.head is not None and chunk.kind != "section" and self._is_typed(chunk.name)
        score = (
            query.worth(merged(context, self._in_body(hit)))
            + TOGETHER * self._together(hit)
            + max(
                named * (NAMED + DEFINED * hit.defines),
                KEYED * max(self.keyed(hit, at) for at in range(len(lines))),
            )
        )
        hit.score = score * query.prior(entry)
        return hit

    def lines(self, path: str, start: int, end: int) -> list[str]:
        if path not in self._files:
            try:
                self._files[path] = [
                    self._shorten(line) for line in split_lines(self._workspace.read_text(path))
                ]
            except ToolError:
                self._files[path] = []
        return self._files[path][start:end]

    def keyed(self, hit: Hit, at: int) -> float:
        """The worth of the line's key, where the line gives a value to something that the query names."""
        key = _KEY.match(hit.lines[at]) if hit.matches[at] and not hit.is_comment(at) else None
        return self.query.worth(self.query.matches(key[1])) * self._share_asked(key[1]) ** 2 if key else 0.0

    def _in_body(self, hit: Hit) -> Matches:
        """More mentions count for more, up to a point, and a mention in a long chunk for less."""
        counts: Matches = {}
        for line, matches in zip(hit.lines, hit.matches, strict=True):
            share = 0.3 if matches and IMPORT.match(line) else 1
            for number in matches:
                counts[number] = counts.get(number, 0) + share
        damping = 0.2 + len(hit.lines) / 80
        best = merged(*hit.matches)
        return {
            number: IN_BODY * best[number] * count / (count + damping) for number, count in counts.items()
        }

    def _together(self, hit: Hit) -> float:
        """The most of the query that stands within a few lines, with the label as their context."""
        context = scaled(hit.context, 0.7)
        best = self.query.worth(context)
        for at, matches in enumerate(hit.matches):
            if matches and not IMPORT.match(hit.lines[at]):
                near = hit.matches[max(at - NEARBY_LINES, 0) : at + NEARBY_LINES + 1]
                best = max(best, self.query.worth(merged(context, matches, scaled(merged(*near), 0.7))))
        return best

    def _share_asked(self, name: str) -> float:
        """How much of the name the query holds."""
        words = key_words(name)
        if self._is_typed(name):
            return 1.0
        return (
            sum(
                max(self.query.matches(word).values(), default=0)
                for word in split_words(name)
                if word not in FILLER_WORDS
            )
            / len(words)
            if words
            else 0.0
        )

    def _is_typed(self, name: str) -> bool:
        bare = name.strip("_").lower()
        return any(
            concept.typed.strip("_").lower() == bare and not concept.part_of
            for concept in self.query.concepts
        )

    def _shorten(self, line: str) -> str:
        if len(line) <= MAX_LINE_CHARS:
            return line
        lower = line.lower()
        by_weight = sorted(
            zip(self.query.weights, self.query.concepts, strict=True), key=lambda pair: -pair[0]
        )
        places = (
            lower.find(text) for _, concept in by_weight for text in (concept.typed.lower(), concept.exact[0])
        )
        return excerpt(line, next((place for place in places if place >= 0), 0))
