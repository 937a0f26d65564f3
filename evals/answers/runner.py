"""Putting the questions that have no row yet to each system."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from handrail.core.settings import Settings
from handrail.models.client import StreamingModel
from handrail.models.server import identify
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

from .dataset import Question
from .results import Row, answer_journal
from .systems import open_system


def unanswered(model: str, system: str, questions: Sequence[Question], folder: Path) -> list[Question]:
    """Grouped by project, so that a system whose prompts share a prefix gains from the server's cache."""
    rows = answer_journal(folder).read()
    done = {row.question for row in rows if (row.model, row.system) == (model, system)}
    return sorted((one for one in questions if one.id not in done), key=lambda one: one.package)


def answer_all(
    model: StreamingModel, systems: Sequence[str], questions: Sequence[Question], folder: Path, seconds: float
) -> Iterator[tuple[Question, Row]]:
    """Store and give each new row. No question is started after `seconds`."""
    deadline = time.monotonic() + seconds
    journal = answer_journal(folder)
    for name in systems:
        waiting = unanswered(model.name, name, questions, folder)
        if not waiting:
            continue
        model.warm()
        with open_system(name, model, folder) as system:
            for question in waiting:
                if time.monotonic() > deadline:
                    return
                _index(question.root)
                attempt = system(question)
                if attempt.status == "failed":
                    # A server that is down ends the run, instead of filling it with wrong answers.
                    identify(model.server)
                row = Row(model=model.name, system=name, question=question.id, **dict(attempt))
                journal.add(row)
                yield question, row


@cache
def _index(root: Path) -> None:
    """No system pays for a project's first index."""
    toolbox = Toolbox(ToolContext(Workspace(root), Settings()))
    toolbox.run({"tool": "search_project", "args": {"query": "readme"}, "reason": ""})
