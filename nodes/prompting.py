"""Putting a prompt together. The instructions come first, since the server reuses a stable prefix."""

from collections.abc import Sequence

from ..core.model import ChatMessage
from ..core.ports import Ports, SkillCard
from ..core.state import State
from ..core.text import clip


def prompt(instructions: str, *sections: str, history: Sequence[ChatMessage] = ()) -> list[ChatMessage]:
    return [
        {"role": "system", "content": instructions},
        *history,
        {"role": "user", "content": "\n\n".join(section for section in sections if section)},
    ]


def chosen_skill(state: State, ports: Ports) -> SkillCard | None:
    return ports.kept(state["skill_key"]) if state["skill_key"] else None


def skill_guidance(state: State, ports: Ports) -> str:
    """The skill's own instructions, within about a quarter of the budget for evidence."""
    skill = chosen_skill(state, ports)
    return clip(skill["guidance"].strip(), ports.settings.context_tokens) if skill else ""


def user_text(ports: Ports) -> str:
    """The message and whatever was piped in with it."""
    return f"{ports.message['question']}\n\n{ports.message['piped']}".strip()
