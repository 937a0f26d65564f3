"""One turn as users and scripts see it: the object that `ask --json` prints."""

from typing import Any, Literal, NotRequired, TypedDict

from .edits import Edit
from .evidence import Claim, Finding, Source

Status = Literal[
    "grounded", "general", "not_found", "unconfirmed", "unchecked", "cancelled", "failed", "running"
]


class Plan(TypedDict):
    goal: str
    steps: list[str]
    requires_tools: bool


class Review(TypedDict):
    verdict: Literal["OK", "RETRY"]
    by: Literal["checks", "model"]
    feedback: str
    chance: NotRequired[float]
    """The model's probability that the evidence shows the draft, where the server gives one."""


class ReportedCall(TypedDict):
    tool: str
    args: dict[str, Any]
    reason: str
    ok: bool
    output: str
    unfinished: NotRequired[Literal["not_run", "stopped", "running"]]
    """Why a call that is not `ok` did not fail either."""


class Usage(TypedDict):
    model_calls: int
    prompt_tokens: int
    cached_tokens: int
    """Those of `prompt_tokens` that the server did not have to read again."""
    output_tokens: int
    seconds: float


class Outcome(TypedDict):
    """What `finish` settles."""

    answer: str
    status: Status
    findings: list[Finding]
    sources: list[Source]
    claims: list[Claim]


class TurnReport(Outcome):
    """For a failed or cancelled turn, `answer` says what happened, beside what was found until then."""

    session: str
    turn: int
    question: str
    skill: str | None
    plan: Plan | None
    tool_calls: list[ReportedCall]
    reviews: list[Review]
    edit: Edit | None
    nodes: list[str]
    usage: Usage
