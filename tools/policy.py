"""The one policy that decides whether a call runs, is asked about or is denied.

It reads only the user's settings. Nothing that the model, a file or a skill says can change a decision.
"""

import json

from ..core.approvals import ApprovalRequest, Permission
from ..core.events import Notice
from ..core.evidence import Call
from .commands.process import why_it_cannot_run
from .commands.sandbox import BlockedSandbox, NoSandbox, find_sandbox
from .commands.scripts import what_it_runs
from .commands.visible import spell_out, warnings_about
from .tool import Tool, ToolContext


def permission_for(tool: Tool, call: Call, context: ToolContext) -> Permission:
    if not tool.spec["side_effect"]:
        return {"decision": "run", "side_effect": False, "request": None}
    policy = context.settings.commands
    if policy != "never" and call["tool"] == "run_command" and why_it_cannot_run(call["args"]["command"]):
        # There is nothing to approve: the call only reports the cause.
        return {"decision": "run", "side_effect": False, "request": None}
    no_sandbox = _why_no_sandbox(call, context)
    request = _request(call, context, can_sandbox=no_sandbox is None)
    if policy == "sandbox" and no_sandbox:
        context.emit(Notice(spell_out(str(no_sandbox))))
    # Whoever installed bubblewrap expects to be offered the sandbox.
    if (policy == "sandbox" and no_sandbox) or (policy == "ask" and isinstance(no_sandbox, BlockedSandbox)):
        request["details"].append(f"{spell_out(str(no_sandbox))} If you allow this, it runs unconfined.")
        policy = "ask"
    decision = "run" if policy == "always" else "deny" if policy == "never" else policy
    return {"decision": decision, "side_effect": True, "request": request}


def _request(call: Call, context: ToolContext, *, can_sandbox: bool) -> ApprovalRequest:
    if call["tool"] == "run_command":
        action = call["args"]["command"]
        details = warnings_about(action) + what_it_runs(context.workspace, action)
    else:
        action = f"{call['tool']} {json.dumps(call['args'], ensure_ascii=False, sort_keys=True)}"
        details = [*warnings_about(action), "This is an outside tool, and it may change things."]
    return {"tool": call["tool"], "action": spell_out(action), "details": details, "can_sandbox": can_sandbox}


def _why_no_sandbox(call: Call, context: ToolContext) -> NoSandbox | None:
    if call["tool"] != "run_command":
        return NoSandbox("There is no sandbox for outside tools.")
    try:
        find_sandbox(context.workspace.root)
    except NoSandbox as error:
        return error
    return None
