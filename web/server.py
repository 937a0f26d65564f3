"""The server: one socket on loopback, the page's files and its data."""

import mimetypes
import secrets
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..core.errors import UsageError
from ..core.settings import Settings
from ..sessions.database import open_database
from ..tools.workspace import Workspace
from .api import Api, error_response
from .guard import Guard, same_secret
from .runs import Runs

HOST = "127.0.0.1"
STATIC = Path(__file__).with_name("static")


class WebServer:
    """Listens once it is made, and answers once it runs. Leaving it stops the turns that are running."""

    def __init__(self, workspace: Workspace, settings: Settings, port: int = 0) -> None:
        with ExitStack() as resources:
            self._socket = resources.enter_context(_listen(port))
            database = resources.enter_context(open_database(settings))
            runs = resources.enter_context(closing(Runs(settings)))
            self._resources = resources.pop_all()
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self.url = f"http://{HOST}:{port}/?token={token}"
        self.opening_url = f"http://{HOST}:{port}/open/{self._ticket}"
        """Leads to `url`, once. A browser's command line is visible to other users, so it gets this one."""
        # Some systems map this ending to plain text, and a browser then refuses the modules.
        mimetypes.add_type("text/javascript", ".js")
        app = Starlette(
            routes=[
                Route("/", _page),
                Route("/open/{ticket}", self._open),
                Mount("/static", StaticFiles(directory=STATIC)),
                Mount("/api", routes=Api(workspace, settings, database, runs).routes()),
            ],
            exception_handlers={Exception: error_response},
        )
        config = uvicorn.Config(
            Guard(app, port, token),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            # An open page always has a request waiting for events.
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._resources.close()

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, from any thread."""
        self._server.should_exit = True

    async def _open(self, request: Request) -> Response:
        if not (self._ticket and same_secret(request.path_params["ticket"], self._ticket)):
            return RedirectResponse("/")
        self._ticket = None
        return RedirectResponse(self.url)


async def _page(_request: Request) -> Response:
    return FileResponse(STATIC / "index.html")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(
            f"Cannot use port {port}: {error.strerror}. Leave --port out to get a free one."
        ) from None
