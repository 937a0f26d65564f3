"""The chosen skill, and its calls as they are run and as state remembers them."""

from ..core.evidence import Call
from ..core.ports import Ports, SkillCard
from ..core.state import MadeCall, State
from ..core.text import clip_middle
from .steps import fill_input, skill_input

STORED_INPUT_CHARS = 300


def chosen_skill(state: State, ports: Ports) -> SkillCard | None:
    return ports.kept(state["skill_key"]) if state["skill_key"] else None


def skill_guidance(state: State, ports: Ports) -> str:
    skill = chosen_skill(state, ports)
    return skill["guidance"].strip() if skill else ""


def user_text(ports: Ports) -> str:
    """The message and whatever was piped in with it."""
    return f"{ports.message['question']}\n\n{ports.message['piped']}".strip()


def user_request(skill: str | None, ports: Ports) -> str:
    return skill_input(skill or "", ports.message["question"]).strip() or ports.message["question"]


def filled(call: Call, state: State, ports: Ports) -> Call:
    """State keeps `{input}` unfilled, because the user's text may be long."""
    return fill_input(call, _input(state, ports)) if state["skill"] else call


def made_call(call: Call, step: int, key: str, state: State, ports: Ports) -> MadeCall:
    shown = (
        fill_input(call, clip_middle(_input(state, ports), STORED_INPUT_CHARS)) if state["skill"] else call
    )
    return {**shown, "step": step, "ok": ports.result(key)["ok"], "result": key}


def _input(state: State, ports: Ports) -> str:
    return skill_input(state["skill"] or "", user_text(ports))
