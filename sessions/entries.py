"""A turn's entries: what went into it and came back through its ports, each written once under a key.

| Key | Value |
|---|---|
| `start` | `Start` |
| `end` | `End` |
| `N:run` | `Run`, where the turn began or was continued at node N |
| `N:model:I` | `ModelCall` |
| `N:call`, `N:result` | A `Call`, stored before it runs, and its `ToolResult` |
| `N:approval` | `Approval` |
| `N:kept:I` | A bulky value that state names by this key |
| `N:PORT:I` | What any other port gave |

N counts the turn's nodes from 0, and I counts the uses within that node.
"""

from typing import Any, Literal, TypedDict

from ..core.approvals import ApprovalAnswer, ApprovalRequest
from ..core.model import ModelReply, ModelRequest
from ..core.ports import Message
from ..core.state import Exchange, State, new_turn

Entries = dict[str, Any]


class Start(TypedDict):
    turn: int
    message: Message
    workspace: str
    memory: list[Exchange]
    allowed: list[str]
    pins: list[str]


class Stop(TypedDict):
    status: Literal["cancelled", "failed"]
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


class KeptDraft(TypedDict):
    """What replay reads of a draft."""

    text: str


class Approval(TypedDict):
    request: ApprovalRequest
    answer: ApprovalAnswer


def entry_key(position: int, kind: str, index: int | None = None) -> str:
    return f"{position}:{kind}" if index is None else f"{position}:{kind}:{index}"


def entry_kind(key: str) -> str:
    return key.split(":")[1] if ":" in key else key


def series(entries: Entries, position: int, kind: str) -> list[Any]:
    """One node's entries of a kind, in order."""
    found: list[Any] = []
    while (key := entry_key(position, kind, len(found))) in entries:
        found.append(entries[key])
    return found


def first_state(start: Start) -> State:
    return new_turn(start["turn"], memory=start["memory"], allowed=start["allowed"], pins=start["pins"])
