"""What happens to keys that are pressed while Handrail works."""

import os
import sys
from contextlib import suppress


def set_echo(on: bool) -> bool:
    """Show or hide typed keys, and give what was set before. Hidden keys still reach the next prompt.

    A terminal that a pager or a shell is also using is left alone.
    """
    if sys.platform == "win32" or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return on
    import termios

    with suppress(OSError, termios.error):  # The terminal may have been closed.
        if os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp():
            modes = termios.tcgetattr(sys.stdin)
            before = bool(modes[3] & termios.ECHO)
            modes[3] = modes[3] | termios.ECHO if on else modes[3] & ~termios.ECHO
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
            return before
    return on


def drop_typed_ahead() -> None:
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
