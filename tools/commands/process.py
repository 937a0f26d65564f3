"""Running a program with a deadline and bounded memory, and leaving nothing of it behind."""

import contextlib
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Cancelled
from ...core.masking import HIDDEN
from ...core.text import printable

SHELL = "/bin/sh"
KEPT_BYTES = 500_000
"""How much is kept of each end of the output."""
POLL_SECONDS = 0.05
GRACE_SECONDS = 1


@dataclass(frozen=True)
class Run:
    exit_code: int | None
    """None after a time-out. Negative when a signal ended it."""
    output: str
    """Standard output and error together, as plain text. The middle may be missing."""
    lines: int
    """How many lines it printed in all."""


class _Output:
    """Both ends of a stream of any length."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.dropped_lines = 0

    def read_from(self, pipe: int) -> bool:
        """False at the end of the stream."""
        chunk = os.read(pipe, 65_536)
        self.kept += chunk
        if len(self.kept) > 2 * KEPT_BYTES:
            self.dropped_lines += self.kept.count(b"\n", KEPT_BYTES, -KEPT_BYTES)
            del self.kept[KEPT_BYTES:-KEPT_BYTES]
        return bool(chunk)


def why_it_cannot_run(command: str) -> str | None:
    if os.name != "posix" or not os.access(SHELL, os.X_OK):
        return f"commands need {SHELL}, which this system lacks. On Windows, run Handrail inside WSL"
    if HIDDEN in command:
        return f"a secret in it was replaced by {HIDDEN}. Set it in your shell before you start Handrail"
    return None


def run_program(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    stop: threading.Event,
) -> Run:
    """Raises `Cancelled` when `stop` is set. However it ends, its whole process group ends with it."""
    output = _Output()
    # In a session of its own it has no terminal to read from, and its children can be ended together.
    process = subprocess.Popen(
        arguments,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    with process, selectors.DefaultSelector() as selector:
        assert process.stdout
        selector.register(process.stdout, selectors.EVENT_READ)
        with _ending_group(process):
            deadline = time.monotonic() + timeout
            while process.poll() is None and time.monotonic() < deadline:
                if stop.is_set():
                    raise Cancelled
                if selector.select(POLL_SECONDS) and not output.read_from(process.stdout.fileno()):
                    _wait(process, POLL_SECONDS)
            exit_code = process.poll()
        # A daemon that left the group may hold the pipe open and write for ever.
        deadline = time.monotonic() + GRACE_SECONDS
        while selector.select(0) and output.read_from(process.stdout.fileno()):
            if time.monotonic() > deadline:
                break
    text = printable(output.kept.decode(errors="replace")).rstrip()
    return Run(exit_code, text, text.count("\n") + bool(text) + output.dropped_lines)


@contextlib.contextmanager
def _ending_group(process: subprocess.Popen[bytes]) -> Generator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(_signal_group, process, signal.SIGKILL)
        # If Handrail itself is killed, this watcher's input closes and it ends the group.
        watcher = subprocess.Popen(
            [SHELL, "-c", f"read _; kill -s KILL -- -{process.pid}"],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.enter_context(watcher)
        stack.callback(watcher.kill)
        stack.callback(_wait, process, GRACE_SECONDS)
        stack.callback(_signal_group, process, signal.SIGTERM)
        yield


def _signal_group(process: subprocess.Popen[bytes], number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def _wait(process: subprocess.Popen[bytes], seconds: float) -> None:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
