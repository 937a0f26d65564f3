"""One model call with the top BM25 hits in the prompt, or the whole project where it fits.

This file is frozen: it shares no search code with Handrail, and is not tuned along with it.
"""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from handrail.core.model import ChatMessage

from ..corpus import project_texts
from ..dataset import Question
from ..results import Attempt
from ..reuse import ReusingModel
from . import MAX_CONTEXT_CHARS, MAX_REPLY_TOKENS, TEMPERATURE

# Of the values tried, these two found the most of the tuning half's answers.
CHUNK_CHARS = 400
PATH_WEIGHT = 2
# A project is sent whole when it takes about half of the window.
WHOLE_CHARS_PER_WINDOW_TOKEN = 1.5
# Code holds few of these words, so BM25 would take them for rare and telling ones.
STOP_WORDS = re.compile(
    "a|about|an|and|are|at|be|by|can|did|do|does|for|from|has|have|here|how|i|if|in|is|it|its|me|my|of|on|or|s"
    "|that|the|this|to|we|what|when|where|which|who|why|with|you"
)
INSTRUCTIONS = (
    "You answer questions about a code project from excerpts of its files. Answer in one or two sentences. "
    "If the question is about the project and the excerpts do not show the thing, say that it is not there."
)
REMINDER = "Answer in one short sentence."


class Index:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute("CREATE VIRTUAL TABLE chunks USING fts5(path, text, tokenize = 'porter')")
        self._database.executemany(
            "INSERT INTO chunks VALUES (?, ?)",
            ((path, chunk) for path, text in texts.items() for chunk in _chunks(text)),
        )

    def top_hits(self, query: str) -> list[tuple[str, str]]:
        """The best chunks that fit the budget, as path and text."""
        words = {word for word in re.findall(r"\w+", query.lower()) if not STOP_WORDS.fullmatch(word)}
        match = " OR ".join(f'"{word}"' for word in sorted(words)) or '""'
        hits: list[tuple[str, str]] = []
        room = MAX_CONTEXT_CHARS
        ranked = "SELECT * FROM chunks(?) ORDER BY bm25(chunks, ?, 1)"
        for path, text in self._database.execute(ranked, [match, PATH_WEIGHT]):
            if (room := room - len(text)) < 0:
                break
            hits.append((path, text))
        return hits


class Bm25Peer:
    def __init__(self, model: ReusingModel) -> None:
        self._model = model
        self._indexes: dict[Path, Index] = {}

    def __call__(self, question: Question) -> Attempt:
        root = question.root
        # Source maps repeat the source on one line.
        texts = {path: text for path, text in project_texts(root).items() if not path.endswith(".map")}
        if root not in self._indexes:
            self._indexes[root] = Index(texts)
        fits = sum(map(len, texts.values())) <= WHOLE_CHARS_PER_WINDOW_TOKEN * self._model.window
        history: list[ChatMessage] = []
        attempts: list[Attempt] = []
        for turn in (*question.earlier, question.question):
            start = self._model.clock()
            history.append({"role": "user", "content": turn})
            query = " ".join(message["content"] for message in history if message["role"] == "user")
            hits = list(texts.items()) if fits else self._indexes[root].top_hits(query)
            attempts.append(self._answer(history, hits, start))
            history.append({"role": "assistant", "content": attempts[-1].answer})
        return attempts[-1]

    def _answer(self, history: list[ChatMessage], hits: list[tuple[str, str]], start: float) -> Attempt:
        # The best hit stands last, next to the question.
        excerpts = "\n\n".join(f"File {path}:\n{text.strip()}" for path, text in reversed(hits))
        prompt = (
            f"{excerpts or 'The search found nothing.'}\n\nQuestion: {history[-1]['content']}\n{REMINDER}"
        )
        word_times: list[float] = []
        reply = self._model.complete(
            {
                "purpose": "draft",
                "messages": [
                    {"role": "system", "content": INSTRUCTIONS},
                    *history[:-1],
                    {"role": "user", "content": prompt},
                ],
                "schema": None,
                "temperature": TEMPERATURE,
                "max_tokens": MAX_REPLY_TOKENS,
            },
            lambda text: word_times.append(self._model.clock()) if text.strip() else None,
        )
        end = self._model.clock()
        return Attempt(
            answer=reply["text"],
            model_calls=1,
            prompt_tokens=reply["prompt_tokens"],
            output_tokens=reply["output_tokens"],
            seconds=end - start,
            first_word_seconds=min(word_times, default=end) - start,
        )


def _chunks(text: str) -> Iterator[str]:
    """Runs of whole lines. A longer line is cut into pieces."""
    return (match[0] for match in re.finditer(rf"(?s).{{1,{CHUNK_CHARS}}}(?:\n|\Z)|.{{{CHUNK_CHARS}}}", text))
