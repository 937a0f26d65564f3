"""A run: one row for each system and question, kept as JSON lines so that it can be resumed."""

from pathlib import Path

from pydantic import BaseModel

from handrail.core.evidence import Finding

from ..journal import Journal


class Answer(BaseModel):
    """What a system gave in one turn. Only Handrail has findings, sources, reviews and a session."""

    answer: str
    status: str | None = None
    """A peer's is None, or `failed`."""
    findings: list[str] = []
    sources: list[str] = []
    tool_calls: list[str] = []
    reviews: list[str] = []
    session: str | None = None


class ModelCall(BaseModel):
    purpose: str
    reply: str
    prompt_tokens: int
    cached_tokens: int | None
    output_tokens: int
    seconds: float


class Cost(BaseModel):
    """The model calls of one turn."""

    calls: list[ModelCall]
    prompt_tokens: int
    cached_tokens: int | None
    """None where the server does not say, as is the next."""
    reread_tokens: int | None
    """The tokens that the server read although an earlier call of the turn had held them."""
    output_tokens: int
    needed_shown: float | None
    """The share of the needed lines in the prompt that held most of them. None where none are needed."""

    @property
    def read_tokens(self) -> int:
        return self.prompt_tokens - (self.cached_tokens or 0)


class Row(Answer, Cost):
    """For a conversation, the answer, cost and seconds are those of its last turn."""

    model: str
    system: str
    suite: str
    kind: str
    question: str
    earlier_answers: list[str]
    seconds: float

    @property
    def shown(self) -> str:
        """The answer, and the facts that code put beside it."""
        return "\n".join([self.answer, *(f"- {finding}" for finding in self.findings)])


def finding_line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding["path"], finding["line"]) if part)
    return ": ".join(part for part in (place, finding["name"], finding["detail"]) if part)


def answer_journal(run: Path) -> Journal[Row]:
    return Journal(run / "answers.jsonl", Row)
