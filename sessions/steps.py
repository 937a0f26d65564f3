"""A turn's record laid out node by node, as plain JSON."""

from typing import Any, TypedDict

from ..core.evidence import Call, FinishedCall
from ..core.report import Review, Usage
from .entries import Approval, Entries, ModelCall, entry_key, series
from .record import TurnRecord
from .reports import model_usage

END = "__end__"


class NodeStep(TypedDict):
    position: int
    node: str
    next: str | None
    """The node that the edge led to, or `END`. None for the node in which the turn was cut off."""
    changed: dict[str, Any]
    model: str | None
    model_calls: list[ModelCall]
    approval: Approval | None
    started: Call | None
    """A call that was begun here and has no result."""
    calls: list[FinishedCall]
    """The calls that got their result here, declined ones too."""
    draft: str | None
    reviews: list[Review]
    usage: Usage
    """`seconds` is the whole node's time."""


def read_steps(record: TurnRecord) -> list[NodeStep]:
    entries, visits = record["entries"], record["visits"]
    following = [*(visit["node"] for visit in visits[1:]), record["stopped_in"] or END]
    steps: list[NodeStep] = []
    counts = {"calls": 0, "reviews": 0}
    began, model = 0.0, None
    for position in range(len(visits) + bool(record["stopped_in"])):
        if run := entries.get(entry_key(position, "run")):
            began, model = run["at"], run["settings"].get("model")
        if position == len(visits):
            steps.append(_step(entries, position, record["stopped_in"] or "", model))
            break
        visit = visits[position]
        step = _step(entries, position, visit["node"], model)
        step.update(next=following[position], changed=visit["changed"])
        step["usage"]["seconds"] = round(max(visit["at"] - began, 0), 3)
        added = {name: visit["changed"].get(name, [])[count:] for name, count in counts.items()}
        _fill_in(step, added, entries)
        counts = {name: count + len(added[name]) for name, count in counts.items()}
        steps.append(step)
        began = visit["at"]
    return steps


def _step(entries: Entries, position: int, node: str, model: str | None) -> NodeStep:
    model_calls: list[ModelCall] = series(entries, position, "model")
    drafts = [
        call["reply"] for call in model_calls if call["request"]["purpose"] == "draft" and call["reply"]
    ]
    settled = any(entry_key(position, kind) in entries for kind in ("result", "held_back"))
    return {
        "position": position,
        "node": node,
        "next": None,
        "changed": {},
        "model": model,
        "model_calls": model_calls,
        "approval": entries.get(entry_key(position, "approval")),
        "started": None if settled else entries.get(entry_key(position, "call")),
        "calls": [],
        "draft": drafts[-1]["text"] if drafts else None,
        "reviews": [],
        "usage": model_usage(model_calls),
    }


def _fill_in(step: NodeStep, added: dict[str, list[Any]], entries: Entries) -> None:
    for made in added["calls"]:
        call = Call(tool=made["tool"], args=made["args"], reason=made["reason"])
        step["calls"].append({"call": call, "result": entries[made["result"]]})
    step["reviews"] = added["reviews"]
