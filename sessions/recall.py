"""Long memory: an index from each word to a bounded number of the turns that used it."""

import math
import re
import zlib
from collections import defaultdict
from typing import NamedTuple

from ..core.report import Outcome
from ..core.state import Exchange
from ..core.text import clip
from ..core.words import key_words, split_words
from .database import Change, Database
from .listing import Session
from .turns import StoredTurn

WORDS = "words"
MAX_RECALLED = 3
MAX_WORDS = 100
MAX_WORD_CHARS = 60
MAX_MENTIONS = 40
QUESTION_CHARS = 500
ANSWER_CHARS = 300

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_ASKING = """
what whats which where when who whom whose why how is are was were does do did can could should would will
has have explain show list find tell describe give read run search
"""
_ASKING_WORDS = frozenset(_ASKING.split())


class Mention(NamedTuple):
    turn: int
    states: bool
    """Whether the message tells something, which no later search of the project could find."""
    wording: int
    """A checksum of its key words, by which a repeated message takes one place."""


def index_changes(turn: StoredTurn, question: str) -> list[Change]:
    """What to put so that this turn can be recalled."""
    words = _words(question)
    wording = zlib.crc32(" ".join(words).encode())
    new = Mention(turn.number, any(map(_is_statement, _sentences(question))), wording)
    known = _mentions(turn.database, turn.session, words)
    return [((WORDS, turn.session["key"]), word, _with(known.get(word, []), new)) for word in words]


def recall(database: Database, session: Session, text: str, *, before: int) -> list[Exchange]:
    """The turns below `before` that share the most and rarest words. Statements come first."""
    words = _words(text)
    scores: defaultdict[Mention, float] = defaultdict(float)
    for mentions in _mentions(database, session, words).values():
        rarity = math.log(1 + MAX_MENTIONS / len(mentions))
        for mention in mentions:
            if mention.turn < before:
                scores[mention] += rarity
    ranked = sorted(scores, key=lambda one: (round(scores[one], 6), one.states, one.turn), reverse=True)
    # Rewordings of a question share more words with it than the statement that answers it does.
    statements = [mention for mention in ranked if mention.states][: MAX_RECALLED - 1]
    best = list(dict.fromkeys(statements + ranked))[:MAX_RECALLED]
    return [_exchange(StoredTurn(database, session, mention.turn), set(words)) for mention in best]


def _words(text: str) -> list[str]:
    """In a long message, those at both ends, since the middle is mostly pasted text."""
    words = [word for word in key_words(text) if len(word) <= MAX_WORD_CHARS]
    return words if len(words) <= MAX_WORDS else words[: MAX_WORDS // 2] + words[-MAX_WORDS // 2 :]


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _is_statement(sentence: str) -> bool:
    words = [word for word in split_words(sentence) if word != "please"]
    return len(words) > 2 and words[0] not in _ASKING_WORDS and not sentence.rstrip().endswith("?")


def _mentions(database: Database, session: Session, words: list[str]) -> dict[str, list[Mention]]:
    stored = database.get_many((WORDS, session["key"]), words)
    return {word: [Mention(*mention) for mention in mentions] for word, mentions in stored.items()}


def _with(mentions: list[Mention], new: Mention) -> list[Mention]:
    """Over the cap, the oldest question goes. Among statements, the oldest and the newest stay."""
    kept = [one for one in mentions if (one.states, one.wording) != (new.states, new.wording)] + [new]
    if len(kept) > MAX_MENTIONS:
        kept.remove(next((one for one in kept if not one.states), kept[len(kept) // 2]))
    return kept


def _exchange(turn: StoredTurn, words: set[str]) -> Exchange:
    question = turn.start()["message"]["question"]
    if len(question) > QUESTION_CHARS:
        sharing = [sentence for sentence in _sentences(question) if words.intersection(key_words(sentence))]
        question = " ".join(sorted(sharing, key=lambda one: -len(words.intersection(key_words(one)))))
    outcome: Outcome = turn.entry(turn.state()["outcome"] or "")
    return {
        "turn": turn.number,
        "question": clip(question, QUESTION_CHARS),
        "answer": clip(outcome["answer"], ANSWER_CHARS),
        "paths": list(dict.fromkeys(source["path"] for source in outcome["sources"])),
    }
