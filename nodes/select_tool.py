"""Takes the next bound call, or has the model choose one. With none left, it fills the ledger."""

import json
from copy import deepcopy

from ..core.events import ToolFinished
from ..core.evidence import Call, FinishedCall, not_run
from ..core.ports import Ports
from ..core.state import Pending, State, Step, Update
from ..core.text import clip, clip_middle
from ..evidence.absence import ASK_FOR_A_NAME, absent_names, is_unshown, refusal
from ..evidence.following import following_step, is_followed
from ..evidence.gathering import SHORT, gathered, question_of
from ..evidence.ledger import calls_of, candidates, ledger_of, prompt
from ..evidence.steps import FURTHER, call_on, is_shown_as_printed, step
from ..evidence.values import lone_lines
from ..models.structured import Refused
from ..skills.calls import filled, made_call, skill_guidance
from ..tools.choosing import choose_call
from ..tools.permitting import CUT_OFF, in_this_turn, was_planted
from ..tools.toolbox import POLICY_DENIAL, USER_DENIAL

SHOWN_PATHS = 10
STOPPED = "started, then stopped; not run again"


def select_tool(state: State, ports: Ports) -> Update:
    selection = _Selection(state, ports)
    if declined := state["pending"]:
        request = declined["permission"]["request"]
        was_started = request is not None and CUT_OFF in request["details"]
        selection.deny(declined["call"], declined["step"], STOPPED if was_started else USER_DENIAL)
    pending = selection.next_call()
    if pending is None and selection.falls_short():
        selection.steps.append(step(FURTHER, choices=1))
        pending = selection.next_call()
    elif pending is None and (lead := selection.lead()):
        selection.steps.append(lead)
        pending = selection.next_call()
    is_unchanged = selection.ledger == ledger_of(state, ports)
    return {
        "pending": pending,
        "steps": selection.steps,
        "calls": selection.calls,
        "denied": selection.denied,
        "reading": {**state["reading"], "kind": "look_up"} if selection.is_read_off() else state["reading"],
        "ledger": state["ledger"] if is_unchanged else ports.keep(selection.ledger),
    }


class _Selection:
    """Closes the steps that have nothing left to do, up to the first call that can be made."""

    def __init__(self, state: State, ports: Ports) -> None:
        self._state, self._ports = state, ports
        self.steps = deepcopy(state["steps"])
        self.calls = list(state["calls"])
        self.denied = state["denied"]
        self.ledger = ledger_of(state, ports)

    def next_call(self) -> Pending | None:
        for index, one in enumerate(self.steps):
            while one["status"] == "open":
                is_bound = bool(one["calls"] or one["on_best"])
                call = self._take(one, index)
                if call is None:
                    break
                permission = in_this_turn(
                    self._ports.permission(filled(call, self._state, self._ports)),
                    self._state["allowed"],
                    is_planted=not is_bound
                    and was_planted(call, self._ports.message["question"], self._read()),
                )
                if permission["decision"] == "deny":
                    self.deny(call, index, POLICY_DENIAL)
                elif permission["side_effect"] and self.denied:
                    self.deny(call, index, "an earlier command was declined")
                else:
                    return {"call": call, "step": index, "permission": permission, "answer": None}
        return None

    def falls_short(self) -> bool:
        """Shows the model what was found, and tells whether one more step is worth taking."""
        reading, done, settings = self._state["reading"], self._done(), self._ports.settings
        is_absent = refusal(done) or (
            reading["kind"] in ASK_FOR_A_NAME and absent_names(reading["query"], done)
        )
        if is_shown_as_printed(reading, done) or (is_absent and not self._ports.message["piped"]):
            return False
        self._gather(gauge=settings.review in ("auto", "model"))
        shows = self.ledger["shows"]
        has_tried = any(one["text"] == FURTHER for one in self.steps)
        may_try = settings.max_tool_calls > 0 and reading["kind"] != "general" and bool(self.ledger["pieces"])
        return shows is not None and shows < SHORT and may_try and not has_tried

    def lead(self) -> Step | None:
        """A value often stands one name away from the code that a look-up finds."""
        reading, done, ledger = self._state["reading"], self._done(), self.ledger
        is_open = reading["kind"] == "look_up" and ledger["shows"] is not None and not self._state["drafts"]
        if not is_open or self._ports.out_of_time() or not self._ports.settings.max_tool_calls:
            return None
        if self._ports.settings.has_tiny_model or lone_lines(ledger):
            return None
        if is_unshown(reading, ledger, done) or any(map(is_followed, done)):
            return None
        return following_step(ledger, question_of(self._ports), self._ports)

    def is_read_off(self) -> bool:
        """However it is worded, what one value answers is a look-up."""
        return self._state["reading"]["kind"] == "explain" and bool(lone_lines(self.ledger))

    def deny(self, call: Call, index: int, why: str) -> None:
        """A denial is a result, and its finding tells the user. It closes the step."""
        result = not_run(call, why)
        self.calls.append(made_call(call, index, self._ports.keep(result), self._state, self._ports))
        self._ports.emit(ToolFinished(call, False, result["output"], ran=False))
        self.steps[index]["status"] = "not_done"
        self.denied = True

    def _take(self, one: Step, index: int) -> Call | None:
        """The step's next call. With none, the step is closed."""
        if tool := one["on_best"]:
            # Search finds something even for a name that is not there, and that is not what was asked about.
            query = self._state["reading"]["query"]
            found = [] if absent_names(query, self._done()) else self._done()
            best = (parts for parts in candidates(found) if parts[0]["kind"] == "file")
            one["calls"], one["on_best"] = [call_on(tool, parts, query) for parts in best][:1], None
        one["calls"] = [call for call in one["calls"] if not self._was_made(call)]
        if not (one["calls"] or one["choices"]):
            return _close(one, self._failure(index))
        if len(self.calls) >= (cap := self._ports.settings.max_turn_calls):
            return _close(one, f"the turn reached its cap of {cap} calls")
        if self._ports.out_of_time():
            return _close(one, "the turn reached its time cap")
        if one["calls"]:
            return one["calls"].pop(0)
        try:
            call = self._ask_model(one)
        except Refused as refused:
            return _close(one, f"the model chose no valid call ({refused})")
        if call is None or self._was_made(call):
            is_idle = not (self.calls or any(later["calls"] for later in self.steps))
            return _close(one, "the model chose no call for it" if is_idle else self._failure(index))
        one["choices"] -= 1
        return call

    def _done(self) -> list[FinishedCall]:
        return calls_of({**self._state, "calls": self.calls}, self._ports)

    def _read(self) -> list[str]:
        return [self._ports.message["piped"], *(done["result"]["output"] for done in self._done())]

    def _gather(self, *, gauge: bool) -> None:
        if len(self.calls) > self.ledger["calls"] or not self.ledger["pieces"]:
            self.ledger = gathered(self.ledger, self._done(), self._state, self._ports, gauge=gauge)

    def _failure(self, index: int) -> str:
        """Why the step's calls gave nothing, if they did not."""
        results = [self._ports.result(made["result"]) for made in self.calls if made["step"] == index]
        if any(result["ok"] or result["evidence"] or result["findings"] for result in results):
            return ""
        return results[-1]["output"] if results else ""

    def _was_made(self, call: Call) -> bool:
        return any((made["tool"], made["args"]) == (call["tool"], call["args"]) for made in self.calls)

    def _ask_model(self, one: Step) -> Call | None:
        self._gather(gauge=False)
        ports, question = self._ports, question_of(self._ports)
        tools = ports.fitting_tools(f"{question}\n{one['text']}\n{self._state['skill'] or ''}")
        # Looking further is Handrail's own idea, so it runs nothing.
        reads_only = self.denied or one["text"] == FURTHER
        paths = ports.candidate_paths(f"{one['text']}\n{question}\n{clip_middle(self._read()[-1], 1200)}")
        made = "\n".join(
            f"{call['tool']} {json.dumps(call['args'], ensure_ascii=False)}" for call in self.calls
        )
        sections = [
            skill_guidance(self._state, ports),
            f"Request: {question}",
            f"Some paths: {', '.join(paths[:SHOWN_PATHS])}",
            made and f"Calls already made:\n{made}",
            f"Step: {one['text']}",
        ]
        return choose_call(
            ports.complete,
            [tool for tool in tools if not (tool["side_effect"] and reads_only)],
            lambda instructions: prompt(self.ledger, instructions, *sections),
            paths=paths,
            objection=ports.check_call,
        )


def _close(one: Step, why_not_done: str) -> None:
    one["status"], one["note"], one["calls"] = (
        "not_done" if why_not_done else "done",
        clip(why_not_done, 300),
        [],
    )
