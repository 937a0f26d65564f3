"""The one policy that decides whether a call runs, is asked about or is denied."""

from ..core.approvals import ApprovalRequest, Permission
from ..core.evidence import Call
from .tool import Tool, ToolContext


def permission_for(tool: Tool, call: Call, context: ToolContext) -> Permission:
    if not tool.spec["side_effect"]:
        return {"decision": "run", "side_effect": False, "request": None}
    request: ApprovalRequest = {
        "tool": call["tool"],
        "action": str(call["args"].get("command", call["args"])),
        "details": [],
        "can_sandbox": False,
    }
    policy = context.settings.commands
    decision = "run" if policy == "always" else "deny" if policy == "never" else "ask"
    return {"decision": decision, "side_effect": True, "request": request}
