"""Deciding whether a call with a side effect may run."""

from collections.abc import Callable
from typing import Literal, TypedDict

ApprovalAnswer = Literal["once", "session", "sandbox", "no"]


class ApprovalRequest(TypedDict):
    """What the user is asked. Hidden characters are already spelled out."""

    tool: str
    action: str
    """The exact command, or an outside tool's name and arguments."""
    details: list[str]
    """What a script really runs, and why the user is being asked."""
    can_sandbox: bool


class Permission(TypedDict):
    decision: Literal["run", "sandbox", "ask", "deny"]
    side_effect: bool
    request: ApprovalRequest | None
    """Set for every call with a side effect, since one that was cut off is asked about again."""


Approver = Callable[[ApprovalRequest], ApprovalAnswer]


def decline(_request: ApprovalRequest) -> ApprovalAnswer:
    """The approver when there is nobody to ask."""
    return "no"
