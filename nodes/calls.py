"""A call as it is run, and as state remembers it."""

from ..core.evidence import Call
from ..core.ports import Ports
from ..core.state import MadeCall, State
from ..core.text import clip_middle
from ..skills.steps import fill_input, skill_input
from .prompting import user_text

STORED_INPUT_CHARS = 300


def filled(call: Call, state: State, ports: Ports) -> Call:
    """State keeps `{input}` unfilled, because the user's text may be long."""
    return fill_input(call, _input(state, ports))


def made_call(call: Call, step: int, key: str, state: State, ports: Ports) -> MadeCall:
    shown = fill_input(call, clip_middle(_input(state, ports), STORED_INPUT_CHARS))
    return {**shown, "step": step, "ok": ports.result(key)["ok"], "result": key}


def _input(state: State, ports: Ports) -> str:
    return skill_input(state["skill"] or "", user_text(ports))
