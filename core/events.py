"""The one stream of events that the terminal, replay and the web page consume."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from .evidence import Call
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


@dataclass(frozen=True)
class DraftText:
    """More of a draft. It is not the answer: only `TurnFinished` carries that."""

    text: str


@dataclass(frozen=True)
class Reviewed:
    review: Review


@dataclass(frozen=True)
class Progress:
    """Slow work such as a download or a first index. It ends when `done` reaches `total`."""

    label: str
    done: int
    total: int
    unit: str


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
    | DraftText
    | Reviewed
    | Progress
    | Notice
    | TurnFinished
)
Emit = Callable[[Event], None]


def ignore(_event: Event) -> None:
    """The listener when nobody is watching."""


def event_json(event: Event) -> dict[str, Any]:
    return {"type": type(event).__name__, **asdict(event)}
