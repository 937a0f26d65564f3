"""Live ports: they reach the model, the tools and the workspace, and store whatever comes back."""

import json
import time
from contextlib import nullcontext, suppress
from functools import cache, cached_property, partial
from typing import Any

from ..core.approvals import ApprovalAnswer, ApprovalRequest, Approver, Permission
from ..core.edits import Bench, EditAnswer, EditDecider, EditOffer
from ..core.errors import Cancelled
from ..core.events import DraftText, Event, Found, NodeStarted
from ..core.evidence import Call, FinishedCall, not_run
from ..core.masking import mask_data
from ..core.model import Model, ModelReply, ModelRequest
from ..core.settings import TurnSettings
from ..core.state import MadeCall
from ..core.text import estimate_tokens
from ..sessions.database import to_json
from ..sessions.entries import Approval, ModelCall, Run, entry_key, series
from ..sessions.recall import recall
from ..sessions.turns import StoredTurn
from ..tools.toolbox import POLICY_DENIAL, Toolbox
from .clock import Clock
from .hiding import Hide
from .lookups import LiveLookUps
from .ports import BENCH, KeyedPorts


class _OutOfTime(BaseException):
    """Ends a model's request. Like `Cancelled`, it passes through `except Exception`."""


class RecordingPorts(KeyedPorts):
    def __init__(
        self,
        turn: StoredTurn,
        toolbox: Toolbox,
        model: Model,
        approve: Approver,
        decide_edit: EditDecider,
        hide: Hide,
        clock: Clock,
    ) -> None:
        super().__init__(turn.entries())
        self.seconds_waited = 0.0
        self._turn = turn
        self._toolbox = toolbox
        self._model = model
        self._approve = approve
        self._decide_edit = decide_edit
        self._hide = hide
        self._clock = clock
        clock.restart()
        self._look_ups = LiveLookUps(toolbox)
        # The turns that are still in memory need no recalling.
        before = min((exchange["turn"] for exchange in self.entries["start"]["memory"]), default=turn.number)
        self._own_look_ups = {
            "check_call": toolbox.check,
            "permission": self._decide,
            "out_of_time": self._is_late,
            "recall": cache(partial(recall, turn.database, turn.session, before=before)),
        }
        self._settings = toolbox.context.settings.for_turn(model)
        self._entered: int | None = None
        # False while a pending call rests on a decision that was made before the turn was cut off.
        self._decided_now = False

    @property
    def settings(self) -> TurnSettings:
        return self._settings

    def enter(self, node: str, position: int) -> None:
        self._check_stop()
        super().enter(node, position)
        self._clock.resume()
        if self._entered is None:
            self._begin_run()
        # `approve` runs again from the top once it is answered.
        if position != self._entered:
            self._entered = position
            self.emit(NodeStarted(node))

    def emit(self, event: Event) -> None:
        if isinstance(event, Found):
            event = Found(**self._store(self.next_key("found"), vars(event)))
        self._toolbox.context.emit(event)

    def look_up(self, port: str, argument: Any) -> Any:
        if port.startswith(BENCH):
            return self._use_bench(port, argument)
        function = self._own_look_ups.get(port) or getattr(self._look_ups, port)
        found = function(argument)
        # An approval has to show the very command that will run.
        return self._store(self.next_key(port), found if port == "permission" else mask_data(found))

    def complete(self, request: ModelRequest) -> ModelReply:
        key = self.next_key("model")
        try:
            reply = self._complete_in_time(request)
        except BaseException as error:
            self._store(key, ModelCall(request=request, reply=None, failure=type(error).__name__))
            raise
        return self._store(key, ModelCall(request=request, reply=reply, failure=None))["reply"]

    def approve(self, request: ApprovalRequest) -> ApprovalAnswer:
        asked = time.monotonic()
        try:
            with self._clock.paused():
                answer = self._approve(request)
        finally:
            self.seconds_waited += time.monotonic() - asked
        self._check_stop()
        # Nodes take whatever is not "no" for consent, and a caller's approver might give False or None.
        if answer not in ("once", "session", "sandbox"):
            answer = "no"
        self._store(entry_key(self.position, "approval"), Approval(request=request, answer=answer))
        self._decided_now = True
        return answer

    def run_tool(
        self, call: Call, permission: Permission, sandboxed: bool, made: list[MadeCall]
    ) -> str | None:
        call_key, result_key = entry_key(self.position, "call"), entry_key(self.position, "result")
        if result_key in self.entries:
            return result_key
        if not permission["side_effect"]:
            self._store(call_key, call)
        elif call_key in self.entries:
            return None
        else:
            with self._turn.database.durably():
                self._store(call_key, call)
            # The policy, or what a script does, may have changed since the turn was cut off.
            now = permission if self._decided_now else self._toolbox.permission(call)
            if now["decision"] == "deny":
                self._store(result_key, not_run(call, POLICY_DENIAL))
                return result_key
            if now != permission:
                self._store(entry_key(self.position, "held_back"), True)
                return None
        earlier = [FinishedCall(call=_plain(one), result=self.result(one["result"])) for one in made]
        # A command has a time limit of its own.
        with self._clock.paused() if permission["side_effect"] else nullcontext():
            result = self._toolbox.run(call, sandboxed=sandboxed, earlier=earlier)
        self._store(result_key, result)
        return result_key

    def keep(self, value: Any) -> str:
        key = self.next_key("kept")
        self._store(key, value)
        return key

    @cached_property
    def _workbench(self) -> Bench:
        # Most turns edit nothing, and need not wait for this import.
        from ..edits.workbench import Workbench

        return Workbench(self._toolbox.context, self._ask_about_edit)

    def _use_bench(self, port: str, arguments: tuple[Any, ...]) -> Any:
        name = port.removeprefix(BENCH)
        # A check has a time limit of its own.
        with self._clock.paused():
            found = getattr(self._workbench, name)(*arguments)
        return self._store(self.next_key(port), found if name == "find_check" else mask_data(found))

    def _ask_about_edit(self, offer: EditOffer) -> EditAnswer:
        asked = time.monotonic()
        try:
            answer = self._decide_edit(offer)
        finally:
            self.seconds_waited += time.monotonic() - asked
        self._check_stop()
        # Another round of attempts gets the whole time again.
        self._clock.restart()
        return answer

    def _complete_in_time(self, request: ModelRequest) -> ModelReply:
        pieces: list[str] = []

        def on_text(text: str) -> None:
            self._check_stop()
            pieces.append(text)
            if text and request["purpose"] == "draft":
                self.emit(DraftText(text))
            if self._is_late():
                raise _OutOfTime

        began, sent = time.monotonic(), not self._is_late()
        if sent:
            with suppress(_OutOfTime):
                return self._model.complete(request, on_text)
        # The server counts tokens only at a reply's end.
        prompt, text = "".join(message["content"] for message in request["messages"]), "".join(pieces)
        return {
            "text": text,
            "complete": False,
            "prompt_tokens": estimate_tokens(prompt) if sent else 0,
            "output_tokens": estimate_tokens(text) if text else 0,
            "seconds": round(time.monotonic() - began, 3),
        }

    def _is_late(self, _argument: None = None) -> bool:
        return 0 < self.settings.max_seconds <= self._clock.seconds()

    def _store(self, key: str, value: Any) -> Any:
        """Gives the value as it was stored, so that a node sees just what it will see under verify."""
        value = json.loads(self._hide(to_json(value)))
        self._turn.put(key, value)
        self.entries[key] = value
        return value

    def _begin_run(self) -> None:
        self._store(entry_key(self.position, "run"), Run(at=time.time(), settings=self.settings.model_dump()))
        # A node that was cut off starts again, and may ask the model less often this time.
        for index in range(len(series(self.entries, self.position, "model"))):
            key = entry_key(self.position, "model", index)
            self._turn.drop(key)
            del self.entries[key]

    def _decide(self, call: Call) -> Permission:
        self._decided_now = True
        return self._toolbox.permission(call)

    def _check_stop(self) -> None:
        if self._toolbox.context.stop.is_set():
            raise Cancelled


def _plain(made: MadeCall) -> Call:
    return {"tool": made["tool"], "args": made["args"], "reason": made["reason"]}
