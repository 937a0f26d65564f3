"""Adding a turn to a session. The caller holds the session's lock."""

import time

from ..core.ports import Message
from ..core.state import FORMAT, WORKFLOW
from .database import Change, Database
from .entries import Start
from .listing import Session, question_change, session_change, title_for
from .recall import index_changes
from .turns import StoredTurn


def begin_turn(
    database: Database, session: Session, message: Message, workspace: str, pins: list[str]
) -> StoredTurn:
    """Store the message and what the turn inherits, in one transaction. An unfinished turn is dropped."""
    number, question = session["turns"] + 1, message["question"]
    start: Start = {
        "turn": number,
        "message": message,
        "workspace": workspace,
        "memory": [],
        "allowed": [],
        "pins": pins,
        "format": FORMAT,
        "workflow": WORKFLOW,
    }
    changes: list[Change] = []
    if session["turns"]:
        previous = StoredTurn(database, session, session["turns"])
        previous_start, state = previous.start(), previous.state()
        start["memory"] = state["memory"]
        if approvals_hold(previous, workspace):
            start["allowed"] = state["allowed"]
        # Only now is it settled whether that turn will ever finish.
        if state["outcome"]:
            changes += index_changes(previous, previous_start["message"]["question"])
    session = {
        **session,
        "title": session["title"] or title_for(question),
        "latest": title_for(question),
        "workspace": workspace,
        "turns": number,
        "updated": time.time(),
        "pins": pins,
    }
    turn = StoredTurn(database, session, number)
    changes += [session_change(session), question_change(session, number, question)]
    database.put(*changes, turn.change("start", start))
    return turn


def approvals_hold(turn: StoredTurn, workspace: str) -> bool:
    """An approval is for one session in one folder. The same command means something else elsewhere."""
    return turn.number > turn.session["inherited"] and turn.start()["workspace"] == workspace


def unfinished_turn(database: Database, session: Session, workspace: str) -> StoredTurn | None:
    """The last turn, if it was cut off in this session and folder."""
    turn = StoredTurn(database, session, session["turns"])
    return turn if approvals_hold(turn, workspace) and not turn.state()["outcome"] else None
