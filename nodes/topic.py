"""Whether a message is about the project, where its wording left that open."""

import re
from collections.abc import Sequence

from ..core.evidence import Evidence, SearchNote
from ..core.words import key_words
from ..tools.search.roles import role_of
from .question import Question

# A best hit that holds this share of the message outweighs general wording, or a plan with no tools.
STRONG_COVERAGE = 0.7


def is_about_project(
    question: Question, hits: list[Evidence], searches: Sequence[SearchNote], absent: list[str], doubted: bool
) -> bool:
    """`absent` is what the project lacks of the question. `doubted` says that the plan wanted no tools."""
    if question.is_surely_general:
        return False
    if any(name not in absent for name in question.names) or _names_a_definition(question, hits):
        return True
    in_code = any(hit["path"] and role_of(hit["path"]) in ("source", "manifest") for hit in hits[:1])
    is_strong = in_code and any(search["coverage"] >= STRONG_COVERAGE for search in searches)
    if question.sounds_general:
        return is_strong
    if doubted:
        return is_strong or bool(hits and question.is_english and question.telling_words and not absent)
    if absent and question.wants_proposal:
        return False
    if question.asks_what_it_is and absent:
        # It may be a term of the trade. A name in lower snake case is somebody's own.
        return any(re.fullmatch(r"[a-z]+(?:_[a-z0-9]+)+", name) for name in question.names)
    if absent and not question.names and 2 * len(absent) >= len(question.telling_words):
        return question.asks and question.sounds_technical
    return bool(question.names or hits)


def _names_a_definition(question: Question, hits: list[Evidence]) -> bool:
    """Plain words such as "login" or "Context" may be the names of the project's functions and classes."""
    labels = [hit["label"] for hit in hits[:4] if hit["path"] and role_of(hit["path"]) == "source"]
    defined = {tuple(key_words(name)) for label in labels for name in re.findall(r"(\w+)(?: >|$)", label)}
    named = [word for word in question.telling_words if (word,) in defined]
    return bool(named) and 2 * len(named) >= len(question.telling_words)
