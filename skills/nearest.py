"""The few skills worth offering to the model. A small one takes nearly any offer, so each has to be earned.

Shared words say what a request is about. Its form says whether it wants a skill at all: a question of
fact shares its nouns with the skills on that subject without wanting any of them.
"""

import re
from collections.abc import Sequence

from ..core.words import key_words
from ..tools.closeness import Closeness, rank
from .likeness import plain, rank_options
from .skill import Skill

MAX_CLOSE = 3
RIVAL_SHARE = 0.9

# The least score and coverage that a skill needs.
FOR_A_TASK = (1.2, 0.2)
WITH_TRIGGERS = (2.5, 0.5)
"""Such a skill has said which requests it is for, and choosing it starts its steps."""
FOR_A_QUESTION = (3.0, 0.75)
FOR_AN_INVITED_QUESTION = (2.0, 0.5)
"""The description says that the skill is for questions."""

INVITING_WORDS = frozenset(key_words("ask question answer"))
# Kinds of message that want no skill, and those that are a task even with a question mark.
NEVER = ("chat", "manner", "callers", "listing", "grep", "time")
LOOK_UPS = ("look_up", "definition")
ORDERS = ("change", "add", "task")

# The words in a source file's path name a place, not a job.
_SOURCE_PATH = re.compile(r"\S+\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|php|c|cpp|h)\b")


def nearest_skills(skills: Sequence[Skill], request: str) -> list[Skill]:
    kind = plain(rank_options("kinds", request))
    if kind in NEVER:
        return []
    by_name = {skill.name: skill for skill in skills}
    ranked = rank(_SOURCE_PATH.sub(" ", request), {skill.name: skill.description for skill in skills})
    question = kind in LOOK_UPS or ("?" in request and kind not in ORDERS)
    close = [one for one in ranked if _is_close(one, by_name[one.name], question)]
    if kind in LOOK_UPS:
        close = [one for one in close if _invites_questions(by_name[one.name])]
    return [by_name[one.name] for one in close[:MAX_CLOSE] if one.score >= RIVAL_SHARE * close[0].score]


def _is_close(closeness: Closeness, skill: Skill, question: bool) -> bool:
    if question:
        bar = FOR_AN_INVITED_QUESTION if _invites_questions(skill) else FOR_A_QUESTION
    else:
        bar = WITH_TRIGGERS if skill.triggers or skill.examples else FOR_A_TASK
    return closeness.score >= bar[0] and closeness.coverage >= bar[1]


def _invites_questions(skill: Skill) -> bool:
    return not INVITING_WORDS.isdisjoint(key_words(skill.description))
