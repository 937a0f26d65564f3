"""What `go test` prints, and Go's panics."""

import re

from ...core.lines import indent
from .failure import NUMBER, Failure, Frame

MESSAGE_LINES = 4

_TEST = re.compile(r"\s*(?:=== (?:RUN|CONT|NAME)|--- (FAIL|PASS|SKIP):) +(\S+)")
_REPORT = re.compile(rf"\s+([^\s:/][^:/]*\.go):({NUMBER}):(?: (.*))?$")
_PACKAGE = re.compile(r"\s*(?:FAIL|ok)\s+(\S+)\s+[\d.]+s")
_PANIC = re.compile(r"\s*(?:panic|fatal error): (.*?)(?: \[recovered.*\])?$")
_FRAME = re.compile(rf"\s+(\S.*\.go):({NUMBER})(?: \+0x\w+.*)?$")
_LABEL = re.compile(r"(?:Error Trace|Test):")


def go_failures(lines: list[str]) -> list[Failure]:
    return [*_panics(lines), *_reports(lines)] if any(".go:" in line for line in lines) else []


def _reports(lines: list[str]) -> list[Failure]:
    """Of each failed test, what it printed. Only the source tells `t.Log` from `t.Error`."""
    reports: list[Failure] = []
    failed: set[str] = set()
    test, placed = "", 0
    for position, line in enumerate(lines):
        if found := _TEST.match(line):
            test = found[2]
            failed |= {test} if found[1] == "FAIL" else set[str]()
        elif test and (found := _REPORT.match(line)):
            frame = Frame(found[1], int(found[2]), function=test.partition("/")[0])
            reports.append(
                Failure("FAIL", _message(found[3] or "", lines, position), [frame], position, test)
            )
        elif found := _PACKAGE.match(line):
            # A report names only the file. Its folder is that of the package, which is printed last.
            for report in reports[placed:]:
                report.frames[0].path = f"{found[1]}/{report.frames[0].path}"
            placed = len(reports)
    by_place = {(one.frames[0].path, one.frames[0].line): one for one in reports[::-1] if one.test in failed}
    return list(by_place.values())


def _message(first: str, lines: list[str], position: int) -> str:
    parts = [first]
    for line in lines[position + 1 : position + 2 * MESSAGE_LINES]:
        if indent(line) <= indent(lines[position]) or _TEST.match(line):
            break
        if not _LABEL.match(line.strip()):
            parts.append(" ".join(line.split()).removeprefix("Error: "))
    return "\n".join([part for part in parts if part][:MESSAGE_LINES])


def _panics(lines: list[str]) -> list[Failure]:
    panics: list[Failure] = []
    goroutines = 0
    for position, line in enumerate(lines):
        if (found := _PANIC.match(line)) and not (panics and not panics[-1].frames):
            panics.append(Failure("panic", found[1], position=position))
            goroutines = 0
        elif line.lstrip().startswith("goroutine "):
            goroutines += 1
        # The goroutine that panicked is printed first.
        elif panics and goroutines <= 1 and (found := _FRAME.match(line)):
            function = lines[position - 1].strip().rpartition("(")[0]
            panics[-1].frames.append(Frame(found[1], int(found[2]), function=function))
    return [panic for panic in panics if panic.frames]
