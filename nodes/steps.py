"""Making plan steps, and binding the calls that the message itself spells out."""

import re
from typing import Any

from ..core.evidence import Call
from ..core.ports import NamedFile, NamedPaths
from ..core.state import Step
from ..core.text import clip
from .question import Question

MAX_NAMED_FILES = 4

_TIME = re.compile(
    r"\bwhat (?:time|day|date|year) is it\b|\b(?:current|today's) (?:time|date|day)\W*(?:now|in utc)?\W*$"
    r"|\bwhat(?:'s| is) the (?:time|date)(?: now| today)?\W*$|\bwhat day is today\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"^(?:please |can you |could you )?(?:run|execute)(?: the command)?:? `([^`]+)`", re.I)
_PATTERN = re.compile(r"\b(?:search|grep|look)\b.*?\bfor (?:the \w+ )?([`'\"])(.+?)\1", re.IGNORECASE)
_LISTING = re.compile(r"\b(?:list|show|what)(?: \w+){0,2} (?:files|folders|directories)\b(?! \w+s\b)", re.I)


def step(text: str, *calls: Call, open_ended: bool = False) -> Step:
    return {
        "text": clip(text, 120),
        "calls": list(calls),
        "open_ended": open_ended,
        "chosen": 0,
        "status": "open",
        "note": "",
    }


def bound(tool: str, reason: str, **args: Any) -> Call:
    return {"tool": tool, "args": args, "reason": reason}


def search_step(query: str, path: str = ".", *, open_ended: bool = False) -> Step:
    scope = {} if path == "." else {"path": path}
    call = bound("search_project", "Find the lines that bear on the question.", query=query, **scope)
    return step(f"Search {scope.get('path', 'the project')}: {query}", call, open_ended=open_ended)


def direct_steps(question: Question, paths: NamedPaths) -> list[Step]:
    """Steps for a message that asks for exactly what one tool does."""
    named = [file["path"] for file in paths["found"]]
    if command := _COMMAND.search(question.text):
        return [step(f"Run {command[1]}", bound("run_command", "You asked for it.", command=command[1]))]
    if _TIME.search(question.text):
        return [step("Read the clock", bound("get_current_time", "The question is about the time."))]
    if paths["missing"]:
        return []
    if pattern := _PATTERN.search(question.text):
        path = named[-1] if named else "."
        call = bound("search_in_file", "You gave the pattern.", path=path, pattern=pattern[2])
        return [step(f"Search {path} for {pattern[2]}", call)]
    if _LISTING.search(question.text) and not question.names and all(f["folder"] for f in paths["found"]):
        return [_list_step(path) for path in named or ["."]]
    return []


def file_steps(files: list[NamedFile], query: str, max_file_chars: int) -> list[Step]:
    """Read a named file whole where one read holds it. Search a longer one, and a folder."""
    steps: list[Step] = []
    for file in files[:MAX_NAMED_FILES]:
        path = file["path"]
        if file["folder"] or file["size"] > max_file_chars:
            steps.append(search_step(query, path))
        steps.append(_list_step(path) if file["folder"] else read_step(path))
    for file in files[MAX_NAMED_FILES:]:
        why = f"one message brings in at most {MAX_NAMED_FILES} files"
        steps.append({**step(f"Read {file['path']}"), "status": "not_done", "note": why})
    return steps


def read_step(path: str) -> Step:
    return step(f"Read {path}", bound("read_file", "You named the file.", path=path))


def _list_step(path: str) -> Step:
    return step(f"List {path}", bound("list_dir", "The question is about this folder.", path=path))
