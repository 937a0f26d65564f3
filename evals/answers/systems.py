"""Everything that answers questions: Handrail and the peers."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from handrail.core.model import Model
from handrail.core.settings import Settings, TurnSettings
from handrail.graph.agent import Agent
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

from .asked import SEED, Asked
from .peers.bm25 import index_of
from .peers.one_call import OneCall
from .results import Answer, finding_line

SYSTEMS = ("handrail", "bm25", "create-agent", "needed-lines")

Conversation = Callable[[str], Answer]


def handrail_settings(run: Path, changes: Mapping[str, str]) -> dict[str, Any]:
    """The defaults, whatever the user's own configuration says, with sessions kept in the run's folder."""
    # These three follow the model, unless they are given.
    fixed = TurnSettings(seed=SEED).model_dump(exclude={"can_think", "context_tokens", "window"})
    return {**fixed, "database": str(run / "sessions.db"), **changes}


def can_answer(system: str, question: Asked) -> bool:
    return system != "needed-lines" or question.deciding_excerpts() is not None


@contextmanager
def conversation(
    system: str, model: Model, question: Asked, settings: Mapping[str, Any]
) -> Generator[Conversation]:
    """A new conversation about the question's project, which is indexed by the time that it is given."""
    root = question.root
    if system == "handrail":
        _index(root)
        with Agent(root, chat_model=model, **settings) as agent:
            agent.reset()
            yield partial(_ask, agent)
    elif system == "create-agent":
        # LangChain's agents take a second to import.
        from .peers.agent import AgentPeer

        _index(root)
        yield AgentPeer(model, root)
    elif system == "bm25":
        yield OneCall(model, index_of(root).excerpts)
    else:
        needed = question.deciding_excerpts() or []

        def find(turns: list[str]) -> list[str]:
            """Only the last turn has labelled lines. An earlier one is answered as `bm25` would."""
            return needed if len(turns) > len(question.earlier) else index_of(root).excerpts(turns)

        yield OneCall(model, find)


def _ask(agent: Agent, turn: str) -> Answer:
    report = agent.ask(turn)
    if report["status"] == "cancelled":
        raise KeyboardInterrupt
    return Answer(
        answer=report["answer"],
        status=report["status"],
        findings=[finding_line(finding) for finding in report["findings"]],
        sources=[f"{source['path']}:{source['line']}" for source in report["sources"]],
        tool_calls=[f"{call['tool']} {call['args']}" for call in report["tool_calls"]],
        reviews=[" ".join(map(str, review.values())) for review in report["reviews"]],
        session=report["session"],
    )


@cache
def _index(root: Path) -> None:
    toolbox = Toolbox(ToolContext(Workspace(root), Settings()))
    toolbox.run({"tool": "search_project", "args": {"query": "how the project starts"}, "reason": ""})
