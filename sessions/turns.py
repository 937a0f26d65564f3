"""Where one turn is stored: its checkpoints in the saver, and its entries in the store.

Each turn is a LangGraph thread of its own. So a new message can never resume an old checkpoint, run its
tools again or reuse its approval, and reading a turn costs the same however long the session is.
"""

from contextlib import suppress
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple

from ..core.errors import SessionError
from .database import Change, Database, Namespace, check_format
from .entries import Entries, LastingState, Start, opening_state
from .listing import Session

# A checkpoint has a channel of this name for the node that runs next.
DUE = "branch:to:"


class _StoredEntries(dict[str, Any]):
    """State names entries by key, so one that is asked for and missing means damage."""

    incomplete: SessionError

    def __missing__(self, key: str) -> Any:
        raise self.incomplete


class StoredTurn:
    def __init__(self, database: Database, session: Session, number: int) -> None:
        self.database = database
        self.session = session
        self.number = number
        self._namespace = entries_namespace(session["key"], number)

    @property
    def config(self) -> RunnableConfig:
        # Whatever stands in here is saved with every checkpoint.
        return {
            "configurable": {"thread_id": thread_name(self.session["key"], self.number), "checkpoint_ns": ""}
        }

    def change(self, key: str, value: Any) -> Change:
        """The value is wrapped because None, which a port may give, means deletion to the store."""
        return self._namespace, key, [value]

    def put(self, key: str, value: Any) -> None:
        self.database.put(self.change(key, value))

    def drop(self, key: str) -> None:
        self.database.put((self._namespace, key, None))

    def entry(self, key: str) -> Any:
        wrapped = self.database.get(self._namespace, key)
        if wrapped is None:
            raise self._incomplete()
        return wrapped[0]

    def entries(self) -> Entries:
        entries = _StoredEntries(
            {key: wrapped[0] for _, key, wrapped in self.database.under(self._namespace)}
        )
        entries.incomplete = self._incomplete()
        return entries

    def reopen(self) -> None:
        """The turn goes on, so how it ended no longer holds."""
        end = self.entries().get("end")
        changes = [self.change("end", {**end, "stop": None})] if end else []
        self.database.put((self._namespace, "report", None), *changes)

    def is_running(self) -> bool:
        ended = self.database.get(self._namespace, "end")
        if self.number < self.session["turns"] or (ended and ended[0]["stop"]) or self.state()["outcome"]:
            return False
        return self.database.live_holder(self.session["id"]) is not None

    def start(self) -> Start:
        return self.entry("start")

    def drop_pending_writes(self) -> None:
        # The turn is saved, so a disk that has just filled up must not fail it for this.
        with suppress(SessionError):
            self.database.drop_pending_writes(thread_name(self.session["key"], self.number))

    def checkpoints(self) -> list[CheckpointTuple]:
        """Oldest first."""
        with self.database.guard():
            return list(self.database.saver.list(self.config))[::-1]

    def saved_state(self) -> LastingState | None:
        """The state in the last checkpoint. None when the graph had not taken its input yet."""
        with self.database.guard():
            last = self.database.saver.get_tuple(self.config)
        return state_in(last) if last else None

    def state(self) -> LastingState:
        return self.saved_state() or opening_state(self.start())

    def _incomplete(self) -> SessionError:
        return SessionError(
            f"Part of turn {self.number} of session {self.session['id']} is missing: it was deleted or "
            "damaged. Fork it from an earlier turn, or start a new session."
        )


def thread_name(key: str, turn: int) -> str:
    return f"{key}/{turn}"


def entries_namespace(key: str, turn: int) -> Namespace:
    return "entries", key, str(turn)


def state_in(saved: CheckpointTuple) -> LastingState | None:
    """Whatever keys the turn's own workflow had, without LangGraph's."""
    channels = saved.checkpoint["channel_values"]
    if "format" not in channels:
        return None
    check_format(channels["format"], "This session")
    return cast(
        LastingState, {name: value for name, value in channels.items() if not name.startswith(("__", DUE))}
    )


def stored_turns(database: Database, session: Session, only: int | None = None) -> list[StoredTurn]:
    if only is not None:
        check_turn(only, session["turns"], session["id"])
    numbers = range(1, session["turns"] + 1) if only is None else [only]
    return [StoredTurn(database, session, number) for number in numbers]


def check_turn(turn: int, turns: int, session: str) -> None:
    if not 1 <= turn <= turns:
        has = {0: "no turns", 1: "only turn 1"}.get(turns, f"turns 1 to {turns}")
        raise SessionError(f"There is no turn {turn}: session {session} has {has}.")
