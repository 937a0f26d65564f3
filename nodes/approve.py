"""Asks the user, and does nothing else: LangGraph runs this node again from the top when it resumes."""

from langgraph.types import interrupt

from ..core.ports import Ports
from ..core.state import State, Update


def approve(state: State, _ports: Ports) -> Update:
    pending = state["pending"]
    assert pending is not None
    reply = interrupt(pending["permission"]["request"])
    return {"pending": {**pending, "answer": reply["answer"]}}
