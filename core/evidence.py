"""Calls and what comes back from them. All of it is plain JSON, so that it can be stored as it is."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict


class Call(TypedDict):
    tool: str
    args: dict[str, Any]
    reason: str


Sureness = Literal["surely", "likely", "maybe"]


class Evidence(TypedDict):
    """A piece of text that a draft may rest on.

    For kind `file`, `text` is consecutive, unnumbered lines of `path`, starting at `line`.
    `label` says what the text is: the enclosing definition or table, the command, the folder.
    """

    kind: Literal["file", "listing", "command", "note", "input"]
    label: str
    path: str | None
    line: int | None
    text: str
    hits: NotRequired[list[int]]
    """The lines of a file's piece that it was found by, best first."""
    leaned_on: NotRequired[bool]
    """A short piece that the one before it uses, such as a constant. It is shown with that one."""
    gives_value: NotRequired[Sureness]
    """One line that gives a value to something that the query names."""
    value: NotRequired[str]
    """What an answer from this piece has to tell."""


class Finding(TypedDict):
    """A fact computed by code. It is shown as computed, whatever the model says."""

    kind: str
    name: str
    path: str | None
    line: int | None
    detail: str


class Source(TypedDict):
    path: str
    line: int
    text: str


class Claim(TypedDict):
    """A sentence of an answer."""

    text: str
    """Exactly as it stands in the answer."""
    sources: list[int]
    """Its deciding lines, as positions in the answer's sources."""
    doubted: bool


class SearchNote(TypedDict):
    """What a search can say beyond its hits."""

    absent: list[str]
    """The query's words and names, as typed, that occur nowhere in what was searched."""
    complete: bool
    """False when a file could not be searched, so that `absent` proves nothing."""
    unsearched: list[str]
    """Sentences that say what was not searched, or that search went by words alone."""


class ToolResult(TypedDict):
    ok: bool
    output: str
    evidence: list[Evidence]
    """Best first."""
    findings: list[Finding]
    follow_ups: list[Call]
    """Calls to make next. They pass through selection and approval like any other."""
    search: NotRequired[SearchNote]
    ran: NotRequired[bool]
    """False for a call that was not allowed."""


class FinishedCall(TypedDict):
    call: Call
    result: ToolResult


def file_evidence(path: str, line: int, text: str, label: str = "") -> Evidence:
    return {"kind": "file", "label": label, "path": path, "line": line, "text": text}


def text_evidence(kind: Literal["listing", "command", "note", "input"], label: str, text: str) -> Evidence:
    return {"kind": kind, "label": label, "path": None, "line": None, "text": text}


def finding(kind: str, name: str, detail: str, path: str | None = None, line: int | None = None) -> Finding:
    return {"kind": kind, "name": name, "path": path, "line": line, "detail": detail}


def tool_result(
    output: str,
    *,
    ok: bool = True,
    evidence: Sequence[Evidence] = (),
    findings: Sequence[Finding] = (),
    follow_ups: Sequence[Call] = (),
) -> ToolResult:
    return {
        "ok": ok,
        "output": output,
        "evidence": list(evidence),
        "findings": list(findings),
        "follow_ups": list(follow_ups),
    }


def not_run(call: Call, why: str) -> ToolResult:
    """The result of a call that the policy or the user did not allow."""
    name = str(call["args"].get("command", call["tool"]))
    detail = f"not run: {why}"
    result = tool_result(f"{name}: {detail}", ok=False, findings=[finding("command", name, detail)])
    return {**result, "ran": False}
