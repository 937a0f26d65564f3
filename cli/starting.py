"""Opening the agent for `ask` and the chat."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import UsageError
from ..core.events import Emit, Notice
from .edit_view import ask_about_edit
from .questions import ask_approval, can_ask, choose_model

if TYPE_CHECKING:
    from ..graph.agent import Agent


@contextmanager
def open_agent(workspace: Path | None, emit: Emit, latest: bool, flags: dict[str, Any]) -> Generator["Agent"]:
    if latest and flags.get("session"):
        raise UsageError("-c and --session both choose the session. Give one of them.")
    # This import takes a second, so it waits until the live line is on the screen.
    from ..graph.agent import Agent

    choose = choose_model if can_ask() else None
    with Agent(
        workspace,
        on_event=emit,
        approve=ask_approval,
        decide_edit=ask_about_edit,
        choose_model=choose,
        **flags,
    ) as agent:
        if latest and not agent.resume_latest():
            emit(Notice("This project has no earlier session, so a new one starts."))
        yield agent
