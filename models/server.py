"""Talking to a model server: the one HTTP set-up, what kind of server it is, and its failures in words."""

import json
import re
import ssl
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, cast
from urllib.parse import urlsplit

import httpx

from ..core.errors import ModelError
from ..core.text import clip, printable
from .errors import PromptTooLong, ServerDown, ServerRefused

CONNECT_SECONDS = 10
# Loading a model, reading a long prompt and converting weights can each be silent for minutes.
SLOW_WORK_SECONDS = 600

_TOO_LONG = re.compile(
    r"exceed\w*\b.{0,40}\bcontext|context.{0,20}\b(exceeded|overflow)|maximum context length"
    r"|greater than the context|(prompt|input) (is )?too long|cannot truncate prompt"
    r"|context length (is|of) only|longer than the maximum model length",
    re.IGNORECASE,
)

Json = dict[str, Any]


@dataclass(frozen=True)
class Server:
    url: str
    """Ollama's root, or the base of an OpenAI-compatible API."""
    kind: Literal["ollama", "openai"] = "ollama"
    version: str = ""
    managed: bool = False
    authorization: str | None = field(default=None, repr=False)
    timeout: float = 30

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def description(self) -> str:
        program = f"Ollama {self.version}".strip() if self.kind == "ollama" else "OpenAI-compatible server"
        return f"{program} at {self.url}" + (", managed by Handrail" if self.managed else "")

    def client(self, timeout: float | None = None) -> httpx.Client:
        """It follows no redirect and uses no proxy, so that only this server sees a request."""
        return httpx.Client(
            base_url=self.url,
            headers={"Authorization": self.authorization} if self.authorization else {},
            timeout=httpx.Timeout(timeout or self.timeout, connect=CONNECT_SECONDS),
            verify=tls_context(self.url),
            trust_env=False,
        )

    def ask(self, path: str, body: Json | None = None, timeout: float | None = None) -> Json:
        """A GET, or a POST of the body."""
        with self.explaining(), self.client(timeout) as client:
            response = client.get(path) if body is None else client.post(path, json=body)
            return self._object(self.checked(response).text)

    def ask_if_supported(self, path: str, body: Json | None = None) -> Json:
        """Empty where the server lacks the endpoint."""
        try:
            return self.ask(path, body)
        except ServerRefused:
            return {}

    def follow(self, path: str, body: Json) -> Iterator[Json]:
        """The status lines of one of Ollama's long jobs, which must end in success."""
        with (
            self.explaining(),
            self.client(timeout=6 * SLOW_WORK_SECONDS) as client,
            client.stream("POST", path, json=body) as response,
        ):
            for line in filter(None, self.checked(response).iter_lines()):
                status = self._object(line)
                if "error" in status:
                    raise self.refusal(500, line)
                if status.get("status") == "success":
                    return
                yield status
        raise self.cut_off()

    def checked(self, response: httpx.Response) -> httpx.Response:
        if not response.is_success:
            raise self.refusal(response.status_code, response.read().decode(errors="replace"))
        return response

    @contextmanager
    def explaining(self) -> Generator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise self.down(error) from None
        except httpx.TimeoutException:
            raise ModelError(
                f"The server at {self.url} does not respond. Restart it, or raise --timeout."
            ) from None
        except httpx.RequestError:
            raise self.cut_off() from None

    def down(self, cause: BaseException) -> ServerDown:
        return ServerDown(
            f"Cannot reach the model server at {self.url} ({self.quoted(str(cause)) or 'no answer'}). "
            "Start it, or give another address with --base-url."
        )

    def cut_off(self) -> ModelError:
        return ModelError(
            f"The server at {self.url} closed the connection before its reply was complete. "
            "Try again. If it happens again, see the server's log: it may be short of memory."
        )

    def nonsense(self) -> ServerRefused:
        return ServerRefused(
            f"The reply from {self.url} is not that of an Ollama or OpenAI-compatible server. "
            "Check the address, or run `handrail doctor`.",
            status=200,
            reason="its reply makes no sense",
        )

    def refusal(self, status: int, body: str) -> ModelError:
        reason = self.quoted(_error_message(body)) or f"status {status}"
        if _TOO_LONG.search(reason):
            return PromptTooLong(
                f"The prompt does not fit the model's window ({reason}). "
                "Shorten the message, lower --context-tokens or raise --window."
            )
        advice = {
            401: "Set HANDRAIL_API_KEY to the server's key.",
            403: "Set HANDRAIL_API_KEY to the server's key.",
            404: "`handrail models` lists its models.",
            503: "It may be busy or still loading: try again.",
        }.get(status, "See the server's log, or run `handrail doctor`.")
        if 300 <= status < 400:
            reason, advice = "a redirect", "Give the final address with --base-url."
        return ServerRefused(f"The server at {self.url} answered: {reason}. {advice}", status, reason)

    def quoted(self, text: str) -> str:
        """The server's words on one short line. Some servers repeat the key that they were sent."""
        if self.authorization:
            text = text.replace(self.authorization.partition(" ")[2], "***")
        return clip(" ".join(printable(text).split()), 300).rstrip(".")

    def _object(self, text: str) -> Json:
        try:
            value = json.loads(text)
        except ValueError:
            raise self.nonsense() from None
        if not isinstance(value, dict):
            raise self.nonsense()
        return cast(Json, value)


def identify(given: Server) -> Server:
    """Ollama gets its native API even when named by `/v1`, which ignores the window and the reply's limit."""
    root = replace(given, url=given.url.removesuffix("/v1"))
    if version := root.ask_if_supported("/api/version").get("version"):
        return replace(root, version=root.quoted(str(version)))
    refusals: list[ServerRefused] = []
    # llama.cpp answers /api/tags too, so that alone proves Ollama only when all else fails.
    for server, path, key in (
        (replace(root, url=f"{root.url}/v1", kind="openai"), "/models", "data"),
        (replace(root, kind="openai"), "/models", "data"),
        (root, "/api/tags", "models"),
    ):
        try:
            if isinstance(server.ask(path).get(key), list):
                return server
        except ServerRefused as refusal:
            refusals.append(refusal)
    raise next((refusal for refusal in refusals if refusal.status not in (200, 404)), given.nonsense())


@cache
def tls_context(url: str) -> ssl.SSLContext:
    """The system's certificates. Loading them is slow, and plain HTTP needs none."""
    if url.startswith("https:"):
        return ssl.create_default_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _error_message(body: str) -> str:
    """Servers nest it as `error`, `error.message`, `message` or `detail`."""
    try:
        value: Any = json.loads(body)
    except ValueError:
        return "" if body.lstrip().startswith("<") else body
    for key in ("error", "message", "detail"):
        if isinstance(value, dict):
            value = cast(Json, value).get(key, value)
    return str(value)
