"""The graph's state: this turn and a bounded memory of earlier ones, as plain JSON.

Every node saves a checkpoint of all of it, so bulky values live in the record and are named here by key.
"""

from typing import Any, Literal, NotRequired, TypedDict

from .approvals import ApprovalAnswer, Permission
from .edits import Check, Edit, EditKind
from .evidence import Call
from .report import Plan, Review

FORMAT = 2
"""The shape of what is stored."""
WORKFLOW = 2
"""Raise it when the nodes would no longer take a released version's turns the same way."""


AfterReview = Literal[
    "OK", "RETRY: rewrite", "RETRY: think", "RETRY: evidence missing", "gave up", "review cap", "time cap"
]


class Span(TypedDict):
    path: str
    label: str
    first: int
    last: int


class Exchange(TypedDict):
    """An earlier turn, clipped. `paths` are the files that its answer rested on."""

    turn: int
    question: str
    answer: str
    paths: list[str]
    query: NotRequired[str]
    """Its subject, which small talk lacks."""
    spans: NotRequired[list[Span]]
    """The pieces that held its deciding lines, which a follow-up reads again."""


class Reading(TypedDict):
    """What the message wants. It is decided once, in `plan`."""

    kind: str
    """A group of skills/kinds.toml."""
    query: str
    """What is searched for: the message without its asides, and the subject that a follow-up inherits."""
    own: str
    """The query without that subject."""
    follows_up: bool
    beside: NotRequired[str]
    """A question beside the pasted text that chose a skill, where it asks for something else."""


class Step(TypedDict):
    text: str
    calls: list[Call]
    """Bound calls that are still to be made."""
    choices: int
    """How many calls the model may still choose once the bound ones are made."""
    on_best: str | None
    """A tool to call on the best piece that the earlier steps found."""
    status: Literal["open", "done", "not_done"]
    note: str
    """Why the step was not done, or was stopped early."""


class MadeCall(Call):
    step: int
    ok: bool
    result: str
    """The key of its `ToolResult`."""


class Pending(TypedDict):
    """The call on its way from `select_tool` through `approve` to `execute`."""

    call: Call
    step: int
    permission: Permission
    answer: ApprovalAnswer | None


class Draft(TypedDict):
    key: str
    checked: str | None
    """The key of its statements as Ralph found them. None until it is reviewed."""


EditRoute = Literal[
    "a failure to fix",
    "a change to make",
    "needs approval",
    "fails",
    "nothing to fix",
    "a change to check",
    "found",
    "no place",
    "staged",
    "check not yet run",
    "RETRY: unusable",
    "attempt cap",
    "RETRY: still fails",
    "some tests mended",
    "passes, or cap",
    "apply",
    "again, with a hint",
    "not applied",
]
AttemptResult = Literal[
    "proved",
    "passes",
    "flaky",
    "unchecked",
    "better",
    "as before",
    "fails",
    "cut short",
    "refused",
    "unchanged",
]


class Attempt(TypedDict):
    place: str
    maker: Literal["model", "code"]
    proposal: str
    """The key of its `Proposal`."""
    result: AttemptResult
    note: str
    run: str | None
    """The key of its last `CheckRun`."""


class Editing(TypedDict):
    """An order to change files, from `plan` on."""

    kind: EditKind
    is_certain: bool
    """False where the message might be a question after all. Then nothing is applied unasked."""
    route: EditRoute
    check: Check | None
    before: str | None
    """The key of the `CheckRun` on the project as it is."""
    located: str | None
    attempts: list[Attempt]
    since: int
    """How many of them came before the last hint."""
    hints: list[str]
    edit: Edit | None
    remark: str
    """Why there is no edit, or why it was not applied."""


class State(TypedDict):
    # These four outlive a turn.
    format: int
    memory: list[Exchange]
    allowed: list[str]
    """Exact actions that the user approved for the whole session."""
    pins: list[str]

    turn: int
    nodes: list[str]
    skill: str | None
    skill_key: str | None
    reading: Reading
    ledger: str
    """The key of the `Ledger`, from `plan` on."""
    plan: Plan | None
    steps: list[Step]
    pending: Pending | None
    calls: list[MadeCall]
    denied: bool
    drafts: list[Draft]
    reviews: list[Review]
    after_review: AfterReview
    editing: Editing | None
    outcome: str | None
    """The key of the `Outcome`, once the turn is finished."""


Update = dict[str, Any]


def new_turn(turn: int, *, memory: list[Exchange], allowed: list[str], pins: list[str]) -> State:
    """The graph's input. Every key is set, so nothing of an unfinished turn is left over."""
    return {
        "format": FORMAT,
        "memory": memory,
        "allowed": allowed,
        "pins": pins,
        "turn": turn,
        "nodes": [],
        "skill": None,
        "skill_key": None,
        "reading": {"kind": "explain", "query": "", "own": "", "follows_up": False},
        "ledger": "",
        "plan": None,
        "steps": [],
        "pending": None,
        "calls": [],
        "denied": False,
        "drafts": [],
        "reviews": [],
        "after_review": "OK",
        "editing": None,
        "outcome": None,
    }
