"""The graph's state: this turn and a bounded memory of earlier ones, as plain JSON.

Every node saves a checkpoint of all of it, so bulky values live in the record and are named here by key.
"""

from typing import Any, Literal, TypedDict

from .approvals import ApprovalAnswer, Permission
from .evidence import Call
from .report import Plan, Review

FORMAT = 2
"""The shape of what is stored."""
WORKFLOW = 2
"""Raise it when the nodes would no longer take a released version's turns the same way."""


class Exchange(TypedDict):
    """An earlier turn, clipped. `paths` are the files that its answer rested on."""

    turn: int
    question: str
    answer: str
    paths: list[str]


class Step(TypedDict):
    text: str
    calls: list[Call]
    """Bound calls that are still to be made."""
    open_ended: bool
    """Whether the model chooses further calls once the bound ones are made."""
    chosen: int
    status: Literal["open", "done", "not_done"]
    note: str
    """Why the step was not done, or was stopped early."""


class MadeCall(Call):
    step: int
    ok: bool
    result: str
    """The key of its `ToolResult`."""


class Pending(TypedDict):
    """The call on its way from `select_tool` through `approve` to `execute`."""

    call: Call
    step: int
    permission: Permission
    answer: ApprovalAnswer | None


class Draft(TypedDict):
    key: str
    faults: int | None
    """How many faults Ralph found. None until it is reviewed."""


class State(TypedDict):
    # These four outlive a turn.
    format: int
    memory: list[Exchange]
    allowed: list[str]
    """Exact actions that the user approved for the whole session."""
    pins: list[str]

    turn: int
    nodes: list[str]
    skill: str | None
    skill_key: str | None
    topic: Literal["project", "general", "conversation", "tool_output", "unsure"]
    """`tool_output` is a message that asks for exactly what a tool prints."""
    query: str
    """What is searched for: the question, with the subject that a follow-up inherits."""
    plan: Plan | None
    steps: list[Step]
    pending: Pending | None
    calls: list[MadeCall]
    denied: bool
    drafts: list[Draft]
    reviews: list[Review]
    after_review: Literal["rewrite", "gather", "finish"]
    notes: list[str]
    """Caps reached and cuts made, which the answer states."""
    outcome: str | None
    """The key of the `Outcome`, once the turn is finished."""


Update = dict[str, Any]


def new_turn(turn: int, *, memory: list[Exchange], allowed: list[str], pins: list[str]) -> State:
    """The graph's input. Every key is set, so nothing of an unfinished turn is left over."""
    return {
        "format": FORMAT,
        "memory": memory,
        "allowed": allowed,
        "pins": pins,
        "turn": turn,
        "nodes": [],
        "skill": None,
        "skill_key": None,
        "topic": "unsure",
        "query": "",
        "plan": None,
        "steps": [],
        "pending": None,
        "calls": [],
        "denied": False,
        "drafts": [],
        "reviews": [],
        "after_review": "finish",
        "notes": [],
        "outcome": None,
    }
