"""Every error in a text, whichever program printed it."""

from dataclasses import asdict
from typing import Any, cast

from pydantic import TypeAdapter

from ...core.evidence import ToolResult
from .checkers import eslint_failures, mypy_failures, tsc_failures
from .cleaning import clean_lines
from .django import django_failures
from .failure import Failure, Frame
from .go import go_failures
from .java import java_failures
from .javascript import javascript_failures
from .plain import plain_failures
from .pytest_report import pytest_failures, summary_failures
from .python import python_failures

MAX_FAILURES = 30
MAX_FRAMES = 40


class ResultWithFailures(ToolResult):
    """The output is cut to a size, so the errors in it travel beside it to `compare_runs`."""

    failures: list[dict[str, Any]]


def read_failures(text: str) -> list[Failure]:
    """In the order printed, each once."""
    lines = clean_lines(text)
    compiled = tsc_failures(lines)
    # Django's page holds a traceback, but names the error apart from it.
    found = django_failures(lines) or python_failures(lines)
    for read in (pytest_failures, go_failures, java_failures, mypy_failures, eslint_failures):
        found += read(lines)
    found += compiled
    # ts-jest and ts-node wrap the compiler's errors in a stack of their own.
    found += [one for one in javascript_failures(lines) if not (compiled and "TS" in one.headline)]
    distinct: dict[object, Failure] = {}
    for failure in sorted(
        found or summary_failures(lines) or plain_failures(lines), key=lambda one: one.position
    ):
        _shorten_stacks(failure)
        origin = failure.earlier if failure.earlier and failure.wraps else failure
        places = [(frame.path, frame.line) for frame in origin.frames if "node_modules" not in frame.path]
        distinct.setdefault((failure.headline, origin.test if not places else places[0]), failure)
    return list(distinct.values())[:MAX_FAILURES]


def with_failures(result: ToolResult, failures: list[Failure]) -> ResultWithFailures:
    return {**result, "failures": [asdict(failure) for failure in failures]}


def failures_of(result: ToolResult) -> list[Failure] | None:
    """None for a call that did not run."""
    stored = cast(dict[str, Any], result).get("failures")
    return None if stored is None else TypeAdapter(list[Failure]).validate_python(stored)


def _shorten_stacks(failure: Failure | None) -> None:
    """Recursion repeats frames, and the middle of a deep stack is a framework's."""
    while failure:
        distinct: dict[object, Frame] = {}
        for frame in failure.frames:
            distinct.setdefault((frame.path, frame.line), frame)
        frames = list(distinct.values())
        failure.frames = frames if len(frames) <= MAX_FRAMES else frames[: MAX_FRAMES - 10] + frames[-10:]
        failure = failure.earlier
