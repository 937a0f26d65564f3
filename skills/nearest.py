"""The few skills worth offering to the model. A small one takes nearly any offer, so each has to be earned.

Shared words say what a request is about. Its form says whether it wants a skill at all: a question of
fact shares its nouns with the skills on that subject without wanting any of them.
"""

import re
from collections.abc import Sequence

from ..tools.closeness import Closeness, rank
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

_POLITE = r"\W*(?:(?:please|ok|okay|so|and|now|hi|hey|(?:can|could|would) you)\W+)*"
_CODE_THING = r"(?:definition|function|method|class|variable|constant|module|file|line)"
_ABOUT_THE_CODE_OR_USER = re.compile(
    rf"""{_POLITE}(?:
        (?:(?:find|show|tell)(?:\ me|\ out)?\ )?(?:where|who|(?:in\ )?(?:which|what)\ {_CODE_THING})
      | is\ there | how\ many | count | read | grep | search\ for | check\ (?:whether|if) | run\ `
      | (?:find|show|open|describe|summari[sz]e|compare)\ (?:me\ )?the\ (?:\w+\ ){{0,2}}{_CODE_THING}s?
      | my\ name | i\ (?:am|work) (?!\ \w+ing) | i'm (?!\ \w+ing) | thanks | thank\ you
    )(?:\b|(?<=`))""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(
    rf"{_POLITE}(?:(?:\w+ |.*[,.] )?(?:what|which)|when|why does|does|do (?:we|they)"
    r"|how (?:much|long|often|does|is|are)"
    r"|is|are(?! we)|show|list|print|explain|tell me|i think)\b|.*\b(?:right|correct|so)\?\s*$",
    re.IGNORECASE,
)
_INVITES_QUESTIONS = re.compile(
    r"\b(?:ask(?:s|ed|ing)? (?:about|wh\w+|how)|questions?|answers?)\b", re.IGNORECASE
)
# The words in a source file's path name a place, not a job.
_SOURCE_PATH = re.compile(r"\S+\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|php|c|cpp|h)\b")


def nearest_skills(skills: Sequence[Skill], request: str) -> list[Skill]:
    if _ABOUT_THE_CODE_OR_USER.match(request):
        return []
    by_name = {skill.name: skill for skill in skills}
    ranked = rank(_SOURCE_PATH.sub(" ", request), {skill.name: skill.description for skill in skills})
    question = bool(_QUESTION.match(request))
    close = [one for one in ranked if _is_close(one, by_name[one.name], question)]
    return [by_name[one.name] for one in close[:MAX_CLOSE] if one.score >= RIVAL_SHARE * close[0].score]


def _is_close(closeness: Closeness, skill: Skill, question: bool) -> bool:
    if question:
        bar = FOR_AN_INVITED_QUESTION if _INVITES_QUESTIONS.search(skill.description) else FOR_A_QUESTION
    else:
        bar = WITH_TRIGGERS if skill.triggers else FOR_A_TASK
    return closeness.score >= bar[0] and closeness.coverage >= bar[1]
