"""The steps that gather evidence for a message, with the calls that code can bind."""

import re
from collections.abc import Sequence
from typing import Any

from ..core.evidence import Call, Evidence, FinishedCall
from ..core.ports import NamedFile, NamedSymbol, Ports
from ..core.state import Exchange, Reading, Span, Step
from ..core.syntax import code_names, command_in, line_range, quotations
from ..core.text import clip
from ..core.words import key_words
from .pieces import last_line

MAX_NAMED = 4
FEW_NAMESAKES = 4
# Search cuts a longer definition around what was asked, which reading it whole would not.
WHOLE_DEFINITION_LINES = 120
CHARS_A_TOKEN = 2
LINES_AROUND = 12
OWN_WORDS = 3
TERSE_WORDS = 4
ASKED = "You asked for it."
NAMED = "You named it."
FURTHER = "Look for the code that answers the request, with other words or by a name above"

_BETWEEN_ITEMS = re.compile(r"[?;] |,? (?:\+|&|plus|as well as) | and ")


def step(text: str, *calls: Call, choices: int = 0, on_best: str | None = None) -> Step:
    return {
        "text": clip(text, 120),
        "calls": list(calls),
        "choices": choices,
        "on_best": on_best,
        "status": "open",
        "note": "",
    }


def bound(tool: str, reason: str = ASKED, **args: Any) -> Call:
    return {"tool": tool, "args": args, "reason": reason}


def direct_steps(reading: Reading, ports: Ports) -> list[Step]:
    """For a message that one tool serves, when it gives what that tool needs."""
    text = ports.message["question"].strip()
    files = ports.named_paths(reading["query"])["found"]
    path = files[0]["path"] if files else "."
    match reading["kind"]:
        case "test" | "build" as purpose:
            return [step(f"Run the project's {purpose} command", bound("find_command", purpose=purpose))]
        case "run" if command := command_in(text):
            return [step(f"Run {command}", bound("run_command", command=command))]
        case "run":
            return [step(text, choices=1)]
        case "time":
            return [step("Read the clock", bound("get_current_time"))]
        case "listing" if all(file["folder"] for file in files):
            folders = [file["path"] for file in files] or ports.named_paths(text)["missing"] or ["."]
            return [step(f"List {folder}", bound("list_dir", path=folder)) for folder in folders]
        case "grep" if patterns := quotations(text):
            return [step(f"Search {path}", bound("search_in_file", path=path, pattern=patterns[0]))]
        case "orientation":
            return [step("Find the central files", bound("describe_project"))]
        case "definition":
            names = [one["typed"] for one in ports.named_symbols(reading["own"])]
            return [step(f"Find {name}", bound("read_symbol", NAMED, name=name)) for name in names]
        case "diff":
            return [step("Read the uncommitted changes", bound("git_diff", path=path))]
        case "log":
            return [step("Ask git for the latest commits", bound("git_history", path=path))]
        case _:
            return []


def gathering_steps(reading: Reading, ports: Ports, pins: list[str], before: Exchange | None) -> list[Step]:
    """What the message names comes first, then what search finds, then what the last answer rested on."""
    query, own, kind = reading["query"], reading["own"], reading["kind"]
    spans = before.get("spans", []) if before else []
    files = ports.named_paths(own)["found"]
    steps = [one for file in files[:MAX_NAMED] for one in _file_steps(file, query, ports)]
    for file in files[MAX_NAMED:]:
        why = f"one message brings in at most {MAX_NAMED} files"
        steps.append({**step(f"Read {file['path']}"), "status": "not_done", "note": why})
    steps += [_read(path, "You pinned it.") for path in pins if all(path != one["path"] for one in files)]

    is_about_a_name = kind in ("callers", "impact") or not spans
    symbols = (ports.named_symbols(own) or (ports.named_symbols(query) if is_about_a_name else []))[
        :MAX_NAMED
    ]
    if symbols and kind in ("callers", "impact"):
        name = symbols[0]["typed"]
        return [step(f"Find the uses of {name}", bound("find_references", name=name)), *steps]
    for symbol in symbols:
        is_in_named_file = not files or any(symbol["path"].startswith(file["path"]) for file in files)
        if is_in_named_file and (_is_short(symbol) or (kind == "look_up" and len(queries_of(reading)) > 1)):
            steps.append(_read_symbol(symbol["name"], symbol["path"]))
        # The file may have a namesake. If not, the message is wrong about it, which the tool then says.
        elif not is_in_named_file and symbol["count"] <= FEW_NAMESAKES:
            steps.insert(0, _read_symbol(symbol["typed"], files[0]["path"]))
    is_brief = kind == "look_up" or (kind == "explain" and is_terse(own))
    if is_brief and spans and key_words(own):
        # "And the port?" mostly stands near the last answer, whose words would outweigh its own.
        steps.append(_search(own, spans[0]["path"]))
    steps += map(_search, queries_of(reading))
    steps += [_read_again(span, ports) for span in spans]
    if kind in ("callers", "impact"):
        steps.append(step("Find its uses", on_best="find_references"))
    if kind == "history":
        steps.append(step("Ask git about those lines", on_best="git_history"))
    return steps


def is_shown_as_printed(reading: Reading, calls: Sequence[FinishedCall]) -> bool:
    """Whether a tool's own output is the answer, so that the model has nothing to add."""
    if reading["kind"] == "callers":
        return any(done["call"]["tool"] == "find_references" and done["result"]["ok"] for done in calls)
    if reading["kind"] == "diff":
        return not any(piece["path"] for done in calls for piece in done["result"]["evidence"])
    return reading["kind"] in ("time", "listing", "grep", "log", "orientation", "definition")


def is_terse(text: str) -> bool:
    return len(text.split()) <= TERSE_WORDS


def reads_named_symbol(done: FinishedCall) -> bool:
    return (done["call"]["tool"], done["call"]["reason"]) == ("read_symbol", NAMED)


def call_on(tool: str, parts: Sequence[Evidence], query: str) -> Call:
    """The call that asks about the best definition found so far."""
    reason = "It is the likeliest place."
    if tool == "find_references":
        return bound(tool, reason, name=parts[0]["label"])
    first, last = parts[0]["line"] or 1, last_line(parts[-1])
    return bound(tool, reason, path=parts[0]["path"], start_line=first, end_line=last, query=query)


def queries_of(reading: Reading) -> list[str]:
    """Each of several questions gets a search. So does a follow-up with enough words of its own."""
    own = reading["own"]
    if reading["follows_up"]:
        return [reading["query"], own] if len(key_words(own)) >= OWN_WORDS else [reading["query"]]
    asked = (part.strip() for part in re.findall(r"[^?]+\?", own))
    questions = [part for part in asked if len(part.split()) > OWN_WORDS or code_names(part)]
    if len(questions) < 2 and reading["kind"] == "look_up":
        # Values are asked for in lists, where the parts of an explanation belong together.
        questions = [part.strip() for part in _BETWEEN_ITEMS.split(own) if len(key_words(part)) > 1]
    return questions[:MAX_NAMED] if len(questions) > 1 else [own]


def _file_steps(file: NamedFile, query: str, ports: Ports) -> list[Step]:
    path = file["path"]
    if file["folder"]:
        return [_search(query, path), step(f"Outline {path}", bound("outline", NAMED, path=path))]
    if lines := line_range(ports.message["question"], file["typed"]):
        first, last = lines
        return [_read(path, NAMED, lines if last > first else (first - LINES_AROUND, last + LINES_AROUND))]
    if file["size"] <= ports.settings.context_tokens * CHARS_A_TOKEN:
        return [_read(path, NAMED)]
    return [_search(query, path), _read(path, NAMED)]


def _read_again(span: Span, ports: Ports) -> Step:
    """The whole definition, since a follow-up mostly asks about another part of it."""
    reason = "The last answer rested on it."
    for symbol in ports.named_symbols(f"`{span['label']}`"):
        if _is_short(symbol):
            return _read_symbol(span["label"], span["path"], reason)
    return _read(span["path"], reason, (span["first"], span["last"]))


def _read_symbol(name: str, path: str, reason: str = NAMED) -> Step:
    return step(f"Read {name}", bound("read_symbol", reason, name=name, path=path))


def _is_short(symbol: NamedSymbol) -> bool:
    return symbol["last_line"] - symbol["line"] <= WHOLE_DEFINITION_LINES


def _read(path: str, reason: str, lines: tuple[int, int] | None = None) -> Step:
    extent = {"start_line": max(lines[0], 1), "end_line": lines[1]} if lines else {}
    return step(f"Read {path}", bound("read_file", reason, path=path, **extent))


def _search(query: str, path: str = ".") -> Step:
    scope = {} if path == "." else {"path": path}
    call = bound("search_project", "Find the code that bears on the question.", query=query, **scope)
    return step(f"Search {scope.get('path', 'the project')}", call)
