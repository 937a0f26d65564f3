"""Which skill a message asks for: the one named, else one whose trigger fires, else the closest few."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, product

from ..core.ports import SkillCard, SkillMatch
from ..core.text import clip
from ..tools.closeness import Closeness, rank
from .catalog import Catalog
from .guidance import excerpt
from .skill import Skill
from .steps import SLASH_NAME

TRIGGER_SECONDS = 0.25
ALL_TRIGGERS_SECONDS = 2
MAX_CLOSE = 3
REQUEST_CHARS = 400
OFFERED_DESCRIPTION_CHARS = 140
GUIDANCE_TOKENS = 300

# A small model takes nearly any skill that it is offered, so a skill has to earn the offer.
MIN_SCORE = 2.0
MIN_COVERAGE = 0.33
RIVAL_SHARE = 0.85
# A question of fact shares its nouns with the skills on that subject without wanting any of them.
LOOK_UP_SCORE = 3.0
LOOK_UP_COVERAGE = 0.75
_LOOK_UP = re.compile(
    r"\W*(?:what|which|where|who|when|how (?:many|much|long|often|does|is|are)|does|do (?:we|they)|is|are"
    r"|show|list|read|open|print|explain|tell me)\b",
    re.IGNORECASE,
)


def match_skills(catalog: Catalog, text: str) -> SkillMatch:
    """Raises `UsageError` when the text names a skill that is broken."""
    slash = SLASH_NAME.match(text)
    if slash and catalog.broken(slash[1]):
        catalog.require(slash[1])
    automatic = [skill for skill in catalog.skills.values() if skill.automatic]
    # What follows the first paragraph is pasted or piped material, which counts for less than the request.
    request = text.strip().partition("\n\n")[0][:REQUEST_CHARS]
    if skill := (slash and catalog.find(slash[1])) or _triggered(
        automatic, list(dict.fromkeys([request, text]))
    ):
        return {"chosen": _card(skill, request), "close": []}
    return {
        "chosen": None,
        "close": [_card(catalog.skills[name], request) for name in _closest(automatic, request)],
    }


def _triggered(skills: Sequence[Skill], texts: Sequence[str]) -> Skill | None:
    """Anyone may have written a trigger, so one that takes too long counts as no match."""
    deadline = time.process_time() + ALL_TRIGGERS_SECONDS
    # A project's skills come last, so that they cannot take a request away from another skill.
    trusted = [skill for skill in skills if skill.folder.origin != "project"]
    projects = [skill for skill in skills if skill.folder.origin == "project"]
    for text, skill in chain(product(texts, trusted), product(texts, projects)):
        for trigger in skill.triggers:
            if time.process_time() > deadline and skill.folder.origin != "built-in":
                break
            with suppress(TimeoutError):
                if trigger.search(text, timeout=TRIGGER_SECONDS):
                    return skill
    return None


def _closest(skills: Sequence[Skill], request: str) -> list[str]:
    ranked = rank(request, {skill.name: skill.description for skill in skills})
    close = [one for one in ranked if _is_close(one, bool(_LOOK_UP.match(request)))]
    return [one.name for one in close[:MAX_CLOSE] if one.score >= RIVAL_SHARE * close[0].score]


def _is_close(closeness: Closeness, look_up: bool) -> bool:
    if look_up:
        return closeness.score >= LOOK_UP_SCORE and closeness.coverage >= LOOK_UP_COVERAGE
    return closeness.score >= MIN_SCORE and closeness.coverage >= MIN_COVERAGE


def _card(skill: Skill, request: str) -> SkillCard:
    return {
        "name": skill.name,
        "description": clip(skill.description, OFFERED_DESCRIPTION_CHARS),
        "guidance": excerpt(skill.body, request, GUIDANCE_TOKENS),
        "steps": skill.steps,
    }
