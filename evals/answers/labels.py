"""Checking a question's labels against the project's source and against the scorer."""

import re
from collections.abc import Iterator, Mapping

from .asked import Asked
from .dataset import Question
from .scorer import holds, is_right


def source_problems(question: Asked, texts: Mapping[str, str]) -> Iterator[str]:
    """Where the labels and the project disagree, given the text of each of its files."""
    for place in question.deciding_lines():
        lines = place.of(texts.get(place.path, ""))
        if len(lines) != place.last - place.first + 1 or place.text not in "\n".join(lines):
            yield f"{place} does not hold {place.text!r}"
    if question.kind not in ("absent", "general") and not question.deciding_lines():
        yield "no place in the source is given"
    if question.absent is not None:
        pattern = re.compile(question.absent, re.I)
        yield from (
            f"{path} holds what should be absent"
            for path, text in texts.items()
            if pattern.search(f"{path}\n{text}")
        )
    elif question.kind == "absent":
        yield "nothing says what is absent"


def label_problems(question: Question, texts: Mapping[str, str]) -> Iterator[str]:
    yield from source_problems(question, texts)
    if question.kind != "absent" and all(holds(question.question, pattern) for pattern in question.accept):
        yield "the question's own words would pass"
    if not is_right(question, question.answer, frozenset()):
        yield "the reference answer does not pass"
