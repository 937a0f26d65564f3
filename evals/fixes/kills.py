"""`python -m evals.fixes.kills`: `kill -9` at a seeded moment of an apply or an undo."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import click

from handrail.edits.diffs import FileChange
from handrail.edits.history import Edits
from handrail.edits.journal import Journal

SYSTEM_CALLS = ("open", "fsync", "replace", "unlink", "mkdir", "utime")
WATCHER_SECONDS = 60


class Kill(NamedTuple):
    was_killed: bool
    was_mixed: bool
    """Some files were old and some new when the process died."""
    is_whole: bool
    """Afterwards all are old or all new, the journal agrees, and no scratch file is left."""


def run_kill(seed: int, folder: Path) -> Kill:
    """Every other seed kills the watcher too, as a power cut would, and leaves recovery to the next start."""
    chance, root = random.Random(seed), folder.resolve() / f"project-{seed}"
    root.mkdir()
    changes = [
        FileChange(f"new/{n}.txt", None, chance.randbytes(99))
        if n == 2
        else FileChange(f"{n}.txt", chance.randbytes(99), chance.randbytes(99))
        for n in range(chance.randint(3, 6))
    ]
    old, new = ({one.path: one[side] for one in changes if one[side] is not None} for side in (1, 2))
    for path, data in old.items():
        (root / path).write_bytes(data)
    journal, undoes = Journal(root), chance.random() < 0.5
    edit = journal.add(changes)
    if undoes:
        Edits(root).apply(edit)
    moment, seen = chance.randrange(4, 7 * len(changes) + 8), folder / f"mixed-{seed}"
    if (child := os.fork()) == 0:
        try:
            _die_at(
                moment,
                lambda: _files(root, scratch=False) in (old, new) or seen.touch(),
                watched=seed % 2 == 0,
            )
            (Edits(root).undo if undoes else Edits(root).apply)(edit)
        finally:
            os._exit(0)
    was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    if seed % 2:
        Edits(root)
    deadline = time.monotonic() + WATCHER_SECONDS
    while (journal.folder / "pending.json").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    wanted = new if journal.entry(edit)["state"] == "applied" else old
    return Kill(was_killed, seen.exists(), _files(root, scratch=True) == wanted)


def _files(root: Path, *, scratch: bool) -> dict[str, bytes]:
    files = [one for one in root.rglob("*") if one.is_file() and (scratch or not one.name.startswith("."))]
    return {one.relative_to(root).as_posix(): one.read_bytes() for one in files}


def _die_at(moment: int, note: Any, *, watched: bool) -> None:
    """Counts the calls that touch the disk, in this process."""
    calls, watchers, start = Counter[str](), list[subprocess.Popen[bytes]](), subprocess.Popen.__init__

    def started(process: subprocess.Popen[bytes], *given: Any, **named: Any) -> None:
        start(process, *given, **named)
        watchers.append(process)

    def counted(call: Any) -> Any:
        def run(*given: Any, **named: Any) -> Any:
            calls["all"] += 1
            if calls["all"] == moment:
                note()
                for watcher in [] if watched else watchers:
                    with suppress(ProcessLookupError):
                        os.kill(watcher.pid, signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)
            return call(*given, **named)

        return run

    subprocess.Popen.__init__ = started
    for name in SYSTEM_CALLS:
        setattr(os, name, counted(getattr(os, name)))


@click.command()
@click.option("--kills", default=100, show_default=True)
def main(kills: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANDRAIL_HOME"] = f"{folder}/home"
        done: list[Kill] = []
        while sum(one.was_killed for one in done) < kills:
            done.append(run_kill(len(done), Path(folder)))
    mixed, broken = sum(one.was_mixed for one in done), [n for n, one in enumerate(done) if not one.is_whole]
    click.echo(f"{kills} kills, {mixed} between two renames. Not whole afterwards: {broken or 'none'}.")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
