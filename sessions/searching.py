"""Finding sessions by the words of their questions and answers."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ..core.errors import SessionError
from .database import Database
from .listing import ANSWERS, QUESTIONS, Session, answer_change, find_session


def matching(database: Database, sessions: Sequence[Session], words: Sequence[str]) -> list[Session]:
    """Those that have every word in their id, their project's path, a question or an answer."""
    questions, answers = _by_session(database, QUESTIONS), _by_session(database, ANSWERS)

    def matches(session: Session) -> bool:
        said = answers[session["key"]]
        unlisted = [turn for turn in range(1, session["turns"] + 1) if str(turn) not in said]
        texts = [*questions[session["key"]].values(), *said.values(), *_list(database, session, unlisted)]
        text = "\n".join([session["id"], session["workspace"], *texts]).casefold()
        return all(word.casefold() in text for word in words)

    return [session for session in sessions if matches(session)]


def _by_session(database: Database, namespace: str) -> defaultdict[str, dict[str, str]]:
    texts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for (_, key), turn, text in database.under((namespace,)):
        texts[key][turn] = text
    return texts


def _list(database: Database, session: Session, turns: Sequence[int]) -> list[str]:
    """The answers of forked, crashed and format 1 turns are read from the record, and kept for next time."""
    if not turns:
        return []
    # This loads LangGraph, which takes longer than a search.
    from .turns import StoredTurn

    answers: dict[int, str] = {}
    # A damaged turn, a busy session or a full disk must not end the search.
    for number in turns:
        with suppress(SessionError):
            turn = StoredTurn(database, session, number)
            outcome = turn.state()["outcome"]
            answers[number] = turn.entry(outcome)["answer"] if outcome else ""
    with suppress(SessionError), database.hold(session["id"], wait=False):
        if find_session(database, session["id"]) == session:
            database.put(*(answer_change(session, number, answer) for number, answer in answers.items()))
    return list(answers.values())
