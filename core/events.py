"""The one stream of events that the terminal, replay and the web page consume."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from .evidence import Call, Finding, Source
from .report import Plan, Review, TurnReport


@dataclass(frozen=True)
class TurnStarted:
    session: str
    turn: int
    question: str


@dataclass(frozen=True)
class NodeStarted:
    node: str


@dataclass(frozen=True)
class Planned:
    plan: Plan
    skill: str | None


@dataclass(frozen=True)
class ToolStarted:
    call: Call


@dataclass(frozen=True)
class ToolFinished:
    call: Call
    ok: bool
    output: str
    ran: bool = True
    """False for a call that the policy or the user did not allow."""


@dataclass(frozen=True)
class Found:
    """What the tools have so far, before the model writes. It may repeat what an earlier one held."""

    findings: list[Finding]
    sources: list[Source]
    """Best first."""


@dataclass(frozen=True)
class DraftText:
    """More of a draft. It is not the answer: only `TurnFinished` carries that."""

    text: str


@dataclass(frozen=True)
class Reviewed:
    review: Review


@dataclass(frozen=True)
class Attempted:
    """One attempt at an edit is over."""

    number: int
    place: str
    ok: bool
    outcome: str


@dataclass(frozen=True)
class Progress:
    """A download, a first index or another long wait. It ends when `done` reaches `total`.

    `total` is 0 while it is not known. This time does not count against the turn's cap.
    """

    label: str
    done: int
    total: int
    unit: str

    @property
    def ended(self) -> bool:
        return self.done >= self.total > 0


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class TurnFinished:
    report: TurnReport


Event = (
    TurnStarted
    | NodeStarted
    | Planned
    | ToolStarted
    | ToolFinished
    | Found
    | DraftText
    | Reviewed
    | Attempted
    | Progress
    | Notice
    | TurnFinished
)
Emit = Callable[[Event], None]


def ignore(_event: Event) -> None:
    """The listener when nobody is watching."""


def event_json(event: Event) -> dict[str, Any]:
    return {"type": type(event).__name__, **asdict(event)}
