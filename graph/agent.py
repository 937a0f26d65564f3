"""The public Python API: an agent that holds one session at a time."""

import logging
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..core.approvals import Approver, decline
from ..core.edits import EditDecider, keep_edit
from ..core.errors import Cancelled, HandrailError, SessionError, ToolError, UsageError
from ..core.events import Emit, Event, Notice, TurnFinished, TurnStarted, ignore
from ..core.masking import mask
from ..core.model import Model
from ..core.ports import MAX_MESSAGE_CHARS, Message
from ..core.report import TurnReport
from ..core.settings import load_settings
from ..core.text import printable
from ..sessions.beginning import begin_turn, unfinished_turn
from ..sessions.database import open_database
from ..sessions.entries import End, Stop, first_state, is_current
from ..sessions.forking import fork_session
from ..sessions.listing import (
    Session,
    answer_change,
    find_session,
    get_session,
    list_sessions,
    new_id,
    new_session,
    session_change,
)
from ..sessions.reports import build_report, to_store
from ..sessions.turns import StoredTurn
from ..skills.catalog import load_skills
from ..tools.run_command import MAX_COMMAND_CHARS
from ..tools.tool import ToolContext
from ..tools.toolbox import Toolbox, open_toolbox
from ..tools.workspace import Workspace
from .clock import Clock
from .hiding import hider
from .recording import RecordingPorts
from .running import compile_graph, run_graph

if TYPE_CHECKING:
    from ..edits.history import Edits
    from ..models.catalog import Offer

_log = logging.getLogger(__name__)


class Agent:
    """Answers questions about one project. Keyword settings are those of `load_settings`.

    With `session=`, that session goes on in its own project, or in `workspace` if one is given.
    """

    def __init__(
        self,
        workspace: Path | str | None = None,
        *,
        on_event: Emit = ignore,
        approve: Approver = decline,
        decide_edit: EditDecider = keep_edit,
        choose_model: "Callable[[Sequence[Offer]], str | None] | None" = None,
        chat_model: Model | None = None,
        **settings: Any,
    ) -> None:
        self.settings = load_settings(**settings)
        self._on_event = on_event
        self._clock = Clock()
        self._approve = approve
        self._decide_edit = decide_edit
        self._choose_model = choose_model
        self._model = chat_model
        self._connecting = threading.Lock()
        self._stop = threading.Event()
        self._hide = hider(self.settings)
        self._toolbox: Toolbox | None = None
        self._tool_resources = ExitStack()
        with ExitStack() as resources:
            self.database = resources.enter_context(open_database(self.settings))
            resources.enter_context(self._tool_resources)
            named = self.settings.session
            self.session = new_id(self.database) if named is None else named
            stored = self._stored()
            self.workspace = _home(stored) if stored and workspace is None else Workspace(workspace or ".")
            self.pins: list[str] = stored["pins"] if stored else []
            # The session that was last found stored.
            self._seen = self.session if stored else None
            self._graph = compile_graph(self.database.saver)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def toolbox(self) -> Toolbox:
        if self._toolbox is None:
            context = ToolContext(self.workspace, self.settings, self._emit, self._stop)
            self._toolbox = self._tool_resources.enter_context(open_toolbox(context))
        return self._toolbox

    def connect(self) -> Model:
        """The model, which is found, started or downloaded on first use. Raises `ModelError`."""
        with self._connecting:
            if self._model is None:
                self._model = self._find_model(self.settings.model)
            return self._model

    def use_model(self, name: str) -> None:
        """Answer later turns with another model. If it cannot be had, the current one stays."""
        with self._connecting:
            self._model = self._find_model(name)
            self.settings = self.settings.model_copy(update={"model": name})

    def disconnect(self, model: str | None) -> None:
        """Let the next turn find its model anew: the one named, or else the default."""
        with self._connecting:
            self._model = None
            self.settings = self.settings.model_copy(update={"model": model})

    def ask(self, question: str, *, piped: str = "") -> TurnReport:
        """Run one turn. A model's failure or Ctrl-C comes back as a `failed` or `cancelled` report."""
        # A skill of that name keeps it.
        if (slash := re.match(r"\s*/fix(?:\s+|$)", question)) and not load_skills(self.workspace).find("fix"):
            return self.fix(question[slash.end() :], piped=piped)
        return self._begin(self._message(question, piped))

    def fix(self, text: str = "", *, check: str = "", piped: str = "") -> TurnReport:
        """Run one turn that tries to make the check pass. The default check is the project's tests."""
        if len(check) > MAX_COMMAND_CHARS or "\0" in check:
            raise UsageError(f"A check is a command of up to {MAX_COMMAND_CHARS:,} characters, with no NUL.")
        message = self._message(f"/fix {text}", piped)
        return self._begin({**message, "check": mask(self._hide(check.strip()))})

    @property
    def edits(self) -> "Edits":
        """This project's edits, to list, apply and undo."""
        from ..edits.history import Edits

        return Edits(self.workspace.root)

    def stop(self) -> None:
        """Cancel the running turn, from any thread."""
        self._stop.set()

    def unfinished(self) -> str | None:
        """The question of the last turn, if it was cut off and can go on. A new question drops that turn."""
        turn = self._unfinished_turn()
        return turn.start()["message"]["question"] if turn and is_current(turn.start()) else None

    def continue_turn(self) -> TurnReport:
        """Go on with the unfinished turn from its last finished node."""
        with self._hold():
            turn = self._unfinished_turn()
            if turn is None:
                raise UsageError("This session has no unfinished turn to continue.")
            if not is_current(turn.start()):
                raise UsageError(
                    "That turn began under another version of Handrail, so it cannot go on. Ask it again."
                )
            turn.reopen()
            self.database.put(session_change({**turn.session, "updated": time.time()}))
            return self._run(turn)

    def reset(self, name: str | None = None) -> None:
        """Start a new session in the same project."""
        self.session, self.pins, self._seen = name or new_id(self.database), [], None

    def resume(self, session: str) -> None:
        """Move to a stored session, and to its project."""
        stored = get_session(self.database, session)
        if stored["workspace"] != self._root:
            self.workspace = _home(stored)
            self._tool_resources.close()
            self._toolbox = None
        self.session, self.pins, self._seen = session, stored["pins"], session

    def resume_latest(self) -> bool:
        """Move to this project's last session. False when it has none."""
        sessions = list_sessions(self.database, workspace=self._root)
        if sessions:
            self.resume(sessions[0]["id"])
        return bool(sessions)

    def undo(self) -> str | None:
        """Move to a fork without the last turn, and give that turn's question."""
        message = self._step_back()
        return message["question"] if message else None

    def retry(self) -> TurnReport:
        """Ask the last question again, in a fork without its first answer."""
        message = self._step_back()
        if message is None:
            raise UsageError("There is no turn to retry yet.")
        return self._begin(message)

    def pin(self, path: Path | str) -> None:
        """Bring a file into every later turn."""
        try:
            self.workspace.read_text(str(path))
        except ToolError as error:
            raise UsageError(f"Cannot pin it: {error}") from None
        self._set_pins(list(dict.fromkeys([*self.pins, self._pin_name(path)])))

    def unpin(self, path: Path | str) -> None:
        name = self._pin_name(path)
        if name not in self.pins:
            raise UsageError(f"{path} is not pinned. Pinned: {', '.join(self.pins) or 'nothing'}.")
        self._set_pins([pin for pin in self.pins if pin != name])

    @property
    def _root(self) -> str:
        return str(self.workspace.root)

    def _emit(self, event: Event) -> None:
        self._clock.watch(event)
        self._on_event(event)

    def _stored(self) -> Session | None:
        return find_session(self.database, self.session)

    def _unfinished_turn(self) -> StoredTurn | None:
        session = self._stored()
        return unfinished_turn(self.database, session, self._root) if session else None

    def _find_model(self, name: str | None) -> Model:
        # The clients are slow to import, and an agent that is given its model needs none.
        from ..models.connect import connect

        return connect(self.settings.model_copy(update={"model": name}), self._emit, self._choose_model)

    def _hold(self) -> AbstractContextManager[None]:
        def check_stop() -> None:
            if self._stop.is_set():
                raise SessionError(f"Stopped while waiting for session {self.session}.")

        self._stop.clear()
        return self.database.hold(self.session, emit=self._emit, check=check_stop)

    def _message(self, question: str, piped: str) -> Message:
        size = len(question) + len(piped)
        if size > MAX_MESSAGE_CHARS:
            raise UsageError(
                f"The message has {size:,} characters, over the limit of {MAX_MESSAGE_CHARS:,}. "
                "Save the text in the project and name the file, or send the part that matters."
            )
        question, piped = (mask(self._hide(printable(text))) for text in (question, piped))
        if not question.strip():
            raise UsageError("The message is empty. Ask a question about the project.")
        return {"question": question.strip("\n").rstrip(), "piped": piped}

    def _begin(self, message: Message) -> TurnReport:
        with self._hold():
            session = self._stored()
            if session is None:
                if self._seen == self.session:
                    self._emit(Notice(f"Session {self.session} was deleted or renamed, so it starts anew."))
                session = new_session(self.session, self._root)
            return self._run(begin_turn(self.database, session, message, self._root, list(self.pins)))

    def _run(self, turn: StoredTurn) -> TurnReport:
        end = self._attempt(turn)
        self._stop.clear()
        entries = turn.entries()
        entries["end"] = end
        report = build_report(self.session, turn.state(), entries)
        with self.database.durably():
            self.database.put(
                turn.change("end", end),
                turn.change("report", to_store(report)),
                answer_change(turn.session, turn.number, "" if end["stop"] else report["answer"]),
            )
        if end["stop"] is None:
            turn.drop_pending_writes()
        self._seen = self.session
        self._emit(TurnFinished(report))
        return report

    def _attempt(self, turn: StoredTurn) -> End:
        """Run the graph as far as it gets. Only a failure to save is raised."""
        ports: RecordingPorts | None = None
        stop: Stop | None = None
        began = 0.0
        try:
            start = turn.start()
            self._emit(TurnStarted(self.session, turn.number, start["message"]["question"]))
            ports = RecordingPorts(
                turn, self.toolbox, self.connect(), self._approve, self._decide_edit, self._hide, self._clock
            )
            began = time.monotonic()
            with self.database.saving():
                run_graph(self._graph, turn.config, ports, None if turn.saved_state() else first_state(start))
        except (KeyboardInterrupt, Cancelled):
            stop = {"status": "cancelled", "reason": "The turn was cancelled."}
        except SessionError:
            raise
        except HandrailError as error:
            stop = {"status": "failed", "reason": mask(self._hide(str(error)))}
        except Exception as error:
            _log.debug("The turn failed", exc_info=True)
            reason = f"The turn met an unexpected error ({type(error).__name__}: {error}). Try it again."
            stop = {"status": "failed", "reason": mask(self._hide(reason))}
        if ports is None or not began:
            return {"seconds": 0.0, "stop": stop}
        earlier = ports.entries["end"]["seconds"] if "end" in ports.entries else 0.0
        return {"seconds": round(earlier + time.monotonic() - began - ports.seconds_waited, 3), "stop": stop}

    def _step_back(self) -> Message | None:
        session = self._stored()
        if session is None or not session["turns"]:
            return None
        message = StoredTurn(self.database, session, session["turns"]).start()["message"]
        here: Session = {**session, "workspace": self._root}
        self.session = fork_session(self.database, here, session["turns"] - 1)["id"]
        self._set_pins(self.pins)
        return message

    def _pin_name(self, path: Path | str) -> str:
        real = (self.workspace.root / path).resolve()
        return self.workspace.relative(real) if real.is_relative_to(self.workspace.root) else str(path)

    def _set_pins(self, pins: list[str]) -> None:
        with self._hold():
            if session := self._stored():
                self.database.put(session_change({**session, "pins": pins}))
        self.pins = pins


def _home(session: Session) -> Workspace:
    if not Path(session["workspace"]).is_dir():
        raise SessionError(
            f"The project of session {session['id']} is no longer at {session['workspace']}. "
            f"Give its new place: handrail chat --session {session['id']} -C FOLDER"
        )
    return Workspace(session["workspace"])
