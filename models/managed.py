"""The Ollama server that Handrail runs for a user who has none running.

A detached supervisor (`supervisor.py`) owns it. Commands and the supervisor meet in three files:
a lock that the supervisor holds while it lives, its address, and a mark that commands touch.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import ModelError
from ..core.events import Emit, Notice
from ..core.folders import cache_folder
from ..core.text import clip
from . import conda

IDLE_MINUTES = 15
START_SECONDS = 120
HEARTBEAT_SECONDS = 1
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class ServerFiles:
    folder: Path

    @property
    def alive(self) -> FileLock:
        return FileLock(self.folder / "alive.lock")

    @property
    def address(self) -> Path:
        """Written once the server answers. Removing it tells the supervisor to end."""
        return self.folder / "address.json"

    @property
    def used(self) -> Path:
        return self.folder / "used"

    @property
    def log(self) -> Path:
        return self.folder / "server.log"


def files() -> ServerFiles:
    return ServerFiles(cache_folder() / "server")


def program() -> Path | None:
    """The user's own `ollama`, else the one downloaded earlier."""
    return _own_program() or conda.installed_program()


def models_folder() -> Path:
    """A user's own Ollama keeps the models that it already has."""
    own = Path(os.environ.get("OLLAMA_MODELS") or "~/.ollama/models").expanduser().absolute()
    return own if _own_program() and own.is_dir() else cache_folder() / "models"


def running_url() -> str | None:
    try:
        url = json.loads(files().address.read_bytes())["url"]
    except (OSError, ValueError):
        return None
    return url if _supervisor_lives() else None


def start(emit: Emit, idle_minutes: float = IDLE_MINUTES) -> str:
    """The server's address. It is installed and started if need be, and stays while this process lives."""
    with one_at_a_time("start", "start Ollama", emit):
        _keep_marking(files().used)
        files().used.touch()
        return running_url() or _launch(program() or conda.install_ollama(emit), idle_minutes)


def stop() -> bool:
    """Whether there was a server to end."""
    if not running_url():
        return False
    files().address.unlink(missing_ok=True)
    _wait_for_supervisor_to_end()
    return True


@contextmanager
def one_at_a_time(name: str, job: str, emit: Emit) -> Generator[None]:
    """Makes commands take turns at a job in the cache, and puts a failure to write there into words."""
    try:
        files().folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(files().folder / f"{name}.lock")
        try:
            lock.acquire(timeout=2)
        except Timeout:
            emit(Notice(f"Waiting for another Handrail command to {job}."))
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise ModelError(
            f"Cannot {job}: {error}. Check that {cache_folder()} is writable and has room, "
            "or move it with HANDRAIL_CACHE."
        ) from None


def _own_program() -> Path | None:
    # A relative PATH entry would let a cloned project supply the program.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    found = shutil.which("ollama", path=os.pathsep.join(folders))
    return Path(found) if found else None


def _supervisor_lives() -> bool:
    try:
        with files().alive.acquire(blocking=False):
            return False
    except Timeout:
        return True


def _wait_for_supervisor_to_end() -> None:
    deadline = time.monotonic() + START_SECONDS
    while _supervisor_lives() and not running_url():
        if time.monotonic() > deadline:
            raise ModelError(f"The managed Ollama neither answers nor ends. See {files().log}.")
        time.sleep(POLL_SECONDS)


def _launch(ollama: Path, idle_minutes: float) -> str:
    # An earlier supervisor may be ending, or may still be starting for a command that was interrupted.
    _wait_for_supervisor_to_end()
    if url := running_url():
        return url
    files().address.unlink(missing_ok=True)
    with files().log.open("wb") as log:
        supervisor = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.supervisor", str(ollama), str(idle_minutes * 60)],
            cwd=files().folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=supervisor.wait, daemon=True).start()
    while not (url := running_url()):
        if supervisor.returncode is not None:
            last_words = files().log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise ModelError(f"{ollama} did not start: {clip(last_words, 300)} (the log is {files().log}).")
        time.sleep(POLL_SECONDS)
    return url


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HANDRAIL_")}
    # Ollama writes a key under the home folder, where Handrail's own copy should leave nothing.
    home = {} if _own_program() else {"HOME": str(files().folder), "USERPROFILE": str(files().folder)}
    return {
        "OLLAMA_KEEP_ALIVE": f"{IDLE_MINUTES}m",
        **inherited,
        **home,
        "OLLAMA_MODELS": str(models_folder()),
        "OLLAMA_NO_CLOUD": "1",
    }


@cache
def _keep_marking(used: Path) -> None:
    def mark() -> None:
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            with suppress(OSError):
                os.utime(used)

    threading.Thread(target=mark, name="server-heartbeat", daemon=True).start()
