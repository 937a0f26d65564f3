"""Putting each question that has no row yet to every system in turn, so that they meet the same machine."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from handrail.core.errors import ModelError, UsageError
from handrail.models.client import StreamingModel
from handrail.models.server import identify

from .asked import Asked
from .corpus import project_texts
from .meter import MeteredModel, cost_of
from .results import Answer, Row, answer_journal
from .systems import Conversation, can_answer, conversation

Job = tuple[str, Asked]


def jobs_of(systems: Mapping[str, int | None], questions: Sequence[Asked]) -> list[Job]:
    """A system with a number answers only so many of the first questions."""
    return [
        (system, question)
        for at, question in enumerate(questions)
        for system, sample in systems.items()
        if (sample is None or at < sample) and can_answer(system, question)
    ]


def unanswered(model: str, jobs: Sequence[Job], run: Path) -> list[Job]:
    rows = answer_journal(run).read()
    if other := next((row.model for row in rows if row.model != model), None):
        raise UsageError(f"The run {run.name} was made with {other}. Give {model} another --run.")
    done = {(row.system, row.question) for row in rows}
    return [(system, question) for system, question in jobs if (system, question.id) not in done]


def answer_all(
    model: StreamingModel, jobs: Sequence[Job], run: Path, settings: Mapping[str, Any], seconds: float
) -> Iterator[Row]:
    """Store and give each new row. No job is started after `seconds`."""
    deadline = time.monotonic() + seconds
    if jobs:
        model.warm()
    for system, question in jobs:
        if time.monotonic() >= deadline:
            return
        row = _answer(MeteredModel(model), system, question, settings)
        if row.status == "failed":
            # A server that is down ends the run, instead of filling it with wrong answers.
            identify(model.server)
        answer_journal(run).add(row)
        yield row


def _answer(model: MeteredModel, system: str, question: Asked, settings: Mapping[str, Any]) -> Row:
    with conversation(system, model, question, settings) as say:
        earlier = [_attempt(say, turn).answer for turn in question.earlier]
        model.take()
        start = time.perf_counter()
        answer = _attempt(say, question.question)
        seconds = time.perf_counter() - start
    texts = project_texts(question.root)
    needed = [line for place in question.deciding_lines() for line in place.of(texts[place.path])]
    return Row(
        model=model.name,
        system=system,
        suite=question.suite,
        kind=question.kind,
        question=question.id,
        earlier_answers=earlier,
        seconds=round(seconds, 2),
        **dict(answer),
        **dict(cost_of(model.take(), needed)),
    )


def _attempt(say: Conversation, turn: str) -> Answer:
    try:
        return say(turn)
    except ModelError as error:
        return Answer(answer=str(error), status="failed")
