"""Which MCP servers there are: the user's own, and those of a project that the user has allowed."""

import hashlib
import io
import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import json5
from dotenv import dotenv_values
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from ...core.decoding import decode
from ...core.errors import ToolError
from ...core.folders import config_folder, data_folder, private_file
from ...core.masking.known import in_variables
from ..workspace import Workspace

USER_FILE = "mcp.json"
PROJECT_FILE = ".mcp.json"
MAX_FILE_CHARS = 100_000

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+|/)(?::-([^}]*))?\}")
_EDITOR_VARIABLE = re.compile(r"\$\{(?:input|command|config|workspaceFolder):(?!-)[^}]*\}")


class ServerEntry(BaseModel):
    """One value of `mcpServers`. Keys that only other programs know are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["stdio", "http", "streamable-http", "streamableHttp", "streamable_http"] | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    env_file: str | None = Field(default=None, validation_alias="envFile")
    cwd: str | None = None
    url: str | None = Field(default=None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    disabled: bool = False
    enabled: bool = True
    auto_approve: list[str] = Field(default=[], validation_alias=AliasChoices("autoApprove", "alwaysAllow"))

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and self.env_file:
            raise ValueError("`envFile` is only for a server with a `command`")
        return self


@dataclass(frozen=True)
class ConfiguredServer:
    name: str
    entry: ServerEntry
    origin: Literal["user", "project"]
    root: Path
    """The workspace."""

    @property
    def consent(self) -> Literal["given", "missing", "outdated"]:
        """For a project's server it holds for one folder and one exact entry."""
        if self.origin == "user":
            return "given"
        if not self._consent_file.exists():
            return "missing"
        return "given" if self._consent_file.read_text() == _digest(self.describe()) else "outdated"

    def allow(self) -> None:
        private_file(self._consent_file).write_text(_digest(self.describe()))

    def revoke(self) -> None:
        self._consent_file.unlink(missing_ok=True)

    @property
    def _consent_file(self) -> Path:
        return _consent_folder(self.root) / _digest(self.name)

    def describe(self) -> list[str]:
        """All that decides what is started or reached, with variables as they are written."""
        entry = self.entry
        return [
            entry.url or shlex.join([entry.command or "", *entry.args]),
            *([f"in the folder {entry.cwd}"] if entry.cwd else []),
            *([f"with the variables in {entry.env_file}"] if entry.env_file else []),
            *(f"with {name}={shlex.quote(value)}" for name, value in entry.env.items()),
            *(f"with the header {name}: {value}" for name, value in entry.headers.items()),
        ]

    @property
    def folder(self) -> Path:
        return self._base / Path(self.expand(self.entry.cwd or ".")).expanduser()

    @property
    def _base(self) -> Path:
        """The user's servers start outside the project, where `npx` or `python -m` would find its files."""
        return self.root if self.origin == "project" else config_folder()

    def environment(self) -> dict[str, str]:
        """The variables of `envFile`, and over them those of `env`."""
        written = {name: self.expand(value) for name, value in self.entry.env.items()}
        if not self.entry.env_file:
            return written
        path = self._base / Path(self.expand(self.entry.env_file)).expanduser()
        if not path.is_file():
            raise ToolError(f"its `envFile`, {path}, is not a file")
        text = decode(path.read_bytes())
        if text is None:
            raise ToolError(f"its `envFile`, {path}, is not text")
        # Filling in `${NAME}` there would let the file draw on variables that the consent never showed.
        values = dotenv_values(stream=io.StringIO(text), interpolate=False)
        return {name: value for name, value in values.items() if value is not None} | written

    def secrets(self) -> list[str]:
        """Those that the server is given, and so may quote. A header's follows its scheme, such as Bearer."""
        headers = {name: self.expand(value).rpartition(" ")[2] for name, value in self.entry.headers.items()}
        return in_variables([*self.environment().items(), *headers.items()])

    def expand(self, text: str) -> str:
        """Fill in `${NAME}`, `${NAME:-default}` and VS Code's names for folders."""
        if asked := _EDITOR_VARIABLE.search(text):
            raise ToolError(
                f"only an editor can fill in {asked[0]}, so put a variable there, as in ${{TOKEN}}"
            )
        variables = {
            **os.environ,
            "workspaceFolder": str(self.root),
            "workspaceFolderBasename": self.root.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

        def value(found: re.Match[str]) -> str:
            if found[1] not in variables and found[2] is None:
                raise ToolError(f"it needs the variable {found[1]}, which is not set")
            return variables.get(found[1]) or found[2] or ""

        return _VARIABLE.sub(value, text)


def configured_servers(
    workspace: Workspace, *, with_project: bool = True
) -> tuple[list[ConfiguredServer], list[str]]:
    """The servers that are not disabled, and what is wrong with the files. The user's own names win."""
    servers: dict[str, ConfiguredServer] = {}
    problems: list[str] = []
    files: dict[Literal["user", "project"], Path] = {"user": config_folder() / USER_FILE}
    if with_project:
        files["project"] = workspace.root / PROJECT_FILE
    for origin, path in files.items():
        try:
            entries = _read_entries(path.resolve() if origin == "user" else path) if path.exists() else {}
        except (ToolError, OSError, ValueError, RecursionError) as error:
            problems.append(f"Cannot read {path}: {str(error).replace('<string>:', 'line ').rstrip('.')}.")
            continue
        for name, value in entries.items():
            try:
                entry = ServerEntry.model_validate(value)
            except ValidationError as error:
                problem = error.errors()[0]
                fault = ": ".join(
                    [*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")]
                )
                problems.append(f"The MCP server {name} in {path} is not used: {fault}.")
                continue
            servers.setdefault(name, ConfiguredServer(name, entry, origin, workspace.root))
    return [one for one in servers.values() if one.entry.enabled and not one.entry.disabled], problems


def _read_entries(path: Path) -> dict[str, JsonValue]:
    text = Workspace(path.parent).read_raw(path.name)
    if len(text) > MAX_FILE_CHARS:
        raise ValueError(f"it is longer than {MAX_FILE_CHARS:,} characters")
    whole: JsonValue = json5.loads(text) if text.strip() else {"mcpServers": {}}
    entries = whole.get("mcpServers", whole.get("servers")) if isinstance(whole, dict) else None
    if not isinstance(entries, dict):
        raise ValueError('it should have the form {"mcpServers": {"NAME": {"command": "…"}}}')
    return entries


def allowed_servers(workspace: Workspace) -> tuple[list[ConfiguredServer], list[str]]:
    """The servers that may be started. A project's file is not even read until one of its own is allowed."""
    servers, problems = configured_servers(
        workspace, with_project=any(_consent_folder(workspace.root).glob("*"))
    )
    problems += [
        f"The project's MCP server {server.name} has changed. To use it again, run: handrail mcp allow"
        for server in servers
        if server.consent == "outdated"
    ]
    return [server for server in servers if server.consent == "given"], problems


def _consent_folder(root: Path) -> Path:
    return data_folder() / "mcp" / "allowed-v1" / _digest(str(root))


def _digest(value: str | list[str]) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
