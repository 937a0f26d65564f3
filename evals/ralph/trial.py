"""One draft put through the real graph, with real tools and no model."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handrail.core.model import ModelReply, ModelRequest
from handrail.core.report import Review
from handrail.graph.agent import Agent

from ..answers.systems import default_settings
from .cases import Case

NO_DECISION: dict[str, dict[str, Any]] = {
    "skill": {"skill": "none"},
    "plan": {"goal": "Answer", "steps": [], "requires_tools": False},
    "select": {"tool": None, "args": {}, "use_tool": False, "reason": ""},
}


class FixedDraft:
    """A model that decides nothing and always writes `text`."""

    name = "fixed-draft"
    window = 4096

    def __init__(self, text: str) -> None:
        self.text = text
        self.draft_prompts: list[str] = []

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        if request["purpose"] == "draft":
            self.draft_prompts.append("\n".join(message["content"] for message in request["messages"]))
        text = self.text if request["purpose"] == "draft" else json.dumps(NO_DECISION[request["purpose"]])
        on_text(text)
        return {"text": text, "complete": True, "prompt_tokens": 0, "output_tokens": 0, "seconds": 0.0}

    def warm(self) -> None:
        """There is nothing to load."""


@dataclass(frozen=True)
class Trial:
    case: Case
    review: Review | None
    """The first verdict. None when the turn was settled without a draft."""
    had_evidence: bool
    """Whether the drafter was shown the lines that the right answer rests on."""

    @property
    def rejected(self) -> bool:
        return self.review is not None and self.review["verdict"] == "RETRY"


def try_draft(case: Case, root: Path, scratch: Path) -> Trial:
    model = FixedDraft("See above.")
    with Agent(root, chat_model=model, **default_settings(scratch, review="checks")) as agent:
        agent.reset()
        for turn in case.question.earlier:
            agent.ask(turn)
        model.text, model.draft_prompts = case.text, []
        report = agent.ask(case.question.question)
    if report["status"] == "cancelled":
        raise KeyboardInterrupt
    if report["status"] == "failed":
        raise RuntimeError(f"{case.question.id}: {report['answer']}")
    if not model.draft_prompts:
        return Trial(case, None, had_evidence=False)
    shown = all(place.text in model.draft_prompts[0] for place in case.question.gold)
    return Trial(case, report["reviews"][0], shown)
