"""One turn as users and scripts see it: the object that `ask --json` prints."""

from typing import Any, Literal, TypedDict

from .evidence import Finding, Source

Status = Literal["grounded", "general", "not_found", "unconfirmed", "unchecked", "cancelled", "failed"]


class Plan(TypedDict):
    goal: str
    steps: list[str]
    requires_tools: bool


class Review(TypedDict):
    verdict: Literal["OK", "RETRY"]
    by: Literal["checks", "model"]
    feedback: str


class ReportedCall(TypedDict):
    tool: str
    args: dict[str, Any]
    reason: str
    ok: bool
    output: str


class Usage(TypedDict):
    model_calls: int
    prompt_tokens: int
    output_tokens: int
    seconds: float


class Outcome(TypedDict):
    """What `finish` settles."""

    answer: str
    status: Status
    findings: list[Finding]
    sources: list[Source]


class TurnReport(Outcome):
    """For a failed or cancelled turn, `answer` says what happened."""

    session: str
    turn: int
    question: str
    skill: str | None
    plan: Plan | None
    tool_calls: list[ReportedCall]
    reviews: list[Review]
    nodes: list[str]
    usage: Usage
