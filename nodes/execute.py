"""The only node that runs a tool."""

from copy import deepcopy

from ..core.events import Found, ToolFinished, ToolStarted
from ..core.ports import Ports
from ..core.state import Pending, State, Update
from ..evidence.sources import first_sources
from ..skills.calls import filled, made_call
from ..tools.permitting import CUT_OFF, approval_key

MAX_ALLOWED = 50


def execute(state: State, ports: Ports) -> Update:
    pending = state["pending"]
    assert pending is not None
    call, permission = filled(pending["call"], state, ports), pending["permission"]
    # An explicit answer wins over the policy's own choice.
    sandboxed = (pending["answer"] or permission["decision"]) == "sandbox"
    ports.emit(ToolStarted(call))
    key = ports.run_tool(call, permission, sandboxed, state["calls"])
    if key is None:
        return {"pending": _ask_again(pending)}
    result = ports.result(key)
    ports.emit(ToolFinished(call, result["ok"], result["output"], ran=result.get("ran", True)))
    if (sources := first_sources(result["evidence"], 1)) or result["findings"]:
        ports.emit(Found(result["findings"], sources))
    steps = deepcopy(state["steps"])
    steps[pending["step"]]["calls"][:0] = result["follow_ups"]
    update: Update = {
        "pending": None,
        "steps": steps,
        "calls": [*state["calls"], made_call(pending["call"], pending["step"], key, state, ports)],
    }
    if pending["answer"] == "session" and permission["request"]:
        update["allowed"] = [*state["allowed"], approval_key(permission["request"])][-MAX_ALLOWED:]
    return update


def _ask_again(pending: Pending) -> Pending:
    """An approval covers one attempt."""
    permission = deepcopy(pending["permission"])
    permission["decision"] = "ask"
    if permission["request"]:
        permission["request"]["details"].append(CUT_OFF)
    return {**pending, "permission": permission, "answer": None}
