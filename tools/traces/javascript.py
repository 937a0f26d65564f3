"""JavaScript stacks as Node, browsers, Jest, Vitest, Mocha and TAP print them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...core.lines import indent
from .failure import NUMBER, Failure, Frame, add_cause, is_underline, named_error
from .mentions import add_importer
from .plain import plain_failures

PREAMBLE_LINES = 200

_AT = rf":(?P<line>{NUMBER}):(?P<column>{NUMBER})"
_FRAMES = [
    re.compile(rf"\s*at (?:async )?(?P<function>.*?) \((?P<path>.+){_AT}\)[ {{,]*$"),
    re.compile(rf"\s*at (?:async )?(?P<path>.+)(?<!\.rs){_AT}[ {{,]*$"),
    re.compile(rf"\s*❯ (?:(?P<function>(?:new |[gs]et )?[^\s/]+(?: \[as \w+\])?) )?(?P<path>\S.*){_AT}$"),  # noqa: RUF001
    re.compile(rf"(?P<function>[^\s@]*)@(?P<path>[\w-]+://.+){_AT}$"),
]
_PLACELESS_FRAME = re.compile(
    r"\s*(?:at .*(?:<anonymous>|native|index \d+)\)?|\.\.\. \d+ lines matching.*)[ {]*$"
)
_CODE_LINE = re.compile(rf"\s*(>)?\s*({NUMBER})? ?[|│](.*)")
_TITLE = re.compile(r"\s*(?:● (.+)|FAIL .+? > (.+)|not ok \d+ (?:- )?(.+)|✖ (.+?) \([\d.]+ms\)$|\d+\) (.+))")
_CONSOLE = re.compile(r"\s*console\.(?:log|info|warn|error|debug)$")
_NOT_AN_ERROR = re.compile(r"\(node:\d+\) .*Warning|Trace\b")
_CAUSE = re.compile(r"\s*(?:\[cause\]|Caused by|cause):")
_THROWN_AT = re.compile(rf"\s*(?:# )?(\S.*\.\w+):({NUMBER})$")
_EXPECTATION = re.compile(r"\s*(?:Expected|Received|expected|actual)(?: \w+)?: +[^\s|]")
_DIFF_ROW = re.compile(r"\s*[-+] ")
MAX_DIFF_ROWS = 16
# Where a compiler's error has its place in the message, and not in the stack.
_PLACES_IN_MESSAGE = [
    re.compile(rf"SyntaxError: (?P<path>.+?\.\w+): (?P<message>.* )\((?P<line>{NUMBER}):{NUMBER}\)$"),
    re.compile(rf"^\s*(?P<path>\S.*?){_AT}: ERROR: (?P<message>.*)"),
]


def javascript_failures(lines: list[str]) -> list[Failure]:
    lines = list(_without_console(_without_tap(lines)))
    failures: list[Failure] = []
    done = 0
    for start, end, frames in _stacks(lines):
        preamble = lines[max(done, start - PREAMBLE_LINES) : start]
        done = end
        failure = _failure(preamble, frames)
        if failure is None:
            continue
        if all(map(_is_a_tools, failure.frames)) and (told := _told_above(preamble)):
            failures += [replace(one, position=start, test=failure.test) for one in told]
            continue
        failure.position = start
        _quote_code_frames([*preamble, *lines[start:end]], failure.frames)
        if failures and any(map(_CAUSE.match, preamble)) and not failure.test:
            add_cause(failures[-1], failure)
        else:
            failures.append(failure)
    return failures


def _is_a_tools(frame: Frame) -> bool:
    return "node_modules" in frame.path or frame.path.startswith(("node:", "internal/"))


def _told_above(preamble: list[str]) -> list[Failure]:
    """A bundler's stack shows only its own code. The place that it complains of stands in the text above."""
    return [one for one in plain_failures(preamble) if one.frames and not _is_a_tools(one.frames[0])]


def _without_tap(lines: list[str]) -> Iterator[str]:
    """Rewrites the YAML of Node's test runner as a plain stack, line for line."""
    name, message, in_stack = "Error", "", False
    for previous, line in pairwise(["", *lines]):
        key, _, value = line.strip().partition(": ")
        if previous.strip() == "error: |-":
            message = line.strip()
        elif previous.strip() in ("expected: |-", "actual: |-"):
            line = f"{previous.strip().removesuffix('|-')}{line.strip()}"
        elif key == "error":
            message = value[1:-1]
        elif key == "name":
            name = value.strip("'")
        elif (key, value) == ("stack", "|-") and message:
            line, in_stack = f"{name}: {message}", True
            name, message = "Error", ""
        elif in_stack := in_stack and line.strip() != "...":
            line = f"at {line.strip()}"
        # What a test file prints is passed on as comments.
        yield re.sub(r"^# (?=\s*at |\w*Error\b)", "", line)


def _without_console(lines: Iterator[str]) -> Iterator[str]:
    """Jest prints what a test logged, with a stack, indented below `console.log`."""
    depth: int | None = None
    for line in lines:
        if _CONSOLE.match(line):
            depth = indent(line)
        elif depth is not None and line and indent(line) <= depth:
            depth = None
        yield line if depth is None else ""


def _stacks(lines: list[str]) -> Iterator[tuple[int, int, list[Frame]]]:
    frames: list[Frame] = []
    start = 0
    for position, line in enumerate([*lines, ""]):
        if match := next(filter(None, (pattern.match(line) for pattern in _FRAMES)), None):
            start = start if frames else position
            frames.append(_frame(match))
        elif frames and not (_CODE_LINE.match(line) or _PLACELESS_FRAME.match(line)):
            yield start, position, frames
            frames = []


def _frame(match: re.Match[str]) -> Frame:
    parts = match.groupdict()
    line, column = (int(parts[key]) if parts.get(key) else None for key in ("line", "column"))
    return Frame(parts["path"], line, column, parts.get("function") or "")


def _failure(preamble: list[str], frames: list[Frame]) -> Failure | None:
    """The error that the lines above a stack tell of. None when the stack belongs to a warning."""
    titles = [(index, match) for index, line in enumerate(preamble) if (match := _TITLE.match(line))]
    index, title = titles[-1] if titles else (-1, None)
    body = preamble[index + 1 :]
    prose = [line for line in body if line.strip() and not _CODE_LINE.match(line)]
    named = [
        error for line in prose if (error := named_error(line)) and not line.lstrip().startswith(("+", "-"))
    ]
    if any(map(_NOT_AN_ERROR.match, prose)) and not (prose and named_error(prose[-1])):
        return None
    if named:
        name, message = named[0] if title else named[-1]
    else:
        message = (prose[0] if title else prose[-1]).strip() if prose else ""
        name = "AssertionError" if message.startswith("expect(") else "Error"
    values = [line for line in prose if _EXPECTATION.match(line)][:2]
    if not values and name == "AssertionError":
        values = _diff_rows(prose)
    message = "\n".join([message, *(" ".join(line.split()) for line in values)])
    failure = Failure(name, message, frames, test=next(filter(None, title.groups())) if title else "")
    if failure.test == "Test suite failed to run":
        failure.test = ""
    _add_places_from_message(failure, prose)
    add_importer(failure)
    _add_thrown_line(failure, body)
    return failure


def _diff_rows(prose: list[str]) -> list[str]:
    """Objects and lists are not printed as two values, but as one with its differences marked."""
    rows = [at for at, line in enumerate(prose) if _DIFF_ROW.match(line)]
    return prose[rows[0] : rows[-1] + 1][:MAX_DIFF_ROWS] if rows else []


def _add_places_from_message(failure: Failure, prose: list[str]) -> None:
    for pattern in _PLACES_IN_MESSAGE:
        if match := next(filter(None, map(pattern.search, prose)), None):
            failure.frames.insert(0, _frame(match))
            failure.name, failure.message = "SyntaxError", match["message"].strip()
            return


def _add_thrown_line(failure: Failure, body: list[str]) -> None:
    """Above an uncaught error Node prints its place, the line, and a caret."""
    for place, source, underline in zip(body, body[1:], body[2:], strict=False):
        if (match := _THROWN_AT.match(place)) and (is_underline(underline.lstrip("#")) or not underline):
            thrown = Frame(match[1], int(match[2]), quote=source.removeprefix("# ").strip())
            same = [
                one for one in failure.frames if thrown.path.endswith(one.path) and one.line == thrown.line
            ]
            if same:
                same[0].quote = thrown.quote
            elif failure.name == "SyntaxError":
                failure.frames.insert(0, thrown)


def _quote_code_frames(lines: list[str], frames: list[Frame]) -> None:
    """Jest marks the line with `>`, and Vitest with a caret below it."""
    by_line = {frame.line: frame for frame in reversed(frames) if not frame.quote}
    for line, below in pairwise([*lines, ""]):
        code, caret = _CODE_LINE.match(line), _CODE_LINE.match(below)
        is_marked = code and (code[1] or (caret and not caret[2] and is_underline(caret[3])))
        if code and is_marked and (frame := by_line.pop(int(code[2] or -1), None)):
            frame.quote = code[3].strip()
