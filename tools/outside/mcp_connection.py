"""Talking to MCP servers. The SDK is asynchronous, so it runs on one background thread."""

import json
import logging
import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO, cast

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from ...core.errors import ToolError
from ...core.folders import data_folder, private_file
from ...core.masking import mask
from ...core.text import clip
from ..tool import ToolContext
from .mcp_config import ConfiguredServer
from .results import finishes, too_slow

START_SECONDS = 60
MAX_PAGES = 50
CAUSE_CHARS = 300
LOGGED_LINES = 1000
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")

# With no handler, Python prints the SDK's tracebacks for each stray line that a server writes.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    """One server. After it hangs or dies, the next call starts it again."""

    def __init__(self, server: ConfiguredServer, portal: BlockingPortal, stderr: TextIO) -> None:
        self.server = server
        self.secrets: list[str] = []
        self._portal, self._stderr = portal, stderr
        self._start()

    def tools(self, context: ToolContext) -> list[types.Tool]:
        return self._wait_until_ready(context)[1]

    def call(self, context: ToolContext, tool: str, args: dict[str, Any]) -> tuple[str, bool]:
        """The result as text, and whether the tool succeeded."""
        if self._running.done():
            self._start()
        client = self._wait_until_ready(context)[0]
        calling = self._portal.start_task_soon(client.call_tool, tool, args)
        try:
            if not finishes(calling, context, context.settings.command_timeout):
                raise self._end(too_slow(context))
        finally:
            calling.cancel()
        if error := calling.exception():
            if isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED:
                return f"The MCP server {self.server.name} refused the call: {self._cause(error)}", False
            raise self._end(f"failed during the call: {self._cause(error)}")
        return _text(calling.result()), not calling.result().is_error

    def _start(self) -> None:
        self._started = time.monotonic()
        self._ready: Future[tuple[Client, list[types.Tool]]] = Future()
        self._running = self._portal.start_task_soon(self._keep_open, self._ready)

    def _wait_until_ready(self, context: ToolContext) -> tuple[Client, list[types.Tool]]:
        allowed = min(START_SECONDS, max(context.settings.command_timeout, 1))
        if not finishes(self._ready, context, self._started + allowed - time.monotonic()):
            raise self._end(f"did not start in {allowed:g} s")
        if error := self._ready.exception():
            raise self._end(f"did not start: {self._cause(error)}")
        return self._ready.result()

    def _end(self, what_happened: str) -> ToolError:
        self._running.cancel()
        if self.server.entry.url:
            advice = "Check its `url` and `headers`."
        elif output := self._latest_output():
            private_file(self._log).write_text(output, encoding="utf-8")
            advice = f"Its output is in {self._log}."
        else:
            advice = "Check its `command` and `args`."
        return ToolError(f"The MCP server {self.server.name} {what_happened}. {advice}")

    async def _keep_open(self, ready: Future[tuple[Client, list[types.Tool]]]) -> None:
        try:
            async with self._client() as client:
                ready.set_result((client, await _list_tools(client)))
                await anyio.sleep_forever()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)

    @asynccontextmanager
    async def _client(self) -> AsyncGenerator[Client]:
        entry, expand = self.server.entry, self.server.expand
        self.secrets = self.server.secrets()
        if entry.url:
            url = expand(entry.url)
            async with (
                httpx2.AsyncClient(
                    headers={name: expand(value) for name, value in entry.headers.items()},
                    timeout=httpx2.Timeout(START_SECONDS, read=None),
                    trust_env=httpx2.URL(url).host not in LOOPBACK_HOSTS,
                ) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):
                yield client
            return
        # The SDK passes on only PATH, HOME and the like, so Handrail's key and database URL stay here.
        parameters = StdioServerParameters(
            command=expand(entry.command or ""),
            args=[expand(argument) for argument in entry.args],
            env=self.server.environment(),
            cwd=self.server.folder,
        )
        self._stderr.truncate(0)
        async with Client(stdio_client(parameters, errlog=self._stderr)) as client:
            yield client

    def _latest_output(self) -> str:
        """Masked with the lines before it, since the end of a key does not show that it is one."""
        self._stderr.seek(0)
        masked = mask("".join(deque(self._stderr, 2 * LOGGED_LINES)), known=self.secrets)
        return "".join(masked.splitlines(keepends=True)[-LOGGED_LINES:])

    @property
    def _log(self) -> Path:
        return data_folder() / "mcp" / (re.sub(r"[^\w-]", "_", self.server.name)[:100] + ".log")

    def _cause(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = cast("BaseExceptionGroup[BaseException]", error).exceptions[0]
        if isinstance(error, OSError) and error.filename:
            return f"{error.filename}: {error.strerror}"
        # An address may hold a key.
        said = re.sub(r"\w+://\S+", "its address", mask(str(error), known=self.secrets))
        return clip(said, CAUSE_CHARS).rstrip(".") or type(error).__name__


@contextmanager
def open_connections(servers: Sequence[ConfiguredServer]) -> Generator[list[Connection]]:
    with ExitStack() as files, start_blocking_portal() as portal:

        def stderr() -> TextIO:
            """A server may print its keys, so only what has been masked gets a name on the disk."""
            return files.enter_context(TemporaryFile("a+", encoding="utf-8", errors="replace"))

        try:
            yield [Connection(server, portal, stderr()) for server in servers]
        finally:
            portal.call(portal.stop, True)


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(MAX_PAGES if client.server_capabilities.tools else 0):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        # A cursor is opaque, and may be empty. A server that gives the same one again has no more.
        if page.next_cursor in (None, cursor):
            break
        cursor = page.next_cursor
    return list(tools.values())


def _text(result: types.CallToolResult) -> str:
    parts: list[str] = []
    for block in result.content:
        match block:
            case (
                types.TextContent(text=text)
                | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
            ):
                parts.append(text)
            case types.ResourceLink():
                parts.append(f"{block.name}: {block.uri}")
            case _:
                parts.append(f"[{block.type} left out]")
    if not parts and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(parts)
