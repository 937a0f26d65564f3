"""Finding the lines of the ledger that a sentence rests on."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..core.evidence import Evidence, Source
from ..core.syntax import code_names, quotations
from ..core.words import key_words
from ..evidence.pieces import COMMENT, numbered_lines
from ..evidence.sources import source

MAX_LINES = 2
NEAR = 3
LEAST_SCORE = 1.5
SECOND_LINE_SHARE = 0.5
NAME_WEIGHT = 2
# The question and the hits only break ties, and code decides where a comment only describes.
QUESTION_WEIGHT = 0.25
HIT_WEIGHT = 0.5
COMMENT_SHARE = 0.7

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[\w$]+")


class _Line(NamedTuple):
    source: Source
    words: frozenset[str]
    tokens: frozenset[str]
    is_hit: bool


def _line(path: str, number: int, text: str, *, is_hit: bool) -> _Line:
    words, tokens = frozenset(key_words(text)), frozenset(_TOKEN.findall(text))
    return _Line(source(path, number, text), words, tokens, is_hit)


class Citer:
    def __init__(self, pieces: Sequence[Evidence], question: str) -> None:
        self._question = question
        self._asked = frozenset(key_words(question))
        self._lines = [
            _line(path, number, text, is_hit=number in piece.get("hits", [])[:2])
            for piece in pieces
            if piece["kind"] == "file" and (path := piece["path"])
            for number, text in numbered_lines(piece).items()
            if text.strip()
        ]
        self._told = [
            _line("", 0, text, is_hit=False)
            for piece in pieces
            if piece["kind"] == "note"
            for text in piece["text"].split("\n")
        ]
        every = [*self._lines, *self._told]
        self._holders = Counter(term for line in every for term in line.words | line.tokens)

    def deciding_lines(self, sentence: str) -> list[Source]:
        """The line that shares most with the sentence, and one more if it holds much of the rest."""
        words = frozenset(key_words(sentence))
        exact = " ".join([*quotations(sentence), *code_names(sentence), *re.findall(r"\b\d[\d.]*", sentence)])
        tokens = frozenset(_TOKEN.findall(exact))
        found: list[Source] = []
        # What a tool's output says better is not to be pinned on a line that merely shares a word.
        least = max([LEAST_SCORE, *(self._score(line, sentence, words, tokens) for line in self._told)])
        while self._lines and len(found) < MAX_LINES:
            scores = [self._score(line, sentence, words, tokens) for line in self._lines]
            best = self._lines[scores.index(max(scores))]
            if max(scores) < least or best.source in found:
                break
            found.append(best.source)
            words, tokens = words - best.words, tokens - best.tokens
            least = max(least, max(scores) * SECOND_LINE_SHARE)
        return found

    def lines_around(self, sentence: str) -> list[str]:
        """The text near the deciding lines of the sentence, or else of the question."""
        deciding = self.deciding_lines(sentence) or self.deciding_lines(self._question)
        return [
            line.source["text"]
            for line in self._lines
            if any(
                one["path"] == line.source["path"] and abs(one["line"] - line.source["line"]) <= NEAR
                for one in deciding
            )
        ]

    def _score(self, line: _Line, sentence: str, words: frozenset[str], tokens: frozenset[str]) -> float:
        shared = self._weight(line.words & words) + NAME_WEIGHT * self._weight(line.tokens & tokens)
        is_named = bool(line.source["path"]) and line.source["path"] in sentence
        if not (shared or is_named):
            return 0
        shared += QUESTION_WEIGHT * self._weight(line.words & self._asked) + HIT_WEIGHT * line.is_hit
        return (shared + LEAST_SCORE * is_named) * (
            COMMENT_SHARE if COMMENT.match(line.source["text"]) else 1
        )

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(math.log(1 + max(len(self._lines), 8) / self._holders[term]) for term in terms)
