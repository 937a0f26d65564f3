"""An explicit `/skill`, else a trigger, else the model picks from the few closest skills or none."""

from ..core.ports import Ports, SkillCard
from ..core.state import State, Update
from ..core.text import clip
from ..models.structured import Decision, pick_one
from ..skills.calls import user_text

NONE = "none"
INSTRUCTIONS = f"""Pick the skill that is made for the request, or "{NONE}".
Reply in JSON: {{"skill": "name"}}"""


class SkillChoice(Decision):
    skill: str


def detect_skill(_state: State, ports: Ports) -> Update:
    if "check" in ports.message:
        return {}
    match = ports.match_skills(user_text(ports))
    skill = match["chosen"] or (_ask_model(match["close"], ports) if match["close"] else None)
    return {"skill": skill["name"], "skill_key": ports.keep(skill)} if skill else {}


def _ask_model(close: list[SkillCard], ports: Ports) -> SkillCard | None:
    skills = {skill["name"]: skill for skill in close}
    names = [*skills, NONE]
    listing = "\n".join(f"- {name}: {clip(skill['description'], 140)}" for name, skill in skills.items())
    asked = f"Skills:\n{listing}\n\nRequest: {clip(ports.message['question'], 400)}"
    choice = pick_one(ports.complete, SkillChoice, "skill", INSTRUCTIONS, asked, choices=names, max_tokens=40)
    return skills.get(choice.skill) if choice else None
