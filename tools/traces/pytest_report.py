"""pytest's report in its long, short and line styles, and its closing summary."""

import re

from .failure import ERROR_NAME, NUMBER, Chain, Failure, Frame, is_underline, underlined
from .python import python_failures

MESSAGE_LINES = 3

_HEADING = re.compile(r"_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+$")
_ERROR_LINE = re.compile(r"(\s*)E {3}")
_SECTION = re.compile(r"={3,} (.+?) ={3,}$|-{3,} (Captured .+?) -{3,}$")
_PLACE = re.compile(rf"(\S.*?\.py):({NUMBER}):(?: (.*))?$|file (.+\.py), line ({NUMBER})$")
_SUMMARY = re.compile(r"(FAILED|ERROR) (\S.*?\.py)(?:::([\w:]+(?:\[.*?\])?))?(?: - (.*))?$")
_RAISED = re.compile(r"([A-Za-z_][\w.]*): (.*)|([A-Z][\w.]*)$")
_ONE_LINE = re.compile(rf"assert |{ERROR_NAME}\b")
# Test clients catch an error and hand it to an assertion: `assert not KeyError('id')`.
_CAUGHT = re.compile(rf"""(?:^assert not |<Result )({ERROR_NAME})\((["']?)(.*?)\2\)(?:>|$)""", re.MULTILINE)


def pytest_failures(lines: list[str]) -> list[Failure]:
    # Pasted into Markdown or a log, the whole report is indented. Its first error line shows by how much.
    margin = next((found[1] for line in lines if (found := _ERROR_LINE.match(line))), "")
    lines = [line.removeprefix(margin) for line in lines]
    report = _Report()
    for position, line in enumerate(lines):
        report.read(line, lines[position - 1], position)
    report.finish(len(lines))
    failures = report.chain.failures
    # The line style names no test, but the summary lists the same failures in the same order.
    untitled = [failure for failure in failures if not failure.test]
    for failure, listed in zip(untitled, summary_failures(lines, "FAILED"), strict=False):
        failure.test, failure.test_path = listed.test, listed.test_path
    return failures


def summary_failures(lines: list[str], outcome: str = "") -> list[Failure]:
    return [
        Failure(*_raised(match[4] or ""), position=position, test=match[3] or "", test_path=match[2])
        for position, line in enumerate(lines)
        if (match := _SUMMARY.match(line)) and line.startswith(outcome)
    ]


class _Report:
    def __init__(self) -> None:
        self.chain = Chain()
        self.section = self.test = ""
        self.frames: list[Frame] = []
        self.error: list[str] = []
        self.shown = Frame("", None)
        """The frame whose source is being read. The long style gives its place afterwards."""

    def read(self, line: str, previous: str, position: int) -> None:
        if heading := _HEADING.match(line):
            self.finish(position)
            self.section, self.test = "", heading[1]
        elif section := _SECTION.match(line):
            if self.frames:
                self.finish(position)
            self.section, self.test = section[1] or section[2], ""
        elif self.section.startswith(("Captured", "warnings")):
            # The line style gives the place only after what the test printed.
            if self.error and _PLACE.match(line) and line.endswith(self.error[0].strip()):
                self.section = "FAILURES"
                self.read(line, previous, position)
        elif line.startswith("E  ") or line == "E":
            self.error.append(line[1:])
        elif line.startswith(">  "):
            self.shown = Frame("", None, quote=line[1:].strip())
        elif place := _PLACE.match(line):
            self._place(place[1] or place[4], int(place[2] or place[5]), place[3] or "", position)
        elif is_underline(line):
            self.shown.marked = self.shown.marked or underlined(previous, line)
        elif self.shown.function and line.startswith("    ") and not self.error:
            self.shown.quote = self.shown.quote or line.strip()
        elif "above exception" in line:
            self.finish(position)
            self.chain.see(line)

    def _place(self, path: str, line: int, rest: str, position: int) -> None:
        if rest.startswith("in "):
            if self.error:
                self.finish(position)
            self.shown = Frame(path, line, function=rest[3:])
            self.frames.append(self.shown)
        elif " " not in rest and (self.shown.quote or self.error or self.test):
            self.frames.append(Frame(path, line, quote=self.shown.quote, marked=self.shown.marked))
            self.shown = Frame("", None)
            if self.error:
                self.finish(position, rest)
        elif self.section == "FAILURES" or _ONE_LINE.match(rest):
            self.frames, self.error = [Frame(path, line)], self.error or [rest]
            self.finish(position)

    def finish(self, position: int, name: str = "") -> None:
        if self.error and self.frames:
            # A syntax error, or an error from another process, is a traceback of its own.
            inner = python_failures(self.error)
            text = "\n".join([line.strip() for line in self.error if line.strip()][:MESSAGE_LINES])
            failure = inner[-1] if inner else Failure(*_raised(text, name))
            failure.frames += self.frames[::-1]
            failure.position, failure.test = position, self.test
            if caught := _CAUGHT.search(failure.message):
                failure.earlier, failure.wraps = Failure(caught[1], caught[3]), True
                failure.message = failure.message.partition("\n")[0]
            self.chain.add(failure)
        self.frames, self.error, self.shown = [], [], Frame("", None)


def _raised(text: str, name: str = "") -> tuple[str, str]:
    first, newline, rest = text.partition("\n")
    if raised := _RAISED.match(first):
        return raised[1] or raised[3], (raised[2] or "") + newline + rest
    return name or ("AssertionError" if text.startswith("assert") else "Error"), text
