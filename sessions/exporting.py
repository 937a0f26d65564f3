"""A session as one file. Reading it back trusts nothing in it, and stores nothing."""

import json
from pathlib import Path, PurePath
from typing import Any, Literal, NotRequired, TypedDict

import msgspec

from ..core.decoding import decode
from ..core.errors import SessionError
from ..core.evidence import Call, Claim, Finding, Source
from ..core.model import ChatMessage, ModelReply
from ..core.report import Status, TurnReport
from .database import Database, check_format
from .entries import Approval, End, LastingState, Run, Start, entry_kind, entry_position, opening_state
from .listing import get_session
from .record import TurnRecord, read_records, turn_number

KIND = "handrail-session"
MAX_FILE_BYTES = 200_000_000


# What replay reads of each entry. Workflows differ in the rest, so a file is not held to today's types.
class _Request(TypedDict):
    purpose: str
    messages: list[ChatMessage]
    schema: dict[str, Any] | None
    temperature: float
    max_tokens: int


class _ModelCall(TypedDict):
    request: _Request
    reply: ModelReply | None
    failure: str | None


class _Result(TypedDict):
    ok: bool
    output: str


class _Found(TypedDict):
    findings: list[Finding]
    sources: list[Source]


class _Outcome(_Found):
    answer: str
    status: Status
    claims: NotRequired[list[Claim]]


_ENTRY_TYPES: dict[str, Any] = {
    "start": Start,
    "end": End,
    "report": TurnReport,
    "run": Run,
    "model": _ModelCall,
    "call": Call,
    "result": _Result,
    "found": _Found,
    "approval": Approval,
}


class _Heading(TypedDict):
    kind: Literal["handrail-session"]
    format: int
    """That of its newest turn. Each turn states its own in its `start`."""


class Export(_Heading):
    session: str
    title: str
    project: str
    turns: list[TurnRecord]


def export_session(database: Database, name: str) -> Export:
    """Of the project's path only the folder's name is kept, since the rest tells about the user."""
    session, turns = get_session(database, name), read_records(database, name)
    for turn in turns:
        start: Start = turn["entries"]["start"]
        start["workspace"] = PurePath(start["workspace"]).name
    return {
        "kind": KIND,
        "format": max((turn["entries"]["start"].get("format", 1) for turn in turns), default=1),
        "session": name,
        "title": session["title"],
        "project": PurePath(session["workspace"]).name,
        "turns": turns,
    }


def export_text(export: Export) -> str:
    return json.dumps(export, indent=1)


def read_export(path: Path) -> Export:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SessionError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise SessionError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for an exported session.")
    try:
        data = msgspec.json.decode(decode(content) or "")
        check_format(msgspec.convert(data, _Heading)["format"], str(path))
        export = msgspec.convert(data, Export)
        for number, turn in enumerate(export["turns"], 1):
            _check_turn(turn, number)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise SessionError(
            f"{path} is not an exported session, or is damaged ({error}). "
            "Export it again with `handrail sessions export ID --json`."
        ) from None
    return export


def _check_turn(turn: TurnRecord, number: int) -> None:
    """Whatever replay will read must be there, and of the right type."""
    entries = turn["entries"]

    def check(key: str, expected: Any) -> None:
        if key not in entries:
            raise ValueError(f"turn {number} lacks the entry {key}")
        msgspec.convert(entries[key], expected)

    for key in ("start", *entries):
        check(key, _ENTRY_TYPES.get(entry_kind(key), Any))
        if ":" in key:
            entry_position(key)
    if turn_number(turn) != number:
        raise ValueError(f"turn {number} is numbered {turn_number(turn)}")
    if "report" in entries and entries["report"]["turn"] != number:
        raise ValueError(f"turn {number} has the report of another")
    for visit in turn["visits"]:
        state = msgspec.convert({**opening_state(entries["start"]), **visit["changed"]}, LastingState)
        for call in state["calls"]:
            check(call["result"], _Result)
            entry_position(call["result"])
        if state["outcome"]:
            check(state["outcome"], _Outcome)
