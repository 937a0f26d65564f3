"""Turns that run in the background. A page only watches one, so a reload neither ends nor repeats it."""

import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from pydantic import BaseModel, Field

from ..core.approvals import ApprovalAnswer, ApprovalRequest
from ..core.errors import Cancelled, HandrailError, UsageError
from ..core.events import Event, Progress, TurnStarted, event_json
from ..core.settings import Settings
from ..graph.agent import Agent
from ..graph.slash import parse_command, plain_path, run_message
from ..sessions.database import SessionBusy
from ..sessions.listing import find_session, new_session, session_change
from ..sessions.record import read_turns
from .agents import Agents

FINISHED_RUNS_KEPT = 20
SECONDS_TO_STOP = 10


class Order(BaseModel, extra="forbid"):
    """What a page asks for. It picks the `id`, so that a request that is sent again starts nothing."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    session: str | None = None
    key: str | None = None
    """That of the stored session which the page shows. If the name no longer leads to it, nothing runs."""
    question: str | None
    """A message, or one of the chat's commands. None is `/continue`."""
    model: str | None = None


class Run:
    """Its own events are `Continued`, `ApprovalAsked`, `ApprovalAnswered`, `Undone` and `Refused`."""

    def __init__(self, order: Order, session: str, root: Path, agents: Agents) -> None:
        self.id, self.session = order.id, session
        self.events: list[dict[str, Any]] = []
        self.finished = False
        self._agent: Agent | None = None
        self._stopping = False
        self._asked: dict[int, ApprovalRequest] = {}
        self._answers = SimpleQueue[ApprovalAnswer | None]()
        self._thread = threading.Thread(target=self._work, args=(order, root, agents), daemon=True)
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

    def _work(self, order: Order, root: Path, agents: Agents) -> None:
        try:
            with agents.lend(root, self.session, order.model, self._emit, self._approve) as agent:
                self._agent = agent
                try:
                    self._carry_out(agent, "/continue" if order.question is None else order.question)
                finally:
                    # A late stop must not reach the next turn that this agent runs.
                    self._agent = None
        except Exception as error:
            self.events.append({"type": "Refused", "text": describe_failure(error)})
        finally:
            self.finished = True

    def _carry_out(self, agent: Agent, text: str) -> None:
        match parse_command(text):
            case "undo", _:
                if (question := agent.undo()) is None:
                    raise UsageError("There is no turn to undo yet.")
                self.events.append({"type": "Undone", "session": agent.session, "question": question})
            case "pin", "":
                raise UsageError("Name the file to keep in every turn: /pin PATH")
            case "pin", path:
                agent.pin(plain_path(path))
                _keep_pins(agent)
            case "unpin", path:
                for pin in [plain_path(path)] if path else list(agent.pins):
                    agent.unpin(pin)
                _keep_pins(agent)
            case _:
                run_message(agent, text)

    def _emit(self, event: Event) -> None:
        self.events.append(event_json(event))
        agent = self._agent
        if agent and isinstance(event, TurnStarted):
            # A retry has moved to a fork.
            self.session = event.session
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
    def __init__(self, settings: Settings) -> None:
        self._agents = Agents(settings)
        self._runs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def start(self, order: Order, session: str, root: Path) -> Run:
        with self._lock:
            if order.id in self._runs:
                return self._runs[order.id]
            if any(run.session == session and not run.finished for run in self._runs.values()):
                raise SessionBusy("A turn is already running in this session. Wait for it, or stop it.")
            # Old runs stay known by their id, and the record has all that their events held.
            for old in [run for run in self._runs.values() if run.finished][:-FINISHED_RUNS_KEPT]:
                old.events = []
            run = Run(order, session, root, self._agents)
            self._runs[order.id] = run
            return run

    def find(self, name: str) -> Run | None:
        return self._runs.get(name)

    def get(self, name: str) -> Run:
        if name not in self._runs:
            raise UsageError("That turn is not running here. The server may have been started anew.")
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
        self._agents.close()


def _keep_pins(agent: Agent) -> None:
    """Only the store lasts from one request to the next, so a session with no turn is stored for its pins."""
    with agent.database.hold(agent.session):
        if not find_session(agent.database, agent.session):
            session = new_session(agent.session, str(agent.workspace.root))
            agent.database.put(session_change({**session, "pins": agent.pins}))


def describe_failure(error: Exception) -> str:
    return str(error) if isinstance(error, HandrailError) else f"Unexpected {type(error).__name__}: {error}"
