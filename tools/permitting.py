"""What a turn adds to the command policy: approvals for the session, and commands that were planted."""

import hashlib
import json
from collections.abc import Iterable

from ..core.approvals import ApprovalRequest, Permission
from ..core.evidence import Call

CUT_OFF = "This was started before and cut off, so it may have had some effect already."
PLANTED = "The model copied this from text that it read, not from you."


def approval_key(request: ApprovalRequest) -> str:
    """An approval for the session covers this exact action, and lapses when the script behind it changes."""
    return hashlib.sha256(json.dumps([request["action"], request["details"]]).encode()).hexdigest()[:32]


def in_this_turn(permission: Permission, allowed: list[str], *, is_planted: bool) -> Permission:
    request = permission["request"]
    if request is None or permission["decision"] == "deny":
        return permission
    if is_planted:
        return {
            **permission,
            "decision": "ask",
            "request": {**request, "details": [*request["details"], PLANTED]},
        }
    if permission["decision"] == "ask" and approval_key(request) in allowed:
        return {**permission, "decision": "run"}
    return permission


def was_planted(call: Call, question: str, read: Iterable[str]) -> bool:
    """Whether a command stands in something that was read, and not in the user's own words."""
    command = " ".join(str(call["args"].get("command", "")).split())
    if not command or command in " ".join(question.split()):
        return False
    return any(command in " ".join(text.split()) for text in read)
