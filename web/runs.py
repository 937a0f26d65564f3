"""Turns that run in the background. A page only watches one, so a reload neither ends nor repeats it."""

import threading
from queue import SimpleQueue
from typing import Any

from pydantic import BaseModel, Field

from ..core.approvals import ApprovalAnswer, ApprovalRequest
from ..core.errors import Cancelled, HandrailError, UsageError
from ..core.events import Event, Progress, TurnStarted, event_json
from ..core.settings import Settings
from ..graph.agent import Agent
from ..sessions.database import SessionBusy
from ..sessions.record import read_turns
from ..tools.workspace import Workspace

FINISHED_RUNS_KEPT = 20
SECONDS_TO_STOP = 10


class Order(BaseModel, extra="forbid"):
    """What a page asks for. It picks the `id`, so that a request that is sent again starts nothing."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    session: str | None = None
    question: str | None
    """None continues the session's unfinished turn."""
    model: str | None = None


class Run:
    """`events` are the agent's, and `Continued`, `ApprovalAsked`, `ApprovalAnswered` and `Refused`."""

    def __init__(self, order: Order, session: str, workspace: Workspace | None, settings: Settings) -> None:
        self.id, self.session = order.id, session
        self.events: list[dict[str, Any]] = []
        self.finished = False
        self._agent: Agent | None = None
        self._stopping = False
        self._asked: dict[int, ApprovalRequest] = {}
        self._answers = SimpleQueue[ApprovalAnswer | None]()
        chosen = settings.model_dump() | {"session": session, "model": order.model or settings.model}
        self._thread = threading.Thread(target=self._work, args=(order, workspace, chosen), daemon=True)
        self._thread.start()

    def answer(self, number: int, answer: ApprovalAnswer) -> None:
        """An answer names its question, so that a late click cannot approve the next command."""
        if self._asked.pop(number, None) is None:
            raise SessionBusy("That question was already answered.")
        self._answers.put(answer)

    def stop(self) -> None:
        self._stopping = True
        self._answers.put(None)
        if agent := self._agent:
            agent.stop()

    def wait(self) -> None:
        self._thread.join(SECONDS_TO_STOP)

    def _work(self, order: Order, workspace: Workspace | None, settings: dict[str, Any]) -> None:
        try:
            root = workspace.root if workspace else None
            with Agent(root, on_event=self._emit, approve=self._approve, **settings) as agent:
                self._agent = agent
                if order.question is None:
                    agent.continue_turn()
                else:
                    agent.ask(order.question)
        except Exception as error:
            self.events.append({"type": "Refused", "text": describe_failure(error)})
        finally:
            self._agent, self.finished = None, True

    def _emit(self, event: Event) -> None:
        self.events.append(event_json(event))
        agent = self._agent
        if agent and isinstance(event, TurnStarted):
            (so_far,) = read_turns(agent.database, event.session, event.turn)
            if so_far["nodes"]:
                self.events.append({"type": "Continued", "report": so_far})
        if agent and self._stopping:
            # The agent forgets a stop that came before its turn began.
            agent.stop()
            # A download looks at nothing but its listener.
            if isinstance(event, Progress) and threading.current_thread() is self._thread:
                raise Cancelled

    def _approve(self, request: ApprovalRequest) -> ApprovalAnswer:
        number = len(self.events)
        self._asked[number] = request
        self.events.append({"type": "ApprovalAsked", "number": number, "request": request})
        answer = self._answers.get()
        self._asked.pop(number, None)
        self.events.append({"type": "ApprovalAnswered", "answer": answer})
        if answer is None:
            raise Cancelled
        return answer


class Runs:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._settings = workspace, settings
        self._runs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def start(self, order: Order, session: str, *, is_stored: bool) -> Run:
        """A stored session goes on in its own project."""
        with self._lock:
            if order.id in self._runs:
                return self._runs[order.id]
            if any(run.session == session and not run.finished for run in self._runs.values()):
                raise SessionBusy("A turn is already running in this session. Wait for it, or stop it.")
            # Old runs stay known by their id, and the record has all that their events held.
            for old in [run for run in self._runs.values() if run.finished][:-FINISHED_RUNS_KEPT]:
                old.events = []
            run = Run(order, session, None if is_stored else self._workspace, self._settings)
            self._runs[order.id] = run
            return run

    def get(self, name: str) -> Run:
        if name not in self._runs:
            raise UsageError("That turn is not running here. Reload the page.")
        return self._runs[name]

    def running(self) -> dict[str, Run]:
        """By session."""
        with self._lock:
            return {run.session: run for run in self._runs.values() if not run.finished}

    def close(self) -> None:
        running = self.running().values()
        for run in running:
            run.stop()
        for run in running:
            run.wait()


def describe_failure(error: Exception) -> str:
    return str(error) if isinstance(error, HandrailError) else f"Unexpected {type(error).__name__}: {error}"
