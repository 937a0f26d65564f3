"""Reading the candidate chunks, and scoring each line that may hold the answer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...core.errors import ToolError
from ..workspace import Workspace
from .fitted import EVERY_QUESTION, fitted, weighed
from .hits import Hit, Place
from .index import Entry
from .lines import MAX_LINE_CHARS, excerpt, split_lines
from .traits import LITERAL, chunk_traits, line_traits, nearness
from .weights import Matches, WeightedQuery, merged

LINES_BEFORE = 3
LINES_AFTER = 2
MAX_KEPT_CHARS = 30_000_000

# The key in `port = 80`, `"qs": "6.1"`, `width: int = 78`, `flask>=3`, `set('etag', 'weak')` or `"--port",`.
_KEY = re.compile(r"""([\w@$][\w@$./-]*)(?:["'\]]* ?(?::(?![:/]|$)|[=<>~]?=(?![>]))|["'],)""")


class Signals(NamedTuple):
    """What is known of a line, or of all the lines of a chunk."""

    held: dict[str, Matches]
    """The query's concepts, by the position in which they stand."""
    traits: dict[str, float]


class Ranker:
    def __init__(self, workspace: Workspace, query: WeightedQuery) -> None:
        self.query = query
        self._workspace = workspace
        self._files: dict[str, list[str]] = {}
        self._kept_chars = 0
        self._in_file: dict[str, Matches] = {}
        self._trait_weights: dict[str, float] = defaultdict(float)
        for wish in (EVERY_QUESTION, *sorted(query.wording.wishes)):
            for trait, weight in fitted().get(wish, {}).items():
                self._trait_weights[trait] += weight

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
                matches = [query.matches(line) for line in lines]
                self._in_file[entry.path] = merged(self._in_file.get(entry.path, {}), *matches)
                hits.append(Hit(entry, lines, matches, query.matches(f"{entry.path} {chunk.label}")))
        return hits

    def places(self, entries: list[Entry]) -> list[Place]:
        """Best first."""
        places: list[Place] = []
        for hit in self.hits(entries):
            shared = self.chunk_signals(hit)
            earnings, bonus = self._earnings(shared, {}), weighed(shared.traits, self._trait_weights)
            places += [
                Place(
                    hit,
                    at,
                    self._earnings(own, earnings),
                    bonus + weighed(own.traits, self._trait_weights),
                    is_setting=bool(own.held["key"]),
                )
                for at, own in self.line_signals(hit)
            ]
        return sorted(places, key=lambda place: -place.score)

    def chunk_signals(self, hit: Hit) -> Signals:
        query, path = self.query, hit.entry.path
        held = {
            "chunk": hit.context if hit.is_list else merged(hit.context, *hit.matches),
            "file": self._in_file[path],
            "path": query.matches(path),
            "label": query.matches(hit.chunk.label),
            "name": query.naming(hit.chunk.name),
            "spelled_owner": self._spelled_owners(hit),
        }
        traits = chunk_traits(hit, len(self.lines(path))) | query.file_traits(hit.entry)
        return Signals(held, traits | query.name_traits(merged(hit.context, *hit.matches)))

    def line_signals(self, hit: Hit) -> Iterator[tuple[int, Signals]]:
        """For each line that has a word of the query or a value, and all the code of a named definition."""
        query, chunk = self.query, hit.chunk
        in_label = query.matches(chunk.label)
        spelled = query.spelling_out(chunk.name) if chunk.is_definition else {}
        named_row = query.named_row(hit.entry)
        is_named = bool(spelled) or named_row is not None
        for at, (line, own) in enumerate(zip(hit.lines, hit.matches, strict=True)):
            is_code = not hit.is_prose(at) and any(map(str.isalnum, line))
            if not (own or at == hit.head or (is_code and (is_named or LITERAL.search(line)))):
                continue
            near = [] if hit.is_list else hit.matches[max(at - LINES_BEFORE, 0) : at + LINES_AFTER + 1]
            keys = _KEY.findall(line) if own and not hit.is_comment(at) else []
            held = {
                "line": own,
                "near": merged(own, in_label, *near),
                "key": merged(*map(query.naming, keys)),
                "spelled_key": merged(*map(query.spelling_out, keys)),
            }
            traits = line_traits(hit, at)
            if named_row is not None:
                traits |= nearness(chunk.start + at - named_row)
            if at == hit.head:
                traits["spelled_head"] = max(spelled.values(), default=0)
                traits["named_head"] = max(query.naming(chunk.name).values(), default=0)
            yield at, Signals(held, traits)

    def _spelled_owners(self, hit: Hit) -> Matches:
        # A heading that repeats a name does not define it.
        names = [] if hit.chunk.kind == "section" else re.findall(r"[\w$-]+", hit.chunk.label)
        return merged(*map(self.query.spelling_out, names))

    def _earnings(self, signals: Signals, before: Matches) -> Matches:
        earnings, worth = dict(before), fitted()["position"]
        for position, matches in signals.held.items():
            for number, strength in matches.items():
                earned = worth.get(position, 0) * strength * self.query.weights[number]
                earnings[number] = earnings.get(number, 0) + earned
        return earnings

    def _shorten(self, line: str) -> str:
        lower = line.lower()
        by_weight = sorted(
            zip(self.query.weights, self.query.concepts, strict=True), key=lambda pair: -pair[0]
        )
        positions = (
            lower.find(text) for _, concept in by_weight for text in (concept.typed.lower(), concept.exact[0])
        )
        return excerpt(line, next((position for position in positions if position >= 0), 0))
