"""Forking: a full copy of a session's first turns, which owes its parent nothing."""

from .database import Database, SessionBusy
from .deleting import LOOSE, loose_change
from .listing import Session, new_id, new_session, question_change, session_change, title_for
from .recall import index_changes
from .turns import StoredTurn


def fork_session(database: Database, parent: Session, turns: int) -> Session:
    """A new session that holds the parent's first `turns` turns. No model or tool runs."""
    if turns and StoredTurn(database, parent, turns).is_running():
        raise SessionBusy(f"Turn {turns} is still running. Fork from an earlier turn, or wait for its end.")
    fork = new_session(new_id(database), parent["workspace"])
    fork.update(parent=parent["id"], turns=turns, inherited=turns)
    with database.hold(fork["id"]):
        database.put(loose_change(fork))
        for number in range(1, turns + 1):
            copy = StoredTurn(database, fork, number)
            _copy_turn(StoredTurn(database, parent, number), copy)
            if number == turns:
                start = copy.start()
                latest = title_for(start["message"]["question"])
                fork.update(title=parent["title"], latest=latest, pins=start["pins"])
        # The fork is listed last, so nobody meets half of it.
        with database.durably():
            database.put(session_change(fork))
        database.put((LOOSE, fork["key"], None))
    return fork


def _copy_turn(original: StoredTurn, copy: StoredTurn) -> None:
    database, config = copy.database, copy.config
    checkpoints, entries = original.checkpoints(), original.entries()
    with database.guard():
        for _, checkpoint, metadata, *_ in checkpoints:
            config = database.saver.put(config, checkpoint, metadata, checkpoint["channel_versions"])
    question = entries["start"]["message"]["question"]
    changes = [copy.change(key, value) for key, value in entries.items()]
    database.put(*changes, question_change(copy.session, copy.number, question))
    # The last turn is indexed when the next one begins, as in any session.
    if copy.number < copy.session["turns"] and copy.state()["outcome"]:
        database.put(*index_changes(copy, question))
