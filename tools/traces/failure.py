"""An error as a trace tells it, before anything is looked up in the project."""

import re
from dataclasses import dataclass, field
from typing import Literal

Stage = Literal["run", "build", "check"]
"""What brings an error out: running the code, building it, or a linter or type checker."""

ERROR_NAME = r"(?:[A-Za-z_$][\w$]*\.)*(?:[A-Z][\w$]*)?(?:Error|Exception)"
NUMBER = r"\d{1,7}"
_CHAIN_MARKS = {
    "The above exception was the direct cause": True,
    "During handling of the above exception": False,
}
_ASSERTION = re.compile(r"Assert|Comparison|Expectation|^FAIL$|^Failed$")
_NAMED = re.compile(rf"(?<![\w$.])({ERROR_NAME})(?: \[\w+\])?(?:: ?(.*)|$)")


@dataclass
class Frame:
    path: str
    line: int | None
    column: int | None = None
    """From 1."""
    function: str = ""
    quote: str = ""
    """The line of source, as the trace shows it."""
    marked: str = ""
    """The part of the quote that is underlined."""


@dataclass
class Failure:
    name: str
    message: str
    frames: list[Frame] = field(default_factory=list[Frame])
    """Innermost first."""
    position: int = 0
    """About which line of the text tells of it."""
    test: str = ""
    test_path: str = ""
    earlier: "Failure | None" = None
    """The error that this one wraps, or that was being handled."""
    wraps: bool = False
    stage: Stage = "run"

    @property
    def headline(self) -> str:
        return f"{self.name}: {self.message}".partition("\n")[0].removesuffix(": ")

    @property
    def is_assertion(self) -> bool:
        """A test found a wrong value. The code that made the value has returned, and so has no frame."""
        return bool(_ASSERTION.search(self.name) or re.match(r"assert(?:ion)?\b|expect\(", self.message))


class Chain:
    """Collects Python's errors, of which each may follow from the one printed before it."""

    def __init__(self) -> None:
        self.failures: list[Failure] = []
        self._wraps: bool | None = None

    def see(self, line: str) -> None:
        self._wraps = next((wraps for mark, wraps in _CHAIN_MARKS.items() if mark in line), self._wraps)

    def add(self, failure: Failure) -> None:
        if self._wraps is not None and self.failures:
            failure.earlier, failure.wraps = shallow(self.failures.pop()), self._wraps
        self._wraps = None
        self.failures.append(failure)


def add_cause(failure: Failure, cause: Failure) -> None:
    """For chains that are printed with the root cause last."""
    last = failure.earlier or failure
    last.earlier, last.wraps = cause, True
    shallow(failure)


def shallow(failure: Failure) -> Failure:
    """Of a long chain only the ends are kept: where it began, and what it became."""
    if failure.earlier and failure.earlier.earlier and failure.earlier.wraps == failure.wraps:
        failure.earlier = failure.earlier.earlier
    if failure.earlier:
        failure.earlier.earlier = None
    return failure


def named_error(line: str) -> tuple[str, str] | None:
    """The name and message in a line such as `Uncaught TypeError: x is not a function`."""
    match = _NAMED.search(line)
    if match is None:
        return None
    name, message = match[1], (match[2] or "").strip()
    # Loggers and test runners put their own "Error:" before the real name.
    inner = _NAMED.match(message) if name == "Error" else None
    return (inner[1], (inner[2] or "").strip()) if inner else (name, message)


def is_underline(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" \t~^")


def underlined(source: str, underline: str) -> str:
    return source[len(underline) - len(underline.lstrip()) : len(underline.rstrip())]
