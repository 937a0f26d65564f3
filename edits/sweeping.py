"""Tries one-word changes on the suspect lines, likeliest first, until the check passes. No model is asked."""

import math
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from ..core.edits import Rewrite, SuspectLine, Sweep, Swept, Trial
from ..core.events import Progress
from ..tools.tool import ToolContext
from .checking import Checker
from .diffs import FileChange
from .document import Document
from .errors import EditError
from .guard import digest
from .objections import changes_tests, require_sound
from .splicing import Splice, spliced
from .staging import Candidate
from .swaps import Swap, swaps_in
from .wording import code

LABEL = "Trying one-word changes"
MAX_WORKERS = 4
SLOWER, SPARE_SECONDS = 4, 1
"""Many swaps loop for ever, so each run gets little more time than it took without one."""


class _Option(NamedTuple):
    place: SuspectLine
    swap: Swap
    change: FileChange


def sweep(context: ToolContext, checker: Checker, task: Sweep) -> Swept:
    began, seconds = time.monotonic(), context.settings.swap_seconds
    files, whole = Candidate(context.workspace.root), task["trial"]
    first: Trial = {**whole, "only": task["wanted"][:1] if task["can_narrow"] else []}
    unchanged = checker.probe(first, [])
    # Some tests fail only after others have run, and then only the whole check can tell.
    if unchanged is None or unchanged.passed:
        first = whole
    else:
        first["seconds"] = SLOWER * (time.monotonic() - began) + SPARE_SECONDS

    def mends(option: _Option) -> bool:
        run = checker.probe(first, [option.change])
        if run and run.passed and first["only"]:
            run = checker.probe(whole, [option.change])
        return bool(run and (run.passed or (run.failing and set(run.failing) <= set(task["others"]))))

    options, tried = _options(files, task["lines"], whole["check"]["command"]), 0
    workers, total = min(os.cpu_count() or 1, MAX_WORKERS), math.ceil(seconds)
    running: deque[tuple[_Option, Future[bool]]] = deque()
    try:
        with ThreadPoolExecutor(workers) as pool:
            while True:
                spent = time.monotonic() - began
                while len(running) < workers and spent < seconds and (option := next(options, None)):
                    running.append((option, pool.submit(mends, option)))
                if not running:
                    return {"tried": tried, "rewrite": None, "cause": ""}
                context.emit(Progress(LABEL, min(int(spent), total - 1), total, "seconds"))
                # They are taken in order, so that the likeliest wins and not the quickest.
                (option, outcome), tried = running.popleft(), tried + 1
                if outcome.result():
                    return {"tried": tried, "rewrite": _rewrite(option, files), "cause": _cause(option)}
    finally:
        context.emit(Progress(LABEL, total, total, "seconds"))


def _options(files: Candidate, places: Sequence[SuspectLine], check: str) -> Iterator[_Option]:
    read: dict[str, tuple[Document, list[str], dict[int, list[Swap]]]] = {}
    for place in places:
        path, number = place["path"], place["line"]
        try:
            if path not in read:
                wanted = {one["line"] for one in places if one["path"] == path}
                lines = files.lines(path)
                read[path] = files.document(path), lines, swaps_in(path, lines, wanted)
        except EditError:
            continue
        old, lines, swaps = read[path]
        for swap in swaps.get(number, []):
            with suppress(EditError):
                new = spliced(old, [Splice(number, [lines[number - 1]], [swap.line])])
                require_sound(old, new, is_fix=True)
                if not changes_tests(old, new, check):
                    yield _Option(place, swap, FileChange(path, files.bytes_of(path), new.to_bytes()))


def _rewrite(option: _Option, files: Candidate) -> Rewrite:
    path, number = option.place["path"], option.place["line"]
    return {
        "target": {
            "shape": "lines",
            "path": path,
            "first": number,
            "last": number,
            "name": option.place["name"],
            "text": files.lines(path)[number - 1],
            "digest": digest(files.bytes_of(path)),
            "context": "",
        },
        "code": option.swap.line,
    }


def _cause(option: _Option) -> str:
    place, (old, new, _) = option.place, option.swap
    wish = f"{code(new)} in its place" if new else "it gone"
    return f"Line {place['line']} of {code(place['path'])} has {code(old)}, and the tests want {wish}."
