"""The only node that changes the workspace."""

from ..core.ports import Ports
from ..core.state import State, Update


def apply(state: State, ports: Ports) -> Update:
    editing = state["editing"]
    assert editing is not None
    assert editing["edit"] is not None
    refusal = ports.bench.apply(editing["edit"]["id"])
    return {"editing": {**editing, "edit": {**editing["edit"], "applied": not refusal}, "remark": refusal}}
