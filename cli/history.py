"""The chat's history is read from the stored sessions.

With no file of its own it is as private as they are, and deleting a session deletes its part.
"""

from pathlib import Path

from ..sessions.database import Database
from ..sessions.listing import MAX_SEARCHED_CHARS, QUESTIONS, list_sessions

RECENT_SESSIONS = 50


def earlier_questions(database: Database, workspace: Path) -> list[str]:
    """The project's questions, oldest first. One that the index holds only the start of is left out."""
    questions: list[str] = []
    for session in list_sessions(database, workspace=workspace)[:RECENT_SESSIONS]:
        by_turn = {int(turn): text for _, turn, text in database.under((QUESTIONS, session["key"]))}
        questions += (by_turn[turn] for turn in sorted(by_turn, reverse=True))
    return [question for question in dict.fromkeys(questions) if len(question) < MAX_SEARCHED_CHARS][::-1]
