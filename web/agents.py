"""Agents are kept between turns, so that the MCP servers that they started stay up."""

import threading
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.approvals import ApprovalAnswer, ApprovalRequest, Approver, decline
from ..core.events import Emit, Event, ignore
from ..core.settings import Settings
from ..graph.agent import Agent
from ..sessions.listing import find_session

MAX_IDLE = 4


class _Kept:
    """An agent's listeners are fixed when it is made, so they lead here, to whoever has it now."""

    def __init__(self, root: Path | None, session: str, settings: Settings) -> None:
        self.emit: Emit = ignore
        self.approve: Approver = decline
        given: dict[str, Any] = settings.model_dump(exclude_unset=True) | {"session": session}
        self.agent = Agent(root, on_event=self._emit, approve=self._approve, **given)

    def _emit(self, event: Event) -> None:
        self.emit(event)

    def _approve(self, request: ApprovalRequest) -> ApprovalAnswer:
        return self.approve(request)


class Agents:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._idle: list[_Kept] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(
        self, root: Path, session: str, model: str | None, emit: Emit, approve: Approver
    ) -> Generator[Agent]:
        """One that is in the session, and that nobody else has meanwhile."""
        # Given no folder, the agent says that the session's project has moved.
        folder = root if root.is_dir() else None
        kept = self._take(folder) or _Kept(folder, session, self._settings)
        kept.emit, kept.approve, agent = emit, approve, kept.agent
        try:
            agent.disconnect(model or self._settings.model)
            if find_session(agent.database, session):
                agent.resume(session)
            else:
                agent.reset(session)
            yield agent
        finally:
            kept.emit, kept.approve = ignore, decline
            self._keep(kept)

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for kept in idle:
            kept.agent.close()

    def _take(self, root: Path | None) -> _Kept | None:
        with self._lock:
            kept = next((one for one in reversed(self._idle) if one.agent.workspace.root == root), None)
            if kept:
                self._idle.remove(kept)
            return kept

    def _keep(self, kept: _Kept) -> None:
        with self._lock:
            self._idle.append(kept)
            oldest = self._idle.pop(0) if len(self._idle) > MAX_IDLE else None
        if oldest:
            oldest.agent.close()
