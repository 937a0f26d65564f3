"""Verify: the real graph runs again on a turn's recorded results, with no model, tool or project."""

import difflib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from ..core.approvals import ApprovalAnswer, ApprovalRequest, Permission
from ..core.events import Event
from ..core.evidence import Call
from ..core.model import ModelReply, ModelRequest
from ..core.settings import TurnSettings
from ..core.state import MadeCall
from ..models.errors import PromptTooLong
from ..sessions.entries import entry_key, entry_kind, first_state, is_current, series
from ..sessions.record import TurnRecord, build_record, last_state, record_report, turn_number
from ..sessions.serializer import Serializer
from .ports import KeyedPorts
from .running import compile_graph, run_graph


class Difference(TypedDict):
    turn: int
    position: int
    node: str
    """The first node that differs."""
    summary: str
    """How the path or the answer came out otherwise."""
    diff: str
    """What that node did, as recorded (-) and now (+)."""


class _Strayed(Exception):
    """The run has left the record."""

    def __init__(self, summary: str, recorded: Any = None, now: Any = None) -> None:
        self.summary, self.recorded, self.now = summary, recorded, now


class _RecordEnds(Exception):
    """The recorded turn was cut off here."""


class ReplayedPorts(KeyedPorts):
    """Requests are not compared with the recorded ones, so rewording a prompt is no difference."""

    def __init__(self, record: TurnRecord) -> None:
        super().__init__(
            {
                key: value
                for key, value in record["entries"].items()
                if entry_kind(key) not in ("kept", "report")
            }
        )
        self.node = ""
        self._path = [visit["node"] for visit in record["visits"]]
        self._stopped_in = record["stopped_in"]
        self._settings = TurnSettings()

    @property
    def settings(self) -> TurnSettings:
        return self._settings

    def enter(self, node: str, position: int) -> None:
        super().enter(node, position)
        self.node = node
        recorded = self._path[position] if position < len(self._path) else self._stopped_in
        if node != recorded:
            raise _Strayed(
                f"the graph goes to {node}, and the record to {recorded or 'the end'}", recorded, node
            )
        if position == len(self._path):
            raise _RecordEnds
        if run := self.entries.get(entry_key(position, "run")):
            self._settings = TurnSettings(**run["settings"])

    def emit(self, event: Event) -> None:
        pass

    def look_up(self, port: str, argument: Any) -> Any:
        return self._recorded(self.next_key(port), f"a look-up ({port})")

    def complete(self, request: ModelRequest) -> ModelReply:
        wanted = f"a model call ({request['purpose']})"
        call = self._recorded(self.next_key("model"), wanted)
        if call["failure"] == PromptTooLong.__name__:
            raise PromptTooLong("The recorded prompt was too long.")
        if call["request"]["purpose"] != request["purpose"] or call["reply"] is None:
            raise _Strayed(f"{self.node} needs {wanted} that the record lacks")
        return call["reply"]

    def approve(self, request: ApprovalRequest) -> ApprovalAnswer:
        return self._recorded(entry_key(self.position, "approval"), "an approval")["answer"]

    def run_tool(
        self, call: Call, permission: Permission, sandboxed: bool, made: list[MadeCall]
    ) -> str | None:
        recorded = self._recorded(entry_key(self.position, "call"), f"a call of {call['tool']}")
        then, now = ({"tool": one["tool"], "args": one["args"]} for one in (recorded, call))
        if then != now:
            raise _Strayed(f"{self.node} makes another call than the recorded one", then, now)
        key = entry_key(self.position, "result")
        return key if key in self.entries else None

    def keep(self, value: Any) -> str:
        key = self.next_key("kept")
        self.entries[key] = json.loads(json.dumps(value))
        return key

    def _recorded(self, key: str, wanted: str) -> Any:
        if key not in self.entries:
            raise _Strayed(f"{self.node} needs {wanted} that the record lacks")
        return self.entries[key]


def can_verify(record: TurnRecord) -> bool:
    """Another workflow asked other things, so its record says nothing about today's graph."""
    return is_current(record["entries"]["start"])


def verify_turn(record: TurnRecord) -> Difference | None:
    """None when path, answer and status match, and where `can_verify` is false.

    A turn that was cut off is run as far as it got.
    """
    if not can_verify(record):
        return None
    if not record["visits"] and entry_key(0, "run") not in record["entries"]:
        return None
    ports = ReplayedPorts(record)
    rerun, strayed = _run_again(record, ports)
    strayed = strayed or _other_ending(record, rerun)
    if strayed is None:
        return None
    position, node = ports.position, ports.node
    diff = _diff(strayed.recorded, strayed.now)
    # Paths part some nodes after the cause, so look for the first node that did anything otherwise.
    for earlier in range(min(len(record["visits"]), len(rerun["visits"]))):
        then, now = _work(record, earlier), _work(rerun, earlier)
        if names := [name for name in now if then[name] != now[name]]:
            position, node = earlier, record["visits"][earlier]["node"]
            diff = _diff(*({name: work[name] for name in names} for work in (then, now)))
            break
    turn = turn_number(record)
    return {"turn": turn, "position": position, "node": node, "summary": strayed.summary, "diff": diff}


def _run_again(record: TurnRecord, ports: ReplayedPorts) -> tuple[TurnRecord, _Strayed | None]:
    saver = InMemorySaver(serde=Serializer())
    graph = compile_graph(saver)
    config: RunnableConfig = {"configurable": {"thread_id": "verify"}}
    strayed = None
    try:
        with suppress(_RecordEnds):
            run_graph(graph, config, ports, first_state(record["entries"]["start"]))
    except _Strayed as error:
        strayed = error
    except Exception as error:  # A record from a file may hold anything.
        strayed = _Strayed(f"{ports.node} cannot use what is recorded ({type(error).__name__}: {error})")
    return build_record(record["session"], list(saver.list(config))[::-1], ports.entries), strayed


def _other_ending(record: TurnRecord, rerun: TurnRecord) -> _Strayed | None:
    then, now = (last_state(one)["nodes"] for one in (record, rerun))
    if then != now:
        return _Strayed("the graph ends before the record does", then, now)
    then, now = (
        {"answer": one["answer"], "status": one["status"]} for one in map(record_report, (record, rerun))
    )
    return _Strayed("the answer is not the recorded one", then, now) if then != now else None


def _work(record: TurnRecord, position: int) -> Mapping[str, Any]:
    """The state after a node, and what the node wrote to the record."""
    state = last_state({**record, "visits": record["visits"][: position + 1]})
    return {**state, "wrote": series(record["entries"], position, "kept")}


def _diff(recorded: Any, now: Any) -> str:
    then_lines, now_lines = (
        json.dumps(one, indent=2, ensure_ascii=False).split("\n") for one in (recorded, now)
    )
    lines = difflib.unified_diff(then_lines, now_lines, "recorded", "now", n=2, lineterm="")
    return "\n".join(line for line in lines if not line.startswith("@@"))
