"""Pure functions of state that name the edge to take."""

from typing import Literal

from ..core.state import AfterReview, EditRoute, State


def after_plan(state: State) -> Literal["steps to do", "no tools needed"] | EditRoute:
    if state["editing"]:
        return in_edit(state)
    return "steps to do" if state["steps"] else "no tools needed"


def after_select_tool(state: State) -> Literal["allowed call", "needs approval", "enough, or cap"]:
    pending = state["pending"]
    if pending is None:
        return "enough, or cap"
    return "needs approval" if pending["permission"]["decision"] == "ask" else "allowed call"


def after_approve(state: State) -> Literal["yes", "no", "about the check"]:
    if state["editing"]:
        return "about the check"
    pending = state["pending"]
    return "yes" if pending and pending["answer"] in ("once", "session", "sandbox") else "no"


def after_execute(state: State) -> Literal["result", "cut off earlier"]:
    return "cut off earlier" if state["pending"] else "result"


def after_review(state: State) -> AfterReview:
    return state["after_review"]


def in_edit(state: State) -> EditRoute:
    assert state["editing"] is not None
    return state["editing"]["route"]
