"""Undoing what terminals, log collectors and chat programs do to a trace."""

import re

from ...core.text import printable
from .failure import ERROR_NAME

MAX_LINE_CHARS = 1000

_PREFIXES = [
    # GitHub Actions, also as `gh run view --log` prints it; Kubernetes; Heroku.
    r"(?:[^\t]+\t[^\t]+\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?: \w+\[[\w.]+\]:)?(?: |$)",
    r"##\[error\]",
    # Loggers: a time in brackets with its tags, as from Apache, or a bare one with its level.
    r"\[(?:\w{3} \w{3} [ \d]\d |\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d[^\]]{0,60}\](?: \[[^\]]{1,60}\])*(?: |$)",
    r"\d{4}[-/]\d\d[-/]\d\d \d\d:\d\d:\d\d[.,\d]*(?: ERROR)?(?: |$)",
    r"\d\d?:\d\d:\d\d(?:\s[AP]M)? \[vite\](?: \(\w+\))? ",
    r"\[(?:ERROR|INFO)\](?: |$)",  # Maven
    r"[A-Za-z][\w.-]*[-_]\d+ +\|(?: |$)",  # docker compose
    r"#\d+ \d+\.\d+(?: |$)",  # docker build
    r"\d+\|[\w-]+ *\|(?: |$)",  # pm2
    r"\w{3} [ \d]\d \d\d:\d\d:\d\d \S+ [\w.-]+\[\d+\]:(?: |$)",  # journalctl
    r"\[(?:\d{1,2}|[a-z][\w:-]*)\](?: |$)",  # concurrently
    r"[@\w/.-]+[: ](?:test|build|dev|start|typecheck):(?: |$)",  # Turborepo, pnpm
]
_PREFIX = re.compile(f"^(?:{'|'.join(_PREFIXES)})+")
_ESCAPED_BREAK = re.compile(r'\\n +(?:at |File \\?")')
# A bare quote ends the JSON string, and so the line.
_ESCAPES = {r"\n": "\n", r"\r": "", r"\t": "\t", r"\"": '"', r"\\": "\\", '"': "\n"}
_PYTHON_FRAME = r'File "[^"]+", line \d+'
_NODE_FRAME = r"at (?:[^ ()]+ ){0,4}\(?[^ ()]+:\d+:\d+"


def clean_lines(text: str) -> list[str]:
    lines = printable(text).removeprefix("\ufeff").replace("\xa0", " ").split("\n")
    lines = [part for line in lines for part in _unfolded(line).split("\n")]
    lines = [_PREFIX.sub("", line[:MAX_LINE_CHARS]).rstrip() for line in lines]
    # pytest and Jest mark single lines with ">". A quotation marks many in a row.
    quoted = [False, *(line.startswith(">") for line in lines), False]
    return [
        re.sub(r"^> ?", "", line) if quoted[index] or quoted[index + 2] else line
        for index, line in enumerate(lines)
    ]


def _unfolded(line: str) -> str:
    """A trace that a JSON log or a one-line text box has folded into one line."""
    if _ESCAPED_BREAK.search(line):
        return re.sub(r'\\[nrt"\\]|"', lambda escape: _ESCAPES[escape[0]], line)
    if len(line) > 10 * MAX_LINE_CHARS:
        return line
    if re.search(rf"(?:call last\):|, in \S+).*{_PYTHON_FRAME}", line):
        line = re.sub(rf" ({_PYTHON_FRAME}(?:, in \S+)?) *", r"\n  \1\n    ", line)
        return re.sub(rf" +[~^]+(?= )| (?={ERROR_NAME}: )", "\n", line)
    if re.search(rf"Error: .* {_NODE_FRAME}", line):
        return re.sub(rf" (?={_NODE_FRAME})", "\n    ", line)
    return line
