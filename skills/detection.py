"""Which skill a message asks for: the one named, else by trigger or examples, else the closest few."""

import time
from collections.abc import Sequence
from contextlib import suppress

from ..core.ports import SkillCard, SkillMatch
from ..core.text import clip
from .catalog import Catalog
from .guidance import excerpt
from .likeness import plain, plausible, rank_options
from .nearest import nearest_skills
from .skill import Skill
from .steps import SLASH_NAME

TRIGGER_SECONDS = 0.25
ALL_TRIGGERS_SECONDS = 1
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
    if skill := slash and catalog.find(slash[1]):
        return {"chosen": _card(skill, request), "close": []}
    close: list[Skill] = []
    # A project's skills come last, so that they cannot take a request away from another skill.
    for is_projects in (False, True):
        skills = [skill for skill in automatic if (skill.folder.origin == "project") == is_projects]
        alike, is_plain = _alike(skills, request)
        skill = _triggered(skills, request) or (alike[0] if is_plain else _triggered(skills, text))
        if skill:
            return {"chosen": _card(skill, request), "close": []}
        close += alike
    offered = close or nearest_skills(automatic, request)
    return {"chosen": None, "close": [_card(skill, request) for skill in offered]}


def _alike(skills: Sequence[Skill], request: str) -> tuple[list[Skill], bool]:
    """The skills whose examples the request may be like, and whether it is like nothing else."""
    taught = {f"/{skill.name}": skill for skill in skills if skill.examples}
    if not taught:
        return [], False
    groups = {name: (skill.description, skill.examples) for name, skill in taught.items()}
    options = rank_options("kinds", request, groups)
    return [taught[one["name"]] for one in plausible(options) if one["name"] in taught], plain(
        options
    ) in taught


def _triggered(skills: Sequence[Skill], text: str) -> Skill | None:
    """Anyone may have written a trigger, so one that takes too long counts as no match."""
    deadline = time.process_time() + ALL_TRIGGERS_SECONDS
    for skill in skills:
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
