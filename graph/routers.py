"""Pure functions of state that name the edge to take."""

from typing import Literal

from ..core.state import AfterReview, State


def after_plan(state: State) -> Literal["steps to do", "no tools needed"]:
    return "steps to do" if state["steps"] else "no tools needed"


def after_select_tool(state: State) -> Literal["allowed call", "needs approval", "enough, or cap"]:
    pending = state["pending"]
    if pending is None:
        return "enough, or cap"
    return "needs approval" if pending["permission"]["decision"] == "ask" else "allowed call"


def after_approve(state: State) -> Literal["yes", "no"]:
    pending = state["pending"]
    return "yes" if pending and pending["answer"] in ("once", "session", "sandbox") else "no"


def after_execute(state: State) -> Literal["result", "cut off earlier"]:
    return "cut off earlier" if state["pending"] else "result"


def after_review(state: State) -> AfterReview:
    return state["after_review"]
