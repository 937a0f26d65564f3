"""Reading the record as plain data, for replay, verify, export and the web page."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, cast

from langgraph.checkpoint.base import CheckpointTuple

from ..core.report import Outcome, TurnReport, Usage
from ..core.state import State
from .database import Database
from .entries import End, Entries, ModelCall, Start, Stop, entry_kind, first_state
from .listing import get_session
from .turns import state_in, stored_turns

CUT_OFF: Stop = {"status": "cancelled", "reason": "This turn did not finish."}
# A checkpoint has a channel of this name for the node that runs next.
_DUE = "branch:to:"


class Visit(TypedDict):
    """A node that ran to its end, as its checkpoint shows it."""

    node: str
    at: float
    """When it ended, in seconds since 1970."""
    changed: dict[str, Any]
    """The new value of each part of the state that it changed."""


class TurnRecord(TypedDict):
    """All that is stored about a turn."""

    session: str
    visits: list[Visit]
    stopped_in: str | None
    """The node that was due when the turn was cut off."""
    entries: Entries


def read_turns(database: Database, session: str, turn: int | None = None) -> list[TurnReport]:
    """Each turn, or only the given one, as `ask --json` prints it."""
    turns = stored_turns(database, get_session(database, session), turn)
    return [build_report(session, one.state(), one.entries()) for one in turns]


def read_records(database: Database, session: str, turn: int | None = None) -> list[TurnRecord]:
    turns = stored_turns(database, get_session(database, session), turn)
    # Checkpoints are read first: in a turn that is still running, entries are written ahead of them.
    return [build_record(session, one.checkpoints(), one.entries()) for one in turns]


def turn_number(record: TurnRecord) -> int:
    return record["entries"]["start"]["turn"]


def last_state(record: TurnRecord) -> State:
    state: dict[str, Any] = dict(first_state(record["entries"]["start"]))
    for visit in record["visits"]:
        state |= visit["changed"]
    return cast(State, state | {"nodes": [visit["node"] for visit in record["visits"]]})


def record_report(record: TurnRecord) -> TurnReport:
    return build_report(record["session"], last_state(record), record["entries"])


def build_report(session: str, state: State, entries: Entries) -> TurnReport:
    start: Start = entries["start"]
    end: End | None = entries.get("end")
    usage = model_usage(value for key, value in entries.items() if entry_kind(key) == "model")
    if end:
        usage["seconds"] = end["seconds"]
    if state["outcome"]:
        outcome: Outcome = entries[state["outcome"]]
    else:
        stop = (end and end["stop"]) or CUT_OFF
        outcome = {"answer": stop["reason"], "status": stop["status"], "findings": [], "sources": []}
    return {
        "session": session,
        "turn": start["turn"],
        "question": start["message"]["question"],
        "answer": outcome["answer"],
        "status": outcome["status"],
        "skill": state["skill"],
        "plan": state["plan"],
        "tool_calls": [
            {
                "tool": call["tool"],
                "args": call["args"],
                "reason": call["reason"],
                "ok": call["ok"],
                "output": entries[call["result"]]["output"],
            }
            for call in state["calls"]
        ],
        "findings": outcome["findings"],
        "sources": outcome["sources"],
        "reviews": state["reviews"],
        "nodes": state["nodes"],
        "usage": usage,
    }


def model_usage(calls: Iterable[ModelCall]) -> Usage:
    replies = [call["reply"] for call in calls if call["reply"]]
    return {
        "model_calls": len(replies),
        "prompt_tokens": sum(reply["prompt_tokens"] for reply in replies),
        "output_tokens": sum(reply["output_tokens"] for reply in replies),
        "seconds": round(sum(reply["seconds"] for reply in replies), 3),
    }


def build_record(session: str, checkpoints: Sequence[CheckpointTuple], entries: Entries) -> TurnRecord:
    """`checkpoints` are the turn's, oldest first."""
    visits: list[Visit] = []
    before = first_state(entries["start"])
    for saved in checkpoints:
        state = state_in(saved)
        if state and len(state["nodes"]) > len(visits):
            at = datetime.fromisoformat(saved.checkpoint["ts"]).timestamp()
            visits.append({"node": state["nodes"][-1], "at": at, "changed": _changes(before, state)})
            before = state
    channels = checkpoints[-1].checkpoint["channel_values"] if checkpoints else {}
    due = next((name.removeprefix(_DUE) for name in channels if name.startswith(_DUE)), None)
    return {"session": session, "visits": visits, "stopped_in": due, "entries": entries}


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in after.items() if name != "nodes" and value != before.get(name)}
