"""A follow-up inherits the subject of the turn before it."""

from ..core.state import Exchange
from ..core.text import clip
from ..core.vocabulary import ASKING_WORDS
from ..core.words import split_words, stem
from . import cues
from .question import Question, code_names

MAX_QUERY_CHARS = 400
MAX_INHERITED_WORDS = 6


def with_subject(question: Question, memory: list[Exchange]) -> str:
    """What to search for."""
    text = clip(question.text, MAX_QUERY_CHARS)
    if not memory or question.is_pasted or (before := Question(memory[-1]["question"])).is_small_talk:
        return text
    place = memory[-1]["paths"][:1] or before.files[:1]
    asking = Question(cues.ACKNOWLEDGEMENT.sub("", text))
    if asking.refers_back and not (asking.names and asking.wants_place):
        return " ".join([asking.text, *_subject(before, memory[-1]["answer"]), *place])
    if asking.continues:
        # "And the mail port?" asks the same of something else.
        frame = [word for word in split_words(before.text) if stem(word) in ASKING_WORDS & {*before.words}]
        frame += ["version"] if "version" in before.wishes and "version" not in frame else []
        # If that was a follow-up itself, its subject still stands.
        for first in memory[-2:-1] if before.refers_back else ():
            frame += _subject(Question(first["question"]), first["answer"])
        rest = cues.CONTINUATION.sub("", asking.text).strip()
        return " ".join([rest, *frame, *(["where"] if before.wants_place else place)])
    return text


def _subject(before: Question, answer: str) -> list[str]:
    if before.wants_place and before.sole_name:
        return [f"`{before.sole_name}`"]
    plain = [word for word in split_words(before.text) if stem(word) in before.subject_words]
    return before.names or code_names(answer)[:2] or plain[:MAX_INHERITED_WORDS]
