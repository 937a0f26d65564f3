"""An edit's attempts as its nodes see them: read from the state and the record."""

from typing import Any, TypedDict

from ..core.edits import CheckRun, Located, Rewrite, Staged, Trial
from ..core.events import Attempted, ToolFinished, ToolStarted
from ..core.evidence import Call, not_run, tool_result
from ..core.ports import Ports
from ..core.state import Attempt, Editing, EditRoute, State, Update
from ..core.text import clip, clip_middle
from .as_asked import only_sets_a_value
from .verdicts import BEST_FIRST
from .wording import describe_attempt, describe_run

MAX_CHANGE_ATTEMPTS = 3
MANY_TESTS = 10
MODEL_FIRST = 2
REQUEST_CHARS = 1500
OUTPUT_CHARS = 4000


class Proposal(TypedDict):
    rewrites: list[Rewrite]
    """Its own is the last. The others come from the attempt that it builds on."""
    reply: str
    cause: str
    staged: Staged


class Attempts:
    def __init__(self, state: State, ports: Ports) -> None:
        editing = state["editing"]
        assert editing is not None
        self.editing: Editing = {**editing, "attempts": list(editing["attempts"])}
        self._ports, self._calls = ports, list(state["calls"])

    @property
    def request(self) -> str:
        """The user's words, with their hints."""
        question = self._ports.message["question"]
        words = question.removeprefix("/fix") if "check" in self._ports.message else question
        return "\n".join([clip_middle(words.strip(), REQUEST_CHARS), *self.editing["hints"]]).strip()

    @property
    def current(self) -> list[Attempt]:
        """Those since the last hint."""
        return self.editing["attempts"][self.editing["since"] :]

    @property
    def before(self) -> CheckRun | None:
        return self._kept(self.editing["before"])

    @property
    def located(self) -> Located:
        return self._kept(self.editing["located"])

    @property
    def base(self) -> Attempt | None:
        """The last attempt that mended some of the failing tests. Later ones build on it."""
        return next((one for one in reversed(self.current) if one["result"] == "better"), None)

    @property
    def so_far(self) -> CheckRun | None:
        return self.run_of(self.base) if self.base else self.before

    @property
    def best(self) -> Attempt | None:
        usable = [one for one in self.current if one["result"] in BEST_FIRST]
        best = min(usable, key=lambda one: list(BEST_FIRST).index(one["result"]), default=None)
        return self.base if best and best["result"] == "better" else best

    @property
    def is_by_code(self) -> bool:
        return self.editing["kind"] in ("rename", "declare")

    @property
    def is_time_to_sweep(self) -> bool:
        """Once in a turn. A few tests let many wrong swaps through, so then the model goes first."""
        made, before = self.editing["attempts"], self.before
        if self.editing["kind"] != "fix" or self.editing["since"] or not self._ports.settings.swap_seconds:
            return False
        if self.base or any(one["maker"] == "code" for one in made):
            return False
        if not (before and before["confined"] and before["failing"] and (tally := before["tally"])):
            return False
        return tally["passed"] >= MANY_TESTS or len(made) >= MODEL_FIRST

    def is_as_asked(self, attempt: Attempt) -> bool:
        """A new value leaves nothing to try again, whatever the tests think of it."""
        diff = self.proposal_of(attempt)["staged"]["diff"]
        return self.editing["kind"] == "change" and only_sets_a_value(diff, self.request)

    def may_go_on(self) -> bool:
        cap = self._ports.settings.max_attempts
        cap = cap if self.editing["kind"] == "fix" else min(cap, MAX_CHANGE_ATTEMPTS)
        made = sum(one["maker"] == "model" for one in self.current)
        return not self.is_by_code and made < cap and not self._ports.out_of_time()

    def proposal_of(self, attempt: Attempt) -> Proposal:
        return self._ports.kept(attempt["proposal"])

    def run_of(self, attempt: Attempt) -> CheckRun | None:
        return self._kept(attempt["run"])

    def trial(self, edit: str = "", only: list[str] | None = None, seconds: float = 0) -> Trial:
        assert self.editing["check"] is not None
        return {"check": self.editing["check"], "edit": edit, "only": only or [], "seconds": seconds}

    def run_check(self, trial: Trial, reason: str) -> CheckRun:
        """It is listed among the turn's calls."""
        call = check_call(trial["check"]["command"], reason)
        self._ports.emit(ToolStarted(call))
        return self.note_run(call, self._ports.bench.run_check(trial))

    def note_run(self, call: Call, run: CheckRun) -> CheckRun:
        output = f"{describe_run(run)}\n{clip_middle(run['output'], OUTPUT_CHARS)}"
        result = not_run(call, run["why_not"]) if run["why_not"] else tool_result(output, ok=run["passed"])
        self._calls.append({**call, "step": 0, "ok": run["passed"], "result": self._ports.keep(result)})
        self._ports.emit(ToolFinished(call, run["passed"], result["output"], ran=not run["why_not"]))
        return run

    def announce_last(self) -> None:
        attempts = self.editing["attempts"]
        last = attempts[-1]
        is_ok = last["result"] in ("proved", "passes", "better", "as before", "unchecked")
        self._ports.emit(
            Attempted(len(attempts), last["place"], is_ok, describe_attempt(last, self.run_of(last)))
        )

    def title(self) -> str:
        command = self.editing["check"]["command"] if self.editing["check"] else "the failure"
        return clip(" ".join(self.request.split()) or f"Fix {command}", 100)

    def go(self, route: EditRoute) -> Update:
        return {"editing": {**self.editing, "route": route}, "calls": self._calls, "pending": None}

    def _kept(self, key: str | None) -> Any:
        return self._ports.kept(key) if key else None


def check_call(command: str, reason: str) -> Call:
    return {"tool": "run_command", "args": {"command": command}, "reason": reason}
