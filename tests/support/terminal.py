"""The real command in a real pseudo-terminal, read as a user sees it."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

HANDRAIL = str(Path(sys.executable).with_name("handrail"))
PATIENCE = 90
CTRL_C, CTRL_D, CTRL_L, UP, TAB = "\x03", "\x04", "\x0c", "\x1b[A", "\t"
# The chat switches bracketed paste on for as long as it reads a message.
_READING, _DONE_READING = "\x1b[?2004h", "\x1b[?2004l"


class Terminal:
    """`with Terminal("chat") as terminal:`. `raw` is every character that reached the terminal."""

    def __init__(self, *args, rows=200, columns=100, **variables):
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
        environment = inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | variables
        self.child = pexpect.spawn(
            HANDRAIL, list(map(str, args)), env=environment, dimensions=(rows, columns), encoding="utf-8"
        )
        self.child.delaybeforesend = None
        self.raw = ""
        self._screen = pyte.HistoryScreen(columns, rows, history=10_000)
        # The chat asks the terminal where the cursor is.
        self._screen.write_process_input = self.child.send
        self._stream = pyte.Stream(self._screen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def lines(self):
        """What has scrolled off, and the screen."""
        screen = self._screen
        rows = [*screen.history.top, *(screen.buffer[y] for y in range(screen.lines))]
        return ["".join(row[x].data for x in range(max(row, default=-1) + 1)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines).rstrip()

    def type(self, keys):
        self.child.send(keys)

    def say(self, message):
        """Send a message, and give what the chat printed before its next prompt."""
        self.wait_for_prompt()
        return self.say_to_question(message)

    def say_to_question(self, answer):
        start, prompts = len(self.text.split("\n")), self.raw.count(_READING)
        self.type(answer + "\r")
        self.wait_until(lambda: self.raw.count(_READING) > prompts and self._at_prompt())
        return "\n".join(self.text.split("\n")[start:-1]).strip()

    def ask(self, message, expected):
        """Send a message, and give what follows it once the expected text is there."""
        self.wait_for_prompt()
        start = len(self.text)
        self.type(message + "\r")
        self.wait_until(lambda: expected in self.text[start:])
        return self.text[start:]

    def clear(self):
        self.type(CTRL_L)
        self.wait_until(lambda: not "".join(self._screen.display).strip("> "))
        self._screen.history.top.clear()
        self.wait_for_prompt()

    def wait_for(self, text):
        self.wait_until(lambda: text in self.text)

    def wait_for_prompt(self):
        self.wait_until(self._at_prompt)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                # Other tests that share this terminal then fail at once.
                self.child.close(force=True)
                raise AssertionError(f"Timed out at:\n{self.text}")
            assert self._read() or condition(), f"The command ended at:\n{self.text}"

    def exit_code(self):
        self.wait_until(lambda: not self.child.isalive())
        while self._read():
            pass
        assert "Traceback" not in self.raw
        return self.child.exitstatus

    def _at_prompt(self):
        reading = self.raw.rfind(_READING) > self.raw.rfind(_DONE_READING)
        return reading and self.text.rpartition("\n")[2] == ">"

    def _read(self):
        try:
            with suppress(pexpect.TIMEOUT):
                data = self.child.read_nonblocking(65536, timeout=0.05)
                self.raw += data
                self._stream.feed(data)
        except pexpect.EOF:
            # The end of the output comes a moment before the end of the process.
            self.child.wait()
            return False
        return True
