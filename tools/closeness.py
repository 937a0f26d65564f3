"""How close a request is to the descriptions of tools or skills, by the words that they share."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from ..core.words import key_words

# Nearly any request or description may hold these, so they say nothing about which one is meant.
_COMMON = """
use user ask want need help get give make new like way thing something work look know see go take include
mention request task skill tool agent assistant project repo repository code codebase file folder directory
app application current given specific exist e g etc i'm i've don't won't doesn't up out over through only
"""
COMMON_WORDS = frozenset(key_words(_COMMON))
# These verbs go with any subject, so they count for little even when only one description has them.
WEAK_WORDS = frozenset(
    key_words("add write create build generate fix find check run set list read return turn put")
)
WEAK_WEIGHT = 0.4
NAME_WEIGHT = 1.5


@dataclass(frozen=True)
class Closeness:
    name: str
    score: float
    """A shared word adds 1 when no other description has it, less when some do, and more in the name."""
    coverage: float
    """The part of the request's words that are shared."""


@lru_cache(maxsize=2000)
def telling_words(text: str) -> frozenset[str]:
    return frozenset(key_words(text)) - COMMON_WORDS


def rank(text: str, descriptions: Mapping[str, str]) -> list[Closeness]:
    """The named descriptions that share a word with the text, closest first."""
    asked = telling_words(text)
    shared = {
        name: asked & (telling_words(name) | telling_words(description))
        for name, description in descriptions.items()
    }
    holders = Counter(word for words in shared.values() for word in words)
    ranked: list[Closeness] = []
    for name, words in shared.items():
        score = math.fsum(_weight(word, name) / (1 + math.log10(holders[word])) for word in words)
        if words:
            ranked.append(Closeness(name, score, len(words) / len(asked)))
    return sorted(ranked, key=lambda one: (-one.score, one.name))


def _weight(word: str, name: str) -> float:
    return WEAK_WEIGHT if word in WEAK_WORDS else NAME_WEIGHT if word in telling_words(name) else 1
