"""Deleting sessions, so that a crash half-way leaves neither half a session nor text that stays for good."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from .database import Change, Database, SessionBusy
from .listing import ANSWERS, QUESTIONS, SESSIONS, Session, find_session, get_session
from .recall import WORDS
from .turns import entries_namespace, thread_name

LOOSE = ("loose",)


class Loose(TypedDict):
    """Marks rows that may belong to no session, while one is being copied or deleted."""

    id: str
    turns: int


def loose_change(session: Session) -> Change:
    return LOOSE, session["key"], Loose(id=session["id"], turns=session["turns"])


def delete_sessions(
    database: Database, names: Sequence[str], *, unused_since: float | None = None
) -> list[str]:
    """Delete the sessions, and whatever a crash left behind. Gives the names of those that were deleted.

    With `unused_since`, a session that is in use or was used after that time is passed over.
    """
    deleted: list[str] = []
    try:
        for name in dict.fromkeys(names):
            if unused_since is None:
                with database.hold(name, wait=False):
                    _unlist(database, get_session(database, name))
                deleted.append(name)
            elif _unlist_if_unused(database, name, unused_since):
                deleted.append(name)
    finally:
        for _, key, loose in database.under(LOOSE):
            with suppress(SessionBusy), database.hold(loose["id"], wait=False):
                _sweep(database, key, loose)
        database.erase_deleted()
    return deleted


def _unlist_if_unused(database: Database, name: str, since: float) -> bool:
    with suppress(SessionBusy), database.hold(name, wait=False):
        session = find_session(database, name)
        if session and session["updated"] <= since:
            _unlist(database, session)
            return True
    return False


def _unlist(database: Database, session: Session) -> None:
    database.put(loose_change(session))
    database.put((SESSIONS, session["id"], None))


def _sweep(database: Database, key: str, loose: Loose) -> None:
    owner = find_session(database, loose["id"])
    if owner is None or owner["key"] != key:
        turns = range(1, loose["turns"] + 1)
        with database.guard():
            for turn in turns:
                database.saver.delete_thread(thread_name(key, turn))
        indexes = [(name, key) for name in (QUESTIONS, ANSWERS, WORDS)]
        database.clear([*indexes, *(entries_namespace(key, turn) for turn in turns)])
    database.put((LOOSE, key, None))
