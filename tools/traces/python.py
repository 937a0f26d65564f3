"""Python's own tracebacks, with chained errors, exception groups and unittest's headings."""

import re

from ...core.lines import indent
from .failure import ERROR_NAME, NUMBER, Chain, Failure, Frame, is_underline, underlined

_FRAME = re.compile(rf'(?:^ *|.*: +)File "(.+)", line ({NUMBER})(?:, in (\S+))?')
_LAST_LINE = re.compile(r" *([A-Za-z_][\w.<>]*)(?:: ?(.*))?$")
_UNITTEST = re.compile(r"(?:ERROR|FAIL): (\w+) \(")
_GROUP_MARGIN = re.compile(r"^ *\|(?: |$)")


def python_failures(lines: list[str]) -> list[Failure]:
    if any("Exception Group Traceback" in line for line in lines):
        lines = [_GROUP_MARGIN.sub("", line) for line in lines]
    chain = Chain()
    frames: list[Frame] = []
    test, depth = "", 0

    def finish(name: str, message: str, position: int) -> None:
        # A group only says that its members failed, so they come first.
        position += len(lines) if name.endswith("ExceptionGroup") else 0
        chain.add(Failure(name, message, frames[::-1], position, test))
        frames.clear()

    for position, line in enumerate(lines):
        last = _LAST_LINE.match(line)
        if frame := _FRAME.match(line):
            frames.append(Frame(frame[1], int(frame[2]), function=frame[3] or ""))
            depth = indent(line)
        elif not frames:
            chain.see(line)
            test = heading[1] if (heading := _UNITTEST.match(line)) else test
        elif last and (indent(line) < depth or (indent(line) == depth and re.fullmatch(ERROR_NAME, last[1]))):
            finish(last[1], last[2] or "", position)
        elif is_underline(line):
            frames[-1].marked = frames[-1].marked or underlined(lines[position - 1], line)
        elif line and (indent(line) < depth or "Traceback (most" in line):
            finish("Error", "", position)
        elif not frames[-1].quote and not line.lstrip().startswith("[Previous line"):
            frames[-1].quote = line.strip()
    if frames:
        finish("Error", "", len(lines))
    return chain.failures
