"""Making plan steps, and binding the calls that the message itself spells out."""

import re
from typing import Any

from ..core.evidence import Call
from ..core.ports import NamedFile, NamedPaths
from ..core.state import Step
from ..core.text import clip
from ..core.words import key_words
from .question import Question

MAX_NAMED_FILES = 4
# In a longer file, a look-up needs search to tell which line is meant.
AT_A_GLANCE_CHARS = 500
ASKED = "You asked for it."
NO_SUCH_FILE = "You named the file, though none has that name."

_TIME = re.compile(r"\b(?:what(?:'s| is)?(?: the)?|current|today's) (?:time|date|day)\b", re.IGNORECASE)
_RUN = r"(?i:(?:please |can you |could you )?(?:run|execute)(?: the command)?:? )"
_QUOTED_COMMAND = re.compile(rf"{_RUN}`([^`]+)`(?:[^`]*\b(?:tell|explain|show|summari[sz]e)\b[^`]*|\W*)")
_BARE_COMMAND = re.compile(
    rf"(?:{_RUN}|(?=(?:git (?:status|log|diff)|npm (?:test|run|ls)|pytest)\b))"
    r"((?:git|npm|npx|pnpm|yarn|node|python3?|pytest|uv|pip|make|cargo|go|ls|echo|cat|pwd|date)\b"
    r"(?!.*\b(?:and|then|is|are|fails?|failed|does|for me)\b)[^?\n]*)"
)
_OWN_COMMAND = re.compile(rf"{_RUN}(?:the |my |our )?(tests?|test suite|build)(?: for me| please)?\W*")
_PATTERN = re.compile(
    r"\b(?:search|grep)\b[^`'\"]*?(?:([`'\"])(.+?)\1|\bfor ([\w.-]*\w)(?= in |\W*$))", re.IGNORECASE
)
_LISTING = re.compile(
    r"\b(?:list|show|what|which)(?: me| all| the)* (?:files|folders|directories)\b|^list\b", re.I
)
_REQUEST_WORDS = frozenset(
    key_words("code contents current date directory file folder inside level now project repo right root")
    + key_words("time today top under utc")
)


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


def command_steps(question: Question) -> list[Step]:
    """Steps for a message that is a command, or asks for nothing but to run one."""
    if own := _OWN_COMMAND.fullmatch(question.text):
        purpose = "test" if own[1].lower().startswith("test") else "build"
        return [step(f"Run the project's {purpose} command", bound("find_command", ASKED, purpose=purpose))]
    if typed := _QUOTED_COMMAND.fullmatch(question.text) or _BARE_COMMAND.fullmatch(question.text):
        return [step(f"Run {typed[1]}", bound("run_command", ASKED, command=typed[1]))]
    return []


def output_steps(question: Question, paths: NamedPaths) -> list[Step]:
    """Steps for a message that asks for exactly what one tool prints, and for nothing more."""
    named = [file["path"] for file in paths["found"]]
    rest = question.text
    for file in paths["found"]:
        rest = rest.replace(file["typed"], " ")

    def says_no_more(cue: re.Pattern[str]) -> bool:
        return bool(cue.search(rest)) and _REQUEST_WORDS.issuperset(key_words(cue.sub(" ", rest)))

    if says_no_more(_TIME):
        return [step("Read the clock", bound("get_current_time", "The question is about the time."))]
    if says_no_more(_PATTERN) and (pattern := _PATTERN.search(question.text)) and len(named) <= 1:
        path, text = named[0] if named else ".", pattern[2] or f"(?i){re.escape(pattern[3])}"
        call = bound("search_in_file", "You gave the pattern.", path=path, pattern=text)
        return [step(f"Search {path} for {text}", call)]
    if says_no_more(_LISTING) and all(file["folder"] for file in paths["found"]):
        return [_list_step(path) for path in named or ["."]]
    return []


def missing_step(path: str) -> Step:
    """The reader says that the file is not there, and names the closest one that is."""
    return step(f"Read {path}", bound("read_file", NO_SUCH_FILE, path=path))


def file_steps(files: list[NamedFile], query: str, most_chars: int) -> list[Step]:
    """Read each named file. Also search one that has more characters than this, and a folder."""
    steps: list[Step] = []
    for file in files[:MAX_NAMED_FILES]:
        path = file["path"]
        if file["folder"] or file["size"] > most_chars:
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
