"""Whether a message is about the project, about something that the project lacks, or about the world.

An identifier or plain wording settles that. Otherwise the clues are weighed, with the weights that
`python -m evals.topics --write` fitted to labelled messages.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from spellchecker import SpellChecker

from ..core.evidence import Evidence, SearchNote
from ..core.words import key_words
from ..tools.project.documents import read_facts
from ..tools.search.fitted import weighed
from ..tools.search.roles import role_of
from . import cues
from .question import Question

WEIGHTS_FILE = Path(__file__).with_name("topics.toml")
TOPICS = ("project", "absent", "general")
# From this chance on, a message is answered from general knowledge.
GENERAL = 0.6
# In log-odds, how much it counts that the plan wanted no tools, or that the files gave no answer.
DOUBT = 1.0
# A word that the dictionary counted less often is a name or a term of the trade, such as Kafka.
EVERYDAY_COUNT = 300
LONG_WORDS = range(8, 20)


@dataclass(frozen=True)
class Topic:
    question: Question
    hits: Sequence[Evidence]
    searches: Sequence[SearchNote]
    absent: Sequence[str]
    """What the project lacks of the question, as typed."""
    doubted: bool = False
    """The model's plan wanted no tools, or a draft from the files failed."""

    @cached_property
    def is_project(self) -> bool:
        """A question about something that the project lacks is about the project too."""
        question = self.question
        if question.is_surely_general:
            return False
        if any(name not in self.absent for name in question.names):
            return True
        if not question.names:
            # The clues are English.
            return self.chances["general"] < GENERAL if question.is_english else bool(self.hits)
        # An absent name may be a term of the trade. One in lower snake case is somebody's own.
        is_own = any(re.fullmatch(r"[a-z]+(?:_[a-z0-9]+)+", name) for name in question.names)
        is_general = question.sounds_general or question.wants_proposal or self.doubted
        return not is_general and (is_own or not question.asks_what_it_is)

    @property
    def chance_of_absence(self) -> float:
        """Supposing that the question is about the project."""
        return self.chances["absent"] / (1 - self.chances["general"]) if self.absent else 0

    @cached_property
    def unusual_absent(self) -> list[str]:
        return [word for word in self.absent if word in self.question.proper_names or not _is_everyday(word)]

    @cached_property
    def chances(self) -> dict[str, float]:
        scores = {
            topic: weighed(self.clues, read_facts(__file__, WEIGHTS_FILE.name)[topic]) for topic in TOPICS
        }
        scores["general"] += DOUBT * self.doubted
        odds = {topic: math.exp(score) for topic, score in scores.items()}
        return {topic: own / sum(odds.values()) for topic, own in odds.items()}

    @cached_property
    def clues(self) -> dict[str, float]:
        question, absent = self.question, self.absent
        subject = set(question.subject_words)
        lacking = {word for search in self.searches for word in key_words(" ".join(search["absent"]))}
        leads = [lead for search in self.searches for lead in search.get("leads", [])[:1]]
        role = role_of(leads[0]["path"]) if leads else ""
        return {
            "always": 1,
            "length": math.log(1 + len(question.text.split())),
            "sets_scene": len(question.sentences) > 1,
            "is_request": not question.asks,
            "mentions_project": question.mentions_project,
            "sounds_general": question.sounds_general,
            "asks_what_it_is": question.asks_what_it_is,
            "wants_proposal": question.wants_proposal,
            "wants_explanation": question.wants_explanation,
            "presumes": question.presumes,
            **{clue: bool(cue.search(question.text)) for clue, cue in cues.OF_TOPIC.items()},
            **{f"wishes_{wish}": 1 for wish in question.wishes},
            "lacks_a_word": bool(absent),
            "lacks_unusual_word": bool(self.unusual_absent),
            "lacks_proper_name": any(word in question.proper_names for word in absent),
            "lacks_only_verbs": bool(absent) and all(word.endswith(("ed", "ing", "ly")) for word in absent),
            "lacking_share": len(lacking & subject) / max(len(subject), 1),
            "lacking_telling_share": min(len(absent) / max(len(question.telling_words), 1), 1),
            "coverage": max((search["coverage"] for search in self.searches), default=0),
            "best_chance": leads[0]["chance"] if leads else 0,
            "best_is_code": role in ("source", "manifest"),
            "names_a_definition": self._names_a_definition(),
        }

    def _names_a_definition(self) -> bool:
        """Plain words such as "login" or "Context" may be the names of functions and classes."""
        labels = [hit["label"] for hit in self.hits[:4] if hit["path"] and role_of(hit["path"]) == "source"]
        defined = {tuple(key_words(name)) for label in labels for name in re.findall(r"(\w+)(?: >|$)", label)}
        named = [word for word in self.question.telling_words if (word,) in defined]
        return bool(named) and 2 * len(named) >= len(self.question.telling_words)


def absent_subjects(question: Question, searches: Sequence[SearchNote]) -> list[str]:
    """What the question speaks of that a complete search found nowhere, as typed."""
    about = question.premise if question.has_project_premise else question
    subject = {word for word in about.telling_words if question.is_english and not word.isdigit()}
    absent = dict.fromkeys(word for search in searches if search["complete"] for word in search["absent"])
    return [word for word in absent if word in question.names or subject & set(key_words(word))]


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def _is_everyday(word: str) -> bool:
    dictionary = _dictionary()
    # One edit away lie a long word's typos and its British spelling.
    spellings = dictionary.edit_distance_1(word) if len(word) in LONG_WORDS else ()
    return any(dictionary[spelling] >= EVERYDAY_COUNT for spelling in (word, *spellings))
