"""The page's data, under /api/. A GET takes its arguments from the query, and a POST from a JSON body."""

import asyncio
import inspect
import json
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, PositiveInt, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..core.approvals import ApprovalAnswer
from ..core.errors import HandrailError, ModelError, SessionError, ToolError, UsageError
from ..core.settings import Settings
from ..edits.errors import EditError
from ..edits.history import Edits
from ..graph.mermaid import edges
from ..graph.verify import can_verify, verify_turn
from ..graph.wiring import EDITING
from ..sessions.database import Database, SessionBusy
from ..sessions.deleting import delete_sessions
from ..sessions.exporting import export_session, export_text
from ..sessions.forking import fork_session
from ..sessions.listing import Listed, find_session, get_session, list_sessions, listed, new_id
from ..sessions.record import read_records
from ..sessions.renaming import rename_session
from ..sessions.transcript import transcript
from ..sessions.turns import check_turn
from ..tools.workspace import Workspace
from . import places, views
from .runs import Order, Run, Runs, describe_failure

# The first that fits counts.
STATUS_CODES = {
    SessionBusy: 409,
    EditError: 409,
    SessionError: 404,
    ToolError: 403,
    UsageError: 400,
    ModelError: 502,
}
SECONDS_TO_WAIT_FOR_EVENTS = 15
SECONDS_BETWEEN_LOOKS = 0.04

Arguments = TypeVar("Arguments", bound=BaseModel)


class Search(BaseModel):
    search: str = ""


class OfSession(BaseModel):
    session: str


class FromTurn(OfSession):
    turn: PositiveInt = 1


class OfTurn(OfSession):
    turn: PositiveInt


class Place(OfSession):
    path: str
    line: PositiveInt = 1
    turn: PositiveInt | None = None


class OfCommit(OfTurn):
    commit: str


class Renaming(OfSession):
    name: str


class Exporting(OfSession):
    format: Literal["markdown", "json"] = "markdown"


class OfEdit(OfSession):
    edit: str


class EditAction(OfEdit):
    action: Literal["apply", "discard", "undo"]


class OfRun(BaseModel):
    run: str


class FromEvent(OfRun):
    after: int = 0


class Answer(OfRun):
    number: int
    answer: ApprovalAnswer


class Api:
    def __init__(self, workspace: Workspace, settings: Settings, database: Database, runs: Runs) -> None:
        self._workspace, self._settings, self._runs = workspace, settings, runs
        self._shared_database, self._lock = database, threading.Lock()

    def routes(self) -> list[BaseRoute]:
        return [
            _route("GET", "/setup", Search, lambda _: self._setup()),
            _route("GET", "/models", Search, lambda _: views.models_view(self._settings)),
            _route("GET", "/sessions", Search, self._sessions),
            _route("GET", "/session", FromTurn, self._session),
            _route("GET", "/steps", OfTurn, self._steps),
            _route("GET", "/file", Place, self._file),
            _route("GET", "/commit", OfCommit, self._commit),
            _route("GET", "/export", Exporting, self._export),
            _route("GET", "/edit", OfEdit, lambda it: self._edits(it).get(it.edit)),
            _route("POST", "/edit", EditAction, lambda it: getattr(self._edits(it), it.action)(it.edit)),
            _route("POST", "/rename", Renaming, self._rename),
            _route("POST", "/delete", OfSession, self._delete),
            _route("POST", "/verify", OfSession, self._verify),
            _route("POST", "/fork", OfTurn, self._fork),
            _route("POST", "/ask", Order, self._ask),
            _route("GET", "/events", FromEvent, self._events),
            _route(
                "POST", "/approve", Answer, lambda it: self._runs.get(it.run).answer(it.number, it.answer)
            ),
            _route("POST", "/stop", OfRun, lambda it: self._runs.get(it.run).stop()),
        ]

    @contextmanager
    def _database(self) -> Generator[Database]:
        """Requests run in several threads. A running turn has a connection of its own."""
        with self._lock:
            yield self._shared_database

    def _setup(self) -> dict[str, Any]:
        return {
            "workspace": str(self._workspace.root),
            "edges": [edge._asdict() for edge in edges()],
            "editing": [node.__name__ for node in EDITING],
            "caps": views.caps(self._settings.for_turn().model_dump()),
        }

    def _sessions(self, given: Search) -> list[Listed]:
        with self._database() as database:
            return listed(database, list_sessions(database, given.search))

    def _session(self, given: FromTurn) -> dict[str, Any]:
        # Looked up first: a run that ends in between is then in the record as well.
        run = self._runs.running().get(given.session)
        with self._database() as database:
            if run and not find_session(database, given.session):
                return {"session": None, "turns": [], "unfinished": False, "held_by": None, "run": run.id}
            view = views.session_view(database, get_session(database, given.session), given.turn)
        return {**view, "run": run.id if run else None}

    def _steps(self, given: OfTurn) -> dict[str, Any]:
        with self._database() as database:
            (record,) = read_records(database, given.session, given.turn)
        return views.steps_view(record)

    def _file(self, given: Place) -> dict[str, Any]:
        with self._database() as database:
            root = get_session(database, given.session)["workspace"]
            record = read_records(database, given.session, given.turn)[0] if given.turn else None
        return places.file_view(Workspace(root), given.path, given.line, record)

    def _commit(self, given: OfCommit) -> dict[str, Any]:
        with self._database() as database:
            root = get_session(database, given.session)["workspace"]
            (record,) = read_records(database, given.session, given.turn)
        return places.commit_view(Workspace(root), given.commit, record)

    def _edits(self, given: OfSession) -> Edits:
        with self._database() as database:
            return Edits(Workspace(get_session(database, given.session)["workspace"]).root)

    def _export(self, given: Exporting) -> dict[str, str]:
        with self._database() as database:
            export = export_session(database, given.session)
        return {"text": export_text(export) if given.format == "json" else transcript(export)}

    def _rename(self, given: Renaming) -> dict[str, str]:
        with self._database() as database:
            return {"session": rename_session(database, given.session, given.name)["id"]}

    def _delete(self, given: OfSession) -> dict[str, list[str]]:
        with self._database() as database:
            return {"deleted": delete_sessions(database, [given.session])}

    def _verify(self, given: OfSession) -> dict[str, Any]:
        with self._database() as database:
            records = read_records(database, given.session)
        return {
            "turns": sum(map(can_verify, records)),
            "passed_over": sum(not can_verify(record) for record in records),
            "difference": next(filter(None, map(verify_turn, records)), None),
        }

    def _fork(self, given: OfTurn) -> dict[str, str]:
        with self._database() as database:
            parent = get_session(database, given.session)
            check_turn(given.turn, parent["turns"], given.session)
            return {"session": fork_session(database, parent, given.turn)["id"]}

    def _ask(self, order: Order) -> dict[str, str]:
        run = self._runs.find(order.id) or self._start(order)
        return {"run": run.id, "session": run.session}

    def _start(self, order: Order) -> Run:
        with self._database() as database:
            name = order.session or new_id(database)
            stored = find_session(database, name)
        if order.key and order.key != (stored and stored["key"]):
            raise SessionError(f"Session {name} was deleted or renamed, so nothing was sent.")
        return self._runs.start(order, name, Path(stored["workspace"]) if stored else self._workspace.root)

    async def _events(self, given: FromEvent) -> dict[str, Any]:
        """Waits for news. The page says how much it has, so a dropped connection loses nothing."""
        run, deadline = self._runs.get(given.run), time.monotonic() + SECONDS_TO_WAIT_FOR_EVENTS
        while True:
            finished, events = run.finished, run.events[given.after :]
            if finished or events or time.monotonic() > deadline:
                return {"events": events, "finished": finished}
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)


def _route(method: str, path: str, shape: type[Arguments], handle: Callable[[Arguments], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            if method == "GET":
                given = shape.model_validate(dict(request.query_params))
            else:
                given = shape.model_validate_json(await request.body())
        except ValidationError as error:
            problem = error.errors()[0]
            return _json(
                {"error": f"Bad request: {' '.join(map(str, problem['loc']))}: {problem['msg']}."}, 400
            )
        try:
            if inspect.iscoroutinefunction(handle):
                return _json(await handle(given))
            return _json(await run_in_threadpool(handle, given))
        except HandrailError as error:
            return error_response(request, error)

    return Route(path, endpoint, methods=[method])


def error_response(_request: Request, error: Exception) -> Response:
    status = next((code for kind, code in STATUS_CODES.items() if isinstance(error, kind)), 500)
    return _json({"error": describe_failure(error)}, status)


def _json(value: Any, status: int = 200) -> Response:
    # Escaped to ASCII, since a file's name may hold a lone surrogate that UTF-8 cannot.
    return Response(json.dumps(value), status, media_type="application/json")
