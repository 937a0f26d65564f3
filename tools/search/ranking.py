"""Reading the candidate chunks, and scoring each line that may hold the answer."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...core.errors import ToolError
from ..workspace import Workspace
from .chunks import Chunk
from .index import Entry
from .languages import file_ending
from .lines import MAX_LINE_CHARS, excerpt, split_lines
from .weights import Matches, WeightedQuery

# A line is credited with each concept by the best place that holds it. On the line itself that is 1.
IN_NAME = 0.9
IN_LABEL = 0.7
IN_PATH = 0.7
NEARBY = 0.7
IN_CHUNK = 0.4
NEARBY_LINES = 3
# Added where the query holds all the words of a name: the line's key, or its definition's name.
AS_KEY = 0.5
AS_NAME = 0.4
# Added where the query spells out the name of the line's definition, or the line's key.
SPELLED_OUT = 0.8
SPELLED_KEY = 0.3
# The share of a definition's credit that passes from its head to the lines inside it.
INSIDE = 0.8
# Factors for the kind of line.
COMMENT = 0.75
IMPORTING = 0.6
LIKELY_ANSWER = 1.3
WANTED_SHAPE = 1.35

LINES_PER_CHUNK = 6
MAX_KEPT_CHARS = 30_000_000

_SETTINGS_ENDINGS = frozenset({"ini", "cfg", "properties"})
_MANIFEST_ENDINGS = frozenset({"json", "toml", "txt", "in", "mod"})
# A name in a long import, or a document's badge or link target.
_BOILERPLATE = re.compile(r"\s*(?:\w+(?: as \w+)?,$|\[!\[|\[[^\]]+\]: http|\.\. (?:_|image::))")
# The key in `port = 80`, `"qs": "6.1"`, `width: int = 78`, `flask>=3`, `set('etag', 'weak')` or `"--port",`.
_KEY = re.compile(r"""([\w@$][\w@$./-]*)(?:["'\]]* ?(?::(?![:/]|$)|[=<>~]?=(?![>]))|["'],)""")
_LITERAL = re.compile(
    r"""(?:[=:,]|\|\||\bor|\breturn) ?[(\[{]?(?:[bfr]?["'`]|-?\d|[Tt]rue|[Ff]alse|Infinity)|= [(\[{]$"""
)
IMPORT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|(?:pub )?use \w|export .*\bfrom\b|(?:var|const|let) .*= require\()"
)


@dataclass(frozen=True)
class Hit:
    """A chunk as it stands in its file now."""

    entry: Entry
    lines: list[str]
    """Very long ones are shortened."""
    matches: list[Matches]
    """For each line."""
    context: Matches
    """What the name, the label and the path hold."""

    @property
    def chunk(self) -> Chunk:
        return self.entry.chunk

    @property
    def head(self) -> int | None:
        return None if self.chunk.head is None else self.chunk.head - self.chunk.start

    @cached_property
    def is_list(self) -> bool:
        """Each line is a setting or a dependency that has nothing to do with its neighbours."""
        ending = file_ending(self.entry.path)
        return ending in _SETTINGS_ENDINGS or (self.entry.role == "manifest" and ending in _MANIFEST_ENDINGS)

    def is_comment(self, at: int) -> bool:
        return self.chunk.comments[at] == "#"


@dataclass(frozen=True)
class Place:
    """A line of a hit, and what it earns for each concept."""

    hit: Hit
    at: int
    earnings: Matches
    is_setting: bool
    """The line gives a value to a key that the query names."""

    @property
    def score(self) -> float:
        return sum(self.earnings.values())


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
        self._kept_chars = 0

    def lines(self, path: str) -> list[str]:
        if path not in self._files:
            try:
                text = self._workspace.read_text(path)
            except ToolError:  # It went after the index was checked.
                text = ""
            self._kept_chars += len(text)
            if self._kept_chars > MAX_KEPT_CHARS:
                self._files, self._kept_chars = {}, len(text)
            self._files[path] = [
                self._shorten(line) if len(line) > MAX_LINE_CHARS else line for line in split_lines(text)
            ]
        return self._files[path]

    def hits(self, entries: list[Entry]) -> list[Hit]:
        query = self.query
        hits: list[Hit] = []
        for entry in entries:
            chunk = entry.chunk
            lines = self.lines(entry.path)[chunk.start : chunk.end]
            if lines and len(lines) == chunk.end - chunk.start:
                context = merged(
                    scaled(query.matches(chunk.name), IN_NAME),
                    scaled(query.matches(chunk.label), IN_LABEL),
                    scaled(query.matches(entry.path), IN_PATH),
                )
                hits.append(Hit(entry, lines, [query.matches(line) for line in lines], context))
        return hits

    def places(self, entries: list[Entry]) -> list[Place]:
        """The best few lines of each chunk, best first."""
        places = [place for hit in self.hits(entries) for place in self._best_lines(hit)]
        return sorted(places, key=lambda place: -place.score)

    def _best_lines(self, hit: Hit) -> list[Place]:
        query, chunk = self.query, hit.chunk
        background = (
            hit.context if hit.is_list else merged(hit.context, scaled(merged(*hit.matches), IN_CHUNK))
        )
        # A heading that repeats a name does not define it.
        label_words = [] if chunk.kind == "section" else re.findall(r"[\w$-]+", chunk.label)
        owners = [word for word in label_words if query.spelling_out(word)]
        in_owners = query.matches(" ".join(owners))
        inside = scaled(merged(*map(query.spelling_out, owners)), SPELLED_OUT * INSIDE)
        spelled = scaled(query.spelling_out(chunk.name), SPELLED_OUT) if owners else {}
        named = scaled(query.naming(chunk.name), AS_NAME)

        def place(at: int) -> Place:
            is_head, own = at == hit.head, hit.matches[at]
            near = [] if hit.is_list else hit.matches[max(at - NEARBY_LINES, 0) : at + NEARBY_LINES + 1]
            keys = _KEY.findall(hit.lines[at]) if own and not hit.is_comment(at) else []
            key = scaled(merged(*map(query.naming, keys)), AS_KEY)
            naming = merged(key, named if is_head else scaled(named, INSIDE))
            spelled_key = scaled(merged(*map(query.spelling_out, keys)), SPELLED_KEY)
            spelling = merged(inside, spelled_key, spelled if is_head else {})
            factor = self._kind_factor(hit, at)
            # A line that only lies inside a named definition says less than that definition's head.
            if owners and not (is_head and spelled) and own.keys() <= in_owners.keys():
                factor = min(factor, 1) * INSIDE
            factor *= query.prior(hit.entry)
            earnings: Matches = {}
            for number, strength in merged(own, background, scaled(merged(*near), NEARBY)).items():
                credit = strength + naming.get(number, 0) + spelling.get(number, 0)
                earnings[number] = factor * query.weights[number] * credit
            return Place(hit, at, earnings, is_setting=bool(key))

        rows = [
            at
            for at, line in enumerate(hit.lines)
            if hit.matches[at] or at == hit.head or _LITERAL.search(line)
        ]
        return sorted(map(place, rows), key=lambda one: -one.score)[:LINES_PER_CHUNK]

    def _kind_factor(self, hit: Hit, at: int) -> float:
        line, wording = hit.lines[at], self.query.wording
        factor = WANTED_SHAPE ** sum(bool(shape.search(line)) for shape in wording.shapes)
        if hit.is_comment(at):
            return factor * COMMENT
        if IMPORT.match(line) or (not hit.chunk.is_definition and _BOILERPLATE.match(line)):
            return factor * IMPORTING
        # An explanation starts at the head of a definition or a section. Most other questions want a value.
        if wording.asks_how and not wording.shapes:
            return LIKELY_ANSWER if at == hit.head and hit.chunk.kind != "value" else 1.0
        return factor * (LIKELY_ANSWER if not wording.asks_where and _LITERAL.search(line) else 1.0)

    def _shorten(self, line: str) -> str:
        lower = line.lower()
        by_weight = sorted(
            zip(self.query.weights, self.query.concepts, strict=True), key=lambda pair: -pair[0]
        )
        positions = (
            lower.find(text) for _, concept in by_weight for text in (concept.typed.lower(), concept.exact[0])
        )
        return excerpt(line, next((position for position in positions if position >= 0), 0))
