"""One row for each model, system and question, kept as JSON lines so that a run can be resumed."""

from pathlib import Path

from pydantic import BaseModel

from ..journal import Journal


class Draft(BaseModel):
    text: str = ""
    verdict: str | None = None
    feedback: str = ""


class Attempt(BaseModel):
    """An answer and its cost. For a follow-up, that is the last turn's."""

    answer: str
    status: str | None = None
    """Only Handrail gives one."""
    model_calls: int
    prompt_tokens: int
    output_tokens: int
    seconds: float
    first_word_seconds: float
    tool_calls: list[str] = []
    drafts: list[Draft] = []


class Row(Attempt):
    version: int = 1
    model: str
    system: str
    question: str


def answer_journal(folder: Path) -> Journal[Row]:
    return Journal(folder / "answers.jsonl", Row)
