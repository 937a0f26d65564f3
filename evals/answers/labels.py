"""Checking a question's labels against the project's source and against the scorer."""

import re
from collections.abc import Iterator, Mapping

from .dataset import Question
from .scorer import holds, is_right


def label_problems(question: Question, texts: Mapping[str, str]) -> Iterator[str]:
    """What is wrong with the labels, given the text of each of the project's files."""
    for place in question.gold:
        line = texts.get(place.path, "").split("\n")[place.line - 1 : place.line]
        if not line or place.text not in line[0]:
            yield f"{place.path}:{place.line} does not hold {place.text!r}"
    if question.kind == "absent":
        if question.absent is None:
            yield "nothing says what is absent"
        else:
            pattern = re.compile(question.absent, re.I)
            yield from (
                f"{path} holds what should be absent"
                for path, text in texts.items()
                if pattern.search(f"{path}\n{text}")
            )
    elif all(holds(question.question, pattern) for pattern in question.accept):
        yield "the question's own words would pass"
    if question.kind not in ("absent", "general") and not question.gold:
        yield "no place in the source is given"
    if not is_right(question, question.answer, frozenset()):
        yield "the reference answer does not pass"
