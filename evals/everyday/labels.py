"""Checking an everyday question's labels against the project's source and history."""

from collections.abc import Iterator, Mapping

from ..answers.labels import source_problems
from .dataset import Everyday


def label_problems(question: Everyday, texts: Mapping[str, str]) -> Iterator[str]:
    yield from source_problems(question, texts)
    if not question.facts:
        yield "no fact is given"
    if question.commit and not question.commit_summary():
        yield f"the project has no commit {question.commit}"
