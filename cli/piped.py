"""Reading standard input."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ..core.decoding import decode
from ..core.errors import UsageError
from ..core.ports import MAX_MESSAGE_CHARS
from ..core.text import printable
from .output import print_note

# Colour codes and wide encodings take bytes that do not count towards the message's limit.
MAX_PIPED_BYTES = 10 * MAX_MESSAGE_CHARS
SECONDS_BEFORE_NOTE = 2


def is_piped() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


def return_to_terminal() -> None:
    """Once the pipe is read, the keyboard can answer questions again."""
    if sys.stderr.isatty():
        with suppress(OSError), Path("/dev/tty").open("rb") as terminal:
            os.dup2(terminal.fileno(), sys.stdin.fileno())


def read_standard_input() -> str:
    """All of it, however long the other program takes, with a note on what is being waited for."""
    if sys.stdin is None:
        return ""
    advice = "If nothing is meant to come, add </dev/null." if is_piped() else "Ctrl-D ends it."
    note = threading.Timer(SECONDS_BEFORE_NOTE, print_note, [f"Waiting for standard input to end. {advice}"])
    note.start()
    try:
        data = sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)
    finally:
        note.cancel()
    if len(data) <= MAX_PIPED_BYTES:
        if (text := decode(data)) is None:
            raise UsageError(f"The piped input is binary ({len(data):,} bytes). Pipe in text.")
        if len(text := printable(text)) <= MAX_MESSAGE_CHARS:
            return text
    raise UsageError(
        f"The piped input is over the limit of {MAX_MESSAGE_CHARS:,} characters. "
        "Pipe in the part that matters, for example through `tail -n 500`."
    )
