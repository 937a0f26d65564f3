"""Giving a session another name. Its turns are stored under its key, so they stay where they are."""

from contextlib import suppress

from ..core.errors import UsageError
from .database import Database, SessionBusy
from .listing import SESSIONS, Session, find_session, get_session, list_sessions, session_change


def rename_session(database: Database, old: str, new: str) -> Session:
    if new == old:
        return get_session(database, old)
    with database.hold(old, wait=False):
        session = get_session(database, old)
        _check_free(database, new)
        with database.hold(new, wait=False):
            _check_free(database, new)
            session["id"] = new
            database.put((SESSIONS, old, None), session_change(session))
    for fork in list_sessions(database):
        if fork["parent"] == old:
            _set_parent(database, fork["id"], new)
    return session


def _check_free(database: Database, name: str) -> None:
    if find_session(database, name):
        raise UsageError(f"There is a session named {name} already. Choose another name.")


def _set_parent(database: Database, name: str, parent: str) -> None:
    """A fork in the middle of a turn keeps the old name, since only its holder may write it."""
    with suppress(SessionBusy), database.hold(name, wait=False):
        if fork := find_session(database, name):
            database.put(session_change({**fork, "parent": parent}))
