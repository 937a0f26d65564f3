"""Which skill a message asks for: the one named, else one whose trigger fires, else the closest few."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, product

from ..core.ports import SkillCard, SkillMatch
from ..core.text import clip
from .catalog import Catalog
from .guidance import excerpt
from .nearest import nearest_skills
from .skill import Skill
from .steps import SLASH_NAME

TRIGGER_SECONDS = 0.25
ALL_TRIGGERS_SECONDS = 2
REQUEST_CHARS = 400
OFFERED_DESCRIPTION_CHARS = 140
GUIDANCE_TOKENS = 300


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
        "close": [_card(skill, request) for skill in nearest_skills(automatic, request)],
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


def _card(skill: Skill, request: str) -> SkillCard:
    return {
        "name": skill.name,
        "description": clip(skill.description, OFFERED_DESCRIPTION_CHARS),
        "guidance": excerpt(skill.body, request, GUIDANCE_TOKENS),
        "steps": skill.steps,
    }
