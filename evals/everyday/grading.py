"""Handing answers to a grader who cannot tell which system gave them, and taking the grades back."""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from handrail.core.errors import UsageError
from handrail.core.text import fence_for

from ..answers.report import Judged
from ..answers.results import Row
from .dataset import Everyday

RUBRIC = Path(__file__).with_name("rubric.md")
QUESTIONS_PER_SHEET = 15


class Grade(BaseModel):
    id: str
    verdict: Literal["right", "false_statement", "missing_fact", "quotation", "no_answer"]
    reason: str


def opaque_id(row: Row) -> str:
    """It follows from what the grader sees, so a grade never passes to an answer that has changed."""
    seen = json.dumps([row.question, row.earlier_answers, row.shown])
    return hashlib.sha256(seen.encode()).hexdigest()[:10]


def read_grades(folder: Path | None) -> dict[str, Grade]:
    grades: dict[str, Grade] = {}
    for path in sorted(folder.glob("*.jsonl")) if folder else ():
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
            if not line.strip():
                continue
            try:
                grade = Grade.model_validate_json(line)
            except ValidationError as error:
                raise UsageError(f"{path}:{number} is not a grade: {error.errors()[0]['msg']}.") from None
            if grades.setdefault(grade.id, grade).verdict != grade.verdict:
                raise UsageError(f"{path}:{number} contradicts an earlier grade of {grade.id}. Keep one.")
    return grades


def judged(row: Row, grades: Mapping[str, Grade]) -> Judged:
    if row.status == "failed" or not row.shown.strip():
        return Judged(row, "no_answer")
    grade = grades.get(opaque_id(row))
    return Judged(row, grade.verdict, grade.reason) if grade else Judged(row, None)


def write_sheets(questions: Sequence[Everyday], rows: Sequence[Row], folder: Path) -> int:
    """Replace the folder's sheets by those for the answers that have no grade there, and count these."""
    folder.mkdir(parents=True, exist_ok=True)
    grades = read_grades(folder)
    answers: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if judged(row, grades).verdict is None:
            answers[row.question][opaque_id(row)] = row
    # The ids are hashes, so their order is a shuffle. A project's questions stay together, to be read once.
    waiting = sorted(
        (one for one in questions if one.id in answers), key=lambda one: (one.package, min(answers[one.id]))
    )
    for old in folder.glob("sheet-*.md"):
        old.unlink()
    for start in range(0, len(waiting), QUESTIONS_PER_SHEET):
        some = waiting[start : start + QUESTIONS_PER_SHEET]
        text = "\n\n".join(part for one in some for part in _question(one, answers[one.id]))
        # Named after its content, so that its grades' file does not replace that of an earlier sheet.
        name = hashlib.sha256(text.encode()).hexdigest()[:6]
        (folder / f"sheet-{name}.md").write_text(text + "\n", encoding="utf-8")
    shutil.copy(RUBRIC, folder)
    return sum(len(answers[one.id]) for one in waiting)


def _question(question: Everyday, answers: Mapping[str, Row]) -> Iterator[str]:
    yield f"# Question {question.id}"
    yield f"Project: {question.root}"
    yield from (f"Asked earlier: {turn}" for turn in question.earlier)
    yield f"Question: {question.question}"
    yield f"Reference answer:\n{_fenced(question.answer)}"
    if question.facts:
        yield "\n".join(["Facts:", *(f"- {fact}" for fact in question.facts)])
    if excerpts := question.deciding_excerpts():
        yield "\n".join(["Needed lines:", *map(_fenced, excerpts)])
    for name, row in sorted(answers.items()):
        yield f"## Answer {name}"
        yield from (f"Its earlier answer, not to be graded:\n{_fenced(text)}" for text in row.earlier_answers)
        yield f"To be graded:\n{_fenced(row.shown)}"


def _fenced(text: str) -> str:
    fence = fence_for(text, 3)
    return f"{fence}\n{text.strip()}\n{fence}"
