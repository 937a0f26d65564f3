"""The only way that nodes reach the outside. Whatever comes back is recorded, so a turn can be run again."""

from dataclasses import dataclass
from typing import Any, NotRequired, Protocol, TypedDict

from .approvals import Permission
from .edits import Bench
from .events import Event
from .evidence import Call, ToolResult
from .model import ModelReply, ModelRequest
from .settings import TurnSettings
from .state import Exchange, MadeCall

MAX_MESSAGE_CHARS = 200_000


class Message(TypedDict):
    """What the user sent, whole."""

    question: str
    piped: str
    check: NotRequired[str]
    """Set by `fix`: the command to make pass, or nothing for the project's tests."""


class ToolSpec(TypedDict):
    name: str
    description: str
    schema: dict[str, Any]
    side_effect: bool
    outside: NotRequired[bool]
    """Set by `fitting_tools` on a tool from outside Handrail that fits the text well."""


class SkillStep(TypedDict):
    text: str
    call: Call


class SkillCard(TypedDict):
    name: str
    description: str
    guidance: str
    """The body of `SKILL.md`."""
    steps: list[SkillStep]
    """An argument may hold `{input}`, which stands for the user's text."""


class SkillMatch(TypedDict):
    chosen: SkillCard | None
    """Named with a slash, or matched by a trigger."""
    close: list[SkillCard]
    """The few that the model may choose from when none was chosen."""


class NamedFile(TypedDict):
    typed: str
    path: str
    folder: bool
    size: int


class NamedPaths(TypedDict):
    found: list[NamedFile]
    missing: list[str]
    project: str
    """The workspace folder's name."""


class NamedSymbol(TypedDict):
    typed: str
    name: str
    kind: str
    path: str
    line: int
    last_line: int
    count: int
    constant: str
    """The line that gives it its value, if it is a constant that takes no more."""


class Option(TypedDict):
    """One thing that a message may mean."""

    name: str
    means: str
    score: float
    """How like the message is to its examples, from about 0 to about 1."""


class LookUps(Protocol):
    """Quick questions about the workspace and the set-up. Each takes text and gives JSON."""

    def match_skills(self, text: str) -> SkillMatch: ...

    def named_paths(self, text: str) -> NamedPaths: ...

    def named_symbols(self, text: str) -> list[NamedSymbol]:
        """The definitions of the names that the text writes as code."""
        ...

    def message_kinds(self, text: str) -> list[Option]:
        """What the text may want, likeliest first."""
        ...

    def moods(self, text: str) -> list[Option]:
        """How like an `order` it is, and how like any `other` message, likest first."""
        ...

    def follow_up_kinds(self, text: str) -> list[Option]:
        """Whether the text leans on the turn before it, likeliest first."""
        ...

    def closeness(self, texts: list[str]) -> list[float]:
        """The cosine in meaning of each later text with the first. All are 0 without the embedding model."""
        ...

    def candidate_paths(self, text: str) -> list[str]:
        """Real paths that the model may want."""
        ...

    def fitting_tools(self, text: str) -> list[ToolSpec]:
        """The tools to offer the model for this step."""
        ...

    def project_guidance(self, text: str) -> str:
        """What the project's `AGENTS.md` says that bears on the text."""
        ...


class Ports(LookUps, Protocol):
    @property
    def settings(self) -> TurnSettings:
        """`window` is what the model really has."""
        ...

    @property
    def message(self) -> Message: ...

    @property
    def bench(self) -> Bench: ...

    def enter(self, node: str, position: int) -> None:
        """A node starts. `position` counts the turn's nodes from 0, and makes the record's keys."""
        ...

    def emit(self, event: Event) -> None: ...

    def complete(self, request: ModelRequest) -> ModelReply:
        """A request for a draft is streamed as `DraftText` events.

        At the time cap the reply is incomplete, with the text so far. After it, the reply is empty.
        """
        ...

    def out_of_time(self) -> bool:
        """Whether the turn has used up `max_seconds`."""
        ...

    def check_call(self, call: Call) -> str | None:
        """Why the call cannot be made (an unknown tool, bad arguments), or None."""
        ...

    def permission(self, call: Call) -> Permission: ...

    def run_tool(
        self, call: Call, permission: Permission, sandboxed: bool, made: list[MadeCall]
    ) -> str | None:
        """The key of the result. None when this attempt at a side effect was started before and cut off."""
        ...

    def result(self, key: str) -> ToolResult: ...

    def keep(self, value: Any) -> str:
        """Write a bulky JSON value to the record once, and give its key."""
        ...

    def kept(self, key: str) -> Any: ...

    def recall(self, text: str) -> list[Exchange]:
        """The few earlier turns, however old, whose questions share the most words with the text."""
        ...


@dataclass(frozen=True)
class Context:
    """LangGraph's runtime context. It is never saved."""

    ports: Ports
