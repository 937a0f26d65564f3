"""The labelled queries: the tuning half's questions, and those in `queries/`. Never the test half."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from handrail.core.settings import Settings
from handrail.core.state import Exchange
from handrail.nodes.follow_up import with_subject
from handrail.nodes.question import Question as Message
from handrail.tools.diagnose_error import diagnose_error
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from ..answers.dataset import Question, load_questions

QUERY_FILES = sorted((Path(__file__).parent / "queries").glob("*.toml"))


class Labelled(NamedTuple):
    package: str
    kind: str
    query: str
    lines: frozenset[tuple[str, int]]
    """Any of them is a right first hit."""
    accept: tuple[str, ...] = ()
    """Another line that holds these patterns may be right as well, so it does not count as a miss."""
    later: frozenset[tuple[str, int]] = frozenset()
    """Nor do these."""


def labelled_queries() -> list[Labelled]:
    found = [one for question in load_questions("tuning") for one in _searches(question)]
    for path in QUERY_FILES:
        project = tomllib.loads(path.read_text(encoding="utf-8"))
        for query, places in project["queries"].items():
            pairs = (place.rpartition(":") for place in places)
            lines = frozenset((file, int(line)) for file, _, line in pairs)
            found.append(Labelled(project["package"], "mixed", query, lines))
    return found


def _searches(question: Question) -> list[Labelled]:
    lines = frozenset((place.path, place.line) for place in question.gold)
    queries = _trace_queries(question) if question.kind == "trace" else _queries(question) if lines else []
    # The second hop is reached from the first, and need not rank by itself.
    later = lines - {
        (one.path, one.line) for one in question.gold[: 1 if question.kind == "two_hops" else None]
    }
    return [
        Labelled(question.package, question.kind, query, lines - later, question.accept, later)
        for query in queries
    ]


def _trace_queries(question: Question) -> list[str]:
    result = diagnose_error(ToolContext(Workspace(question.root), Settings()), question.question)
    return [call["args"]["query"] for call in result["follow_ups"] if call["tool"] == "search_project"]


def _queries(question: Question) -> list[str]:
    message = Message.of(question.question)
    # Only a question about a place is sure to be answered with the file that the follow-up is about.
    memory: list[Exchange] = [
        {
            "turn": 1,
            "question": turn,
            "answer": "",
            "paths": [question.gold[0].path][: Message(turn).wants_place],
        }
        for turn in question.earlier
    ]
    return message.parts if len(message.parts) > 1 else [with_subject(message, memory)]
