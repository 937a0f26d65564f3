"""BM25 over chunks of 30 lines, in which tests, examples and prose count for half.

This file is frozen: it shares no search code with Handrail, and is not tuned along with it.
"""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from ..corpus import project_texts
from . import MAX_CONTEXT_CHARS

CHUNK_LINES = 30
PATH_WEIGHT = 2
# Without this, documentation and tests crowd the source out, and the peer finds half as many needed lines.
NOT_SOURCE = re.compile(r"(?:^|[/_.])(?:tests?|examples?|benchmarks?|md|rst)(?:[/_.]|$)", re.I)
NOT_SOURCE_WEIGHT = 0.5
# A minified file or a source map would otherwise fill the prompt with one line.
MAX_LINE_CHARS = 300
# Code holds few of these words, so BM25 would take them for rare and telling ones.
STOP_WORDS = re.compile(
    "a|about|an|and|are|at|be|by|can|did|do|does|for|from|has|have|here|how|i|if|in|is|it|its|me|my|of|on|or|s"
    "|that|the|this|to|we|what|when|where|which|who|why|with|you"
)


class Index:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._chunks = [(path, chunk) for path, text in texts.items() for chunk in _chunks(text)]
        self._database = sqlite3.connect(":memory:")
        self._database.execute(
            "CREATE VIRTUAL TABLE chunks USING fts5(path, text, weight UNINDEXED, tokenize = 'porter')"
        )
        self._database.executemany(
            "INSERT INTO chunks (rowid, path, text, weight) VALUES (?, ?, ?, ?)",
            (
                (
                    at,
                    _split_names(path),
                    _split_names(text),
                    NOT_SOURCE_WEIGHT if NOT_SOURCE.search(path) else 1,
                )
                for at, (path, text) in enumerate(self._chunks)
            ),
        )

    def top_hits(self, *queries: str) -> list[tuple[str, str]]:
        """The best chunks that fit the budget, as path and text. A word counts once for each query."""
        terms = [f'"{word}"' for query in queries for word in _words(query)]
        hits: list[tuple[str, str]] = []
        room = MAX_CONTEXT_CHARS
        ranked = "SELECT rowid FROM chunks(?) ORDER BY weight * bm25(chunks, ?, 1)"
        for (at,) in self._database.execute(ranked, [" OR ".join(terms) or '""', PATH_WEIGHT]):
            path, text = self._chunks[at]
            if len(text) > room:
                start = text[:room].rpartition("\n")[0]
                return [*hits, (path, start)] if start else hits
            hits.append((path, text))
            room -= len(text)
        return hits

    def excerpts(self, turns: Sequence[str]) -> list[str]:
        """The latest turn counts double, and the best hit stands last, next to the question."""
        return [f"File {path}:\n{text}" for path, text in reversed(self.top_hits(*turns, turns[-1]))]


@cache
def index_of(root: Path) -> Index:
    return Index(project_texts(root))


def _chunks(text: str) -> Iterator[str]:
    lines = [line[:MAX_LINE_CHARS] for line in text.splitlines()]
    return ("\n".join(lines[at : at + CHUNK_LINES]) for at in range(0, len(lines), CHUNK_LINES))


def _words(query: str) -> list[str]:
    words = set(re.findall(r"\w+", _split_names(query).lower()))
    return sorted(word for word in words if not STOP_WORDS.fullmatch(word))


def _split_names(text: str) -> str:
    """The tokenizer splits `snake_case` by itself, but not `camelCase`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
