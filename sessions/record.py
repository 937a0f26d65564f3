"""Reading the record as plain data, for replay, verify, export and the web page."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, cast

from langgraph.checkpoint.base import CheckpointTuple

from ..core.report import TurnReport
from .database import Database
from .entries import End, Entries, LastingState, opening_state
from .listing import get_session
from .reports import turn_report
from .turns import DUE, StoredTurn, state_in, stored_turns

RUNNING: End = {"seconds": 0.0, "stop": {"status": "running", "reason": "This turn is still running."}}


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
    return [turn_report(session, one.state(), _entries(one)) for one in turns]


def read_records(database: Database, session: str, turn: int | None = None) -> list[TurnRecord]:
    turns = stored_turns(database, get_session(database, session), turn)
    # Checkpoints are read first: in a turn that is still running, entries are written ahead of them.
    return [build_record(session, one.checkpoints(), _entries(one)) for one in turns]


def _entries(turn: StoredTurn) -> Entries:
    """Only the session's lock tells a turn that is running from one that crashed."""
    running, entries = turn.is_running(), turn.entries()
    if running:
        entries["end"] = RUNNING
    return entries


def turn_number(record: TurnRecord) -> int:
    return record["entries"]["start"]["turn"]


def last_state(record: TurnRecord) -> LastingState:
    state: dict[str, Any] = dict(opening_state(record["entries"]["start"]))
    for visit in record["visits"]:
        state |= visit["changed"]
    return cast(LastingState, state | {"nodes": [visit["node"] for visit in record["visits"]]})


def record_report(record: TurnRecord) -> TurnReport:
    return turn_report(record["session"], last_state(record), record["entries"])


def build_record(session: str, checkpoints: Sequence[CheckpointTuple], entries: Entries) -> TurnRecord:
    """`checkpoints` are the turn's, oldest first."""
    visits: list[Visit] = []
    before: Mapping[str, Any] = {}
    for saved in checkpoints:
        if not (state := state_in(saved)):
            continue
        if len(state["nodes"]) > len(visits):
            at = datetime.fromisoformat(saved.checkpoint["ts"]).timestamp()
            visits.append({"node": state["nodes"][-1], "at": at, "changed": _changes(before, state)})
        before = state
    channels = checkpoints[-1].checkpoint["channel_values"] if checkpoints else {}
    due = next((name.removeprefix(DUE) for name in channels if name.startswith(DUE)), None)
    return {"session": session, "visits": visits, "stopped_in": due, "entries": entries}


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in after.items() if name != "nodes" and value != before.get(name)}
