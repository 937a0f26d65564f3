"""A turn's entries: what went into it and came back through its ports, each written once under a key.

| Key | Value |
|---|---|
| `start` | `Start` |
| `end` | `End` |
| `report` | The `TurnReport`, as the user got it |
| `N:run` | `Run`, where the turn began or was continued at node N |
| `N:model:I` | `ModelCall` |
| `N:call`, `N:result` | A `Call`, stored before it runs, and its `ToolResult` |
| `N:held_back` | Set where that call was not started after all, since its approval no longer held |
| `N:found:I` | The fields of a `Found` event |
| `N:approval` | `Approval` |
| `N:kept:I` | A bulky value that state names by this key |
| `N:bench.METHOD:I` | What the workbench gave for an edit |
| `N:PORT:I` | What any other port gave |

N counts the turn's nodes from 0, and I counts the uses within that node.
"""

from typing import Any, Literal, NotRequired, TypedDict, cast

from ..core.approvals import ApprovalAnswer, ApprovalRequest
from ..core.model import ModelReply, ModelRequest
from ..core.ports import Message
from ..core.report import Plan, Review
from ..core.state import WORKFLOW, Editing, Exchange, MadeCall, Pending, State, new_turn

Entries = dict[str, Any]


class Start(TypedDict):
    turn: int
    message: Message
    workspace: str
    memory: list[Exchange]
    allowed: list[str]
    pins: list[str]
    format: NotRequired[int]
    workflow: NotRequired[int]
    """Both are 1 where they are missing."""


class LastingState(TypedDict):
    """The part of the state that every workflow has. Reading a stored turn relies on no other."""

    memory: list[Exchange]
    allowed: list[str]
    pins: list[str]
    turn: int
    nodes: list[str]
    skill: str | None
    plan: Plan | None
    pending: Pending | None
    calls: list[MadeCall]
    reviews: list[Review]
    editing: NotRequired[Editing | None]
    outcome: str | None


class Stop(TypedDict):
    status: Literal["cancelled", "failed", "running"]
    reason: str


class End(TypedDict):
    seconds: float
    """Without the wait for approvals."""
    stop: Stop | None


class Run(TypedDict):
    at: float
    settings: dict[str, Any]


class ModelCall(TypedDict):
    request: ModelRequest
    reply: ModelReply | None
    failure: str | None
    """With no reply, the name of the error."""


class Approval(TypedDict):
    request: ApprovalRequest
    answer: ApprovalAnswer


def entry_key(position: int, kind: str, index: int | None = None) -> str:
    return f"{position}:{kind}" if index is None else f"{position}:{kind}:{index}"


def entry_kind(key: str) -> str:
    return key.split(":")[1] if ":" in key else key


def entry_position(key: str) -> int:
    return int(key.partition(":")[0])


def of_kind(entries: Entries, kind: str) -> Entries:
    """Every node's entries of a kind, in the order of the nodes."""
    keys = [key for key in entries if ":" in key and entry_kind(key) == kind]
    return {key: entries[key] for key in sorted(keys, key=entry_position)}


def series(entries: Entries, position: int, kind: str) -> list[Any]:
    """One node's entries of a kind, in order."""
    found: list[Any] = []
    while (key := entry_key(position, kind, len(found))) in entries:
        found.append(entries[key])
    return found


def first_state(start: Start) -> State:
    return new_turn(start["turn"], memory=start["memory"], allowed=start["allowed"], pins=start["pins"])


def is_current(start: Start) -> bool:
    """Whether today's graph can go on with the turn, or run it again."""
    return start.get("workflow", 1) == WORKFLOW


def opening_state(start: Start) -> LastingState:
    """As much as is known of the state before the first node."""
    state: dict[str, Any] = dict(first_state(start))
    names = state if is_current(start) else LastingState.__annotations__
    return cast(LastingState, {name: state[name] for name in names})
