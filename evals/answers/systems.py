"""Everything that answers questions: Handrail, its variants and the peers."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from handrail.core.events import DraftText, Event, NodeStarted, Reviewed
from handrail.core.settings import TurnSettings
from handrail.graph.agent import Agent
from handrail.models.client import StreamingModel

from ..native import tool_calling_model
from .dataset import SEED, Question
from .peers import MAX_REPLY_TOKENS, TEMPERATURE
from .peers.agent import AgentPeer
from .peers.bm25 import Bm25Peer
from .results import Attempt, Draft
from .reuse import ReusingModel

System = Callable[[Question], Attempt]

# `handrail` itself is the review mode `auto`.
VARIANTS: dict[str, dict[str, Any]] = {
    "handrail": {},
    "review-checks": {"review": "checks"},
    "review-model": {"review": "model"},
    "review-off": {"review": "off"},
    "rules-off": {"rules": False},
}
PEERS = ("bm25", "create-agent")
SYSTEMS = (*VARIANTS, *PEERS)


@contextmanager
def open_system(name: str, model: StreamingModel, folder: Path) -> Generator[System]:
    if name == "create-agent":
        with tool_calling_model(
            model, temperature=TEMPERATURE, seed=SEED, max_tokens=MAX_REPLY_TOKENS
        ) as chat:
            yield AgentPeer(chat)
    elif name == "bm25":
        yield Bm25Peer(ReusingModel(model, folder))
    else:
        yield Handrail(ReusingModel(model, folder), folder, VARIANTS[name])


def default_settings(folder: Path, **changes: Any) -> dict[str, Any]:
    """Settings that the user's own configuration cannot move, with sessions kept in the results folder."""
    fixed = TurnSettings(seed=SEED, **changes).model_dump()
    return fixed | {"database": str(folder / "sessions.db")}


class DraftWatcher:
    """Collects one turn's drafts and verdicts from its events."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.restart()

    def restart(self) -> None:
        self.start = self._clock()
        self.first_word: float | None = None
        self.drafts: list[Draft] = []

    def __call__(self, event: Event) -> None:
        if event == NodeStarted("draft"):
            self.drafts.append(Draft())
        elif isinstance(event, DraftText) and self.drafts:
            self.drafts[-1].text += event.text
            if event.text.strip() and self.first_word is None:
                self.first_word = self._clock()
        elif isinstance(event, Reviewed) and self.drafts:
            self.drafts[-1].verdict = event.review["verdict"]
            self.drafts[-1].feedback = event.review["feedback"]


class Handrail:
    def __init__(self, model: ReusingModel, folder: Path, changes: dict[str, Any]) -> None:
        self._model = model
        self._settings = default_settings(folder, window=model.window, **changes)

    def __call__(self, question: Question) -> Attempt:
        watcher = DraftWatcher(self._model.clock)
        with Agent(question.root, on_event=watcher, chat_model=self._model, **self._settings) as agent:
            agent.reset()
            for turn in question.earlier:
                agent.ask(turn)
            watcher.restart()
            report = agent.ask(question.question)
            end = self._model.clock()
        if report["status"] == "cancelled":
            raise KeyboardInterrupt
        return Attempt(
            answer=report["answer"],
            status=report["status"],
            model_calls=report["usage"]["model_calls"],
            prompt_tokens=report["usage"]["prompt_tokens"],
            output_tokens=report["usage"]["output_tokens"],
            seconds=end - watcher.start,
            first_word_seconds=(watcher.first_word or end) - watcher.start,
            tool_calls=[f"{call['tool']} {call['args']}" for call in report["tool_calls"]],
            drafts=watcher.drafts,
        )
