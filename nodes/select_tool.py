"""Takes the next bound call for free, or has the model choose one. Applies the caps and the policy."""

import hashlib
import json
from copy import deepcopy

from ..core.approvals import ApprovalRequest, Permission
from ..core.events import ToolFinished
from ..core.evidence import Call, not_run
from ..core.ports import Ports
from ..core.state import MadeCall, Pending, State, Step, Update
from ..core.text import clip, clip_middle
from ..models.structured import Refused
from ..tools.toolbox import POLICY_DENIAL, USER_DENIAL
from .calls import filled, made_call
from .conversation import as_text, earlier_turns
from .prompting import skill_guidance, user_text
from .question import Question
from .selector import choose_call

RESULT_CHARS = 1200
SHOWN_PATHS = 12
TOOLS_FOR_VERB = {
    **dict.fromkeys(("run", "execute", "build", "install", "test"), ("run_command",)),
    **dict.fromkeys(("read", "open"), ("read_file",)),
    "list": ("list_dir",),
}


def select_tool(state: State, ports: Ports) -> Update:
    selection = _Selection(state, ports)
    if declined := state["pending"]:
        selection.deny(declined["call"], declined["step"], USER_DENIAL)
    pending = selection.next_call()
    return {
        "pending": pending,
        "steps": selection.steps,
        "calls": selection.calls,
        "denied": selection.denied,
    }


def approval_key(request: ApprovalRequest) -> str:
    """An approval for the session covers this exact action, and lapses when the script behind it changes."""
    return hashlib.sha256(json.dumps([request["action"], request["details"]]).encode()).hexdigest()[:32]


class _Selection:
    """Closes the steps that have nothing left to do, up to the first call that can be made."""

    def __init__(self, state: State, ports: Ports) -> None:
        self._state, self._ports = state, ports
        self.steps = deepcopy(state["steps"])
        self.calls = list(state["calls"])
        self.denied = state["denied"]

    def next_call(self) -> Pending | None:
        for index, step in enumerate(self.steps):
            while step["status"] == "open":
                is_bound = bool(step["calls"])
                call = self._take(step, index)
                if call is None:
                    break
                permission = self._permission(call, is_bound)
                if permission["decision"] == "deny":
                    self.deny(call, index, POLICY_DENIAL)
                elif permission["side_effect"] and self.denied:
                    self.deny(call, index, "an earlier command was declined")
                else:
                    return {"call": call, "step": index, "permission": permission, "answer": None}
        return None

    def deny(self, call: Call, index: int, why: str) -> None:
        """A denial is a result, and its finding tells the user. It closes the step."""
        result = not_run(call, why)
        self.calls.append(made_call(call, index, self._ports.keep(result), self._state, self._ports))
        self._ports.emit(ToolFinished(call, False, result["output"]))
        self.steps[index]["status"] = "not_done"
        self.denied = True

    def _take(self, step: Step, index: int) -> Call | None:
        """The step's next call. With none, the step is closed."""
        settings = self._ports.settings
        step["calls"] = [call for call in step["calls"] if not self._was_made(call)]
        if not (step["calls"] or step["open_ended"]):
            return self._close(step, self._failure(index))
        if len(self.calls) >= settings.max_turn_calls:
            return self._close(step, f"the turn reached its cap of {settings.max_turn_calls} calls")
        if step["calls"]:
            return step["calls"].pop(0)
        if step["chosen"] >= settings.max_tool_calls:
            return self._stop(step, index, f"it reached its cap of {settings.max_tool_calls} calls")
        try:
            call = self._ask_model(step)
        except Refused as refused:
            return self._close(step, f"the model chose no valid call ({refused})")
        if call is None:
            return self._close(step, self._failure(index) or self._lack(step))
        if self._was_made(call):
            return self._stop(step, index, "the model repeated a call")
        step["chosen"] += 1
        return call

    @staticmethod
    def _close(step: Step, why_not_done: str) -> None:
        step["status"], step["note"] = "not_done" if why_not_done else "done", clip(why_not_done, 300)
        step["calls"] = []

    def _stop(self, step: Step, index: int, why: str) -> None:
        """End a step that the model did not end itself. If its calls gave something, it counts as done."""
        self._close(step, why)
        if any(made["ok"] for made in self.calls if made["step"] == index):
            step["status"] = "done"

    def _failure(self, index: int) -> str:
        """Why the step's calls gave nothing, if they did not."""
        results = [self._ports.result(made["result"]) for made in self.calls if made["step"] == index]
        if any(result["ok"] or result["evidence"] or result["findings"] for result in results):
            return ""
        return results[-1]["output"] if results else ""

    def _lack(self, step: Step) -> str:
        """Why a step that the model calls finished is not. An earlier step's call may have covered it."""
        verb = step["text"].partition(" ")[0].lower()
        tools = TOOLS_FOR_VERB.get(verb)
        is_covered = step["chosen"] or any(not tools or made["tool"] in tools for made in self.calls)
        return "" if is_covered else "the model chose no call for it"

    def _was_made(self, call: Call) -> bool:
        return any((made["tool"], made["args"]) == (call["tool"], call["args"]) for made in self.calls)

    def _permission(self, call: Call, is_bound: bool) -> Permission:
        permission = self._ports.permission(filled(call, self._state, self._ports))
        request = permission["request"]
        if request is None or permission["decision"] == "deny":
            return permission
        if not is_bound and self._was_planted(call):
            details = [*request["details"], "The model copied this from text that it read, not from you."]
            return {**permission, "decision": "ask", "request": {**request, "details": details}}
        if permission["decision"] == "ask" and approval_key(request) in self._state["allowed"]:
            return {**permission, "decision": "run"}
        return permission

    def _was_planted(self, call: Call) -> bool:
        """Whether a command stands in something that was read, and not in the user's own words."""
        command = " ".join(str(call["args"].get("command", "")).split())
        if not command or command in " ".join(self._ports.message["question"].split()):
            return False
        read = [self._ports.message["piped"], *(self._output(made) for made in self.calls)]
        return any(command in " ".join(text.split()) for text in read)

    def _output(self, made: MadeCall) -> str:
        return self._ports.result(made["result"])["output"]

    def _ask_model(self, step: Step) -> Call | None:
        ports = self._ports
        question = Question.of(user_text(ports)).text
        tools = ports.fitting_tools(f"{question}\n{step['text']}\n{self._state['skill'] or ''}")
        results = "\n".join(
            # The latest result is the one to act on. Earlier ones only need to be recognised.
            f"{made['tool']} {json.dumps(made['args'], ensure_ascii=False)} gave:\n"
            + clip_middle(self._output(made), RESULT_CHARS if made is self.calls[-1] else 150)
            for made in self.calls
        )
        paths = ports.candidate_paths(f"{step['text']}\n{question}\n{results}")
        sections = [
            skill_guidance(self._state, ports),
            as_text(earlier_turns(self._state, ports)),
            f"Request: {question}",
            f"Some paths: {', '.join(paths[:SHOWN_PATHS])}",
            results and f"Results so far:\n{results}",
            f"Step: {step['text']}",
        ]
        return choose_call(
            ports.complete,
            [tool for tool in tools if not (tool["side_effect"] and self.denied)],
            "\n\n".join(filter(None, sections)),
            paths=paths,
            objection=ports.check_call,
        )
