"""Sessions by name: making one, finding one, listing them."""

import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from ..core.errors import SessionError, UsageError
from ..core.text import clip, printable
from .database import Change, Database

SESSIONS = ("sessions",)
QUESTIONS = "questions"
ANSWERS = "answers"
MAX_NAME_CHARS = 100
MAX_TITLE_CHARS = 80
MAX_SEARCHED_CHARS = 2000
MAX_SEARCHED_ANSWER_CHARS = 10_000
# Asking who holds a session costs a query, and one that is running is among the newest.
SESSIONS_ASKED_IF_RUNNING = 20
# No pairs that look alike, such as 0 and o.
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_ID_LENGTH = 6


class Session(TypedDict):
    id: str
    title: str
    workspace: str
    turns: int
    created: float
    updated: float
    """Seconds since 1970."""
    parent: str | None
    inherited: int
    """How many turns a fork took from its parent. Their approvals do not hold here."""
    pins: list[str]
    key: str
    """Its turns are stored under this, so a name that is used again never meets old rows."""
    latest: NotRequired[str]
    """The start of its last question."""


class Listed(Session):
    """As the terminal and the page list it. It always has `latest`."""

    running: bool


def new_id(database: Database) -> str:
    while True:
        name = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
        if find_session(database, name) is None:
            return name


def new_session(name: str, workspace: str) -> Session:
    """A session that is not stored yet."""
    now = time.time()
    return {
        "id": name,
        "title": "",
        "workspace": workspace,
        "turns": 0,
        "created": now,
        "updated": now,
        "parent": None,
        "inherited": 0,
        "pins": [],
        "key": secrets.token_hex(8),
    }


def is_session_name(name: str) -> bool:
    return bool(name.strip()) and name.isprintable() and len(name) <= MAX_NAME_CHARS


def find_session(database: Database, name: str) -> Session | None:
    if not is_session_name(name):
        raise UsageError(f"A session's name is one line of 1 to {MAX_NAME_CHARS} characters.")
    return database.get(SESSIONS, name)


def get_session(database: Database, name: str) -> Session:
    session = find_session(database, name)
    if session is None:
        raise SessionError(f"There is no session {name}. `handrail sessions list` shows the stored ones.")
    return session


def session_change(session: Session) -> Change:
    return SESSIONS, session["id"], session


def question_change(session: Session, turn: int, question: str) -> Change:
    """Questions are also kept apart from the record, so that a search need not read all of it."""
    return (QUESTIONS, session["key"]), str(turn), clip(question, MAX_SEARCHED_CHARS)


def answer_change(session: Session, turn: int, answer: str) -> Change:
    return (ANSWERS, session["key"]), str(turn), clip(answer, MAX_SEARCHED_ANSWER_CHARS)


def title_for(question: str) -> str:
    return clip(" ".join(printable(question[:MAX_SEARCHED_CHARS]).split()), MAX_TITLE_CHARS)


def list_sessions(database: Database, search: str = "", workspace: Path | str | None = None) -> list[Session]:
    """Newest first. Each word of `search` stands in the id, the project's path, a question or an answer."""
    sessions: list[Session] = [session for _, _, session in database.under(SESSIONS)]
    if workspace is not None:
        root = str(Path(workspace).expanduser().resolve())
        sessions = [session for session in sessions if session["workspace"] == root]
    if words := search.split():
        # It imports this module.
        from .searching import matching

        sessions = matching(database, sessions, words)
    return sorted(sessions, key=lambda session: session["updated"], reverse=True)


def listed(database: Database, sessions: Sequence[Session]) -> list[Listed]:
    """`sessions` are newest first."""
    return [
        {
            **session,
            "latest": _latest(database, session),
            "running": place < SESSIONS_ASKED_IF_RUNNING and bool(database.live_holder(session["id"])),
        }
        for place, session in enumerate(sessions)
    ]


def _latest(database: Database, session: Session) -> str:
    if "latest" in session or session["turns"] < 2:
        return session.get("latest", session["title"])
    questions = {turn: text for _, turn, text in database.under((QUESTIONS, session["key"]))}
    return title_for(questions.get(str(session["turns"]), ""))
