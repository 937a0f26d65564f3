"""What live and replayed ports share: both find each value under the same key in the turn's entries."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from ..core.approvals import ApprovalAnswer, ApprovalRequest, Permission
from ..core.edits import Bench
from ..core.evidence import Call, ToolResult
from ..core.ports import Message, NamedPaths, NamedSymbol, Option, Ports, SkillMatch, ToolSpec
from ..core.state import Exchange
from ..sessions.entries import Entries, entry_key

BENCH = "bench."


class _KeyedBench:
    """Each call of a `Bench` method is one look-up."""

    def __init__(self, look_up: Callable[[str, Any], Any]) -> None:
        self._look_up = look_up

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            return self._look_up(BENCH + name, arguments)

        return call


class KeyedPorts(Ports, ABC):
    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        self.position = 0
        self._uses: Counter[str] = Counter()
        self._answers: dict[str, Any] = {}

    @abstractmethod
    def look_up(self, port: str, argument: Any) -> Any: ...

    @abstractmethod
    def approve(self, request: ApprovalRequest) -> ApprovalAnswer:
        """Answer the graph's interrupt."""

    def next_key(self, kind: str) -> str:
        self._uses[kind] += 1
        return entry_key(self.position, kind, self._uses[kind] - 1)

    @property
    def message(self) -> Message:
        return self.entries["start"]["message"]

    @property
    def bench(self) -> Bench:
        return cast(Bench, _KeyedBench(self.look_up))

    def enter(self, node: str, position: int) -> None:
        self.position = position
        self._uses.clear()
        self._answers.clear()

    def out_of_time(self) -> bool:
        return self.look_up("out_of_time", None)

    def result(self, key: str) -> ToolResult:
        return self.kept(key)

    def kept(self, key: str) -> Any:
        return self.entries[key]

    def match_skills(self, text: str) -> SkillMatch:
        return self._once("match_skills", text)

    def named_paths(self, text: str) -> NamedPaths:
        return self._once("named_paths", text)

    def named_symbols(self, text: str) -> list[NamedSymbol]:
        return self._once("named_symbols", text)

    def message_kinds(self, text: str) -> list[Option]:
        return self._once("message_kinds", text)

    def moods(self, text: str) -> list[Option]:
        return self._once("moods", text)

    def follow_up_kinds(self, text: str) -> list[Option]:
        return self._once("follow_up_kinds", text)

    def closeness(self, texts: list[str]) -> list[float]:
        return self._once("closeness", texts)

    def candidate_paths(self, text: str) -> list[str]:
        return self._once("candidate_paths", text)

    def fitting_tools(self, text: str) -> list[ToolSpec]:
        return self._once("fitting_tools", text)

    def project_guidance(self, text: str) -> str:
        return self._once("project_guidance", text)

    def check_call(self, call: Call) -> str | None:
        return self._once("check_call", call)

    def permission(self, call: Call) -> Permission:
        return self._once("permission", call)

    def recall(self, text: str) -> list[Exchange]:
        return self._once("recall", text)

    def _once(self, port: str, argument: Any) -> Any:
        """A node may repeat a look-up. It is made and recorded once."""
        asked = repr((port, argument))
        if asked not in self._answers:
            self._answers[asked] = self.look_up(port, argument)
        return self._answers[asked]
