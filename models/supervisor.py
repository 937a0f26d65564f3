"""Runs `ollama serve` until it is idle. `managed.py` starts this, detached, in the server's folder."""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from .managed import POLL_SECONDS, START_SECONDS, ServerFiles

WATCH_SECONDS = 0.25
GRACE_SECONDS = 10
_PR_SET_PDEATHSIG = 1


def supervise(files: ServerFiles, ollama: str, idle_seconds: float) -> None:
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())
    with files.alive.acquire(timeout=GRACE_SECONDS):
        port = _free_port()
        server = subprocess.Popen(
            [ollama, "serve"],
            env={**os.environ, "OLLAMA_HOST": f"127.0.0.1:{port}"},
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
        )
        try:
            _wait_until_listening(server, port)
            unfinished = files.address.with_suffix(".part")
            unfinished.write_text(
                json.dumps({"version": 1, "url": f"http://127.0.0.1:{port}", "pid": os.getpid()})
            )
            unfinished.replace(files.address)
            _watch(files, server, idle_seconds)
        finally:
            files.address.unlink(missing_ok=True)
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(GRACE_SECONDS)
            server.kill()


def _free_port() -> int:
    """Not Ollama's usual one, which stays free for the user's own server."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _wait_until_listening(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if server.poll() is not None:
            sys.exit(1)
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(POLL_SECONDS)
    sys.exit(f"it did not listen within {START_SECONDS} s")


def _watch(files: ServerFiles, server: subprocess.Popen[bytes], idle_seconds: float) -> None:
    last_mark, last_use = 0, time.monotonic()
    while server.poll() is None and files.address.exists() and time.monotonic() - last_use < idle_seconds:
        time.sleep(WATCH_SECONDS)
        with suppress(OSError):
            if (mark := files.used.stat().st_mtime_ns) != last_mark:
                last_mark, last_use = mark, time.monotonic()


if __name__ == "__main__":
    supervise(ServerFiles(Path.cwd()), sys.argv[1], float(sys.argv[2]))
