"""The only code that writes to the workspace: all of an edit's files, or none.

The journal entry as it will be is written first, as `pending.json`. Then every new version is written beside
its file, and renamed over it. Moving `pending.json` into its place is the commit. Wherever that file is
found, the work is rolled back: by this process, by a watcher that outlives it, or by the next Handrail.
"""

import json
import os
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from filelock import FileLock

from .errors import EditError
from .guard import current_bytes, writable_place
from .journal import Entry, Journal, sync_folder, write_durably


class _Move(NamedTuple):
    path: str
    old: bytes | None
    new: bytes | None


def apply_edit(journal: Journal, edit: str) -> Entry:
    with _held(journal):
        entry = journal.entry(edit)
        if entry["state"] == "applied":
            raise EditError(f"Edit {edit} is already applied.")
        above = {str(folder) for path in entry["paths"] for folder in PurePosixPath(path).parents}
        folders = sorted(folder for folder in above if not (journal.root / folder).exists())
        return _commit(journal, {**entry, "state": "applied", "folders": folders, "changed": time.time()})


def undo_edit(journal: Journal, edit: str) -> Entry:
    with _held(journal):
        entry = journal.entry(edit)
        if entry["state"] != "applied":
            raise EditError(f"Edit {edit} is not applied, so there is nothing to undo.")
        undone = _commit(journal, {**entry, "state": "undone", "changed": time.time()})
        _remove_empty_folders(journal.root, entry)
        return undone


def discard_edit(journal: Journal, edit: str) -> Entry:
    """It stays in the journal, and can still be applied."""
    with _held(journal):
        entry = journal.entry(edit)
        if entry["state"] == "applied":
            raise EditError(f"Edit {edit} is applied. Undo it instead.")
        journal.save(entry := {**entry, "state": "discarded", "changed": time.time()})
        return entry


def last_applied(journal: Journal) -> Entry:
    applied = [entry for entry in journal.entries() if entry["state"] == "applied"]
    if not applied:
        raise EditError("No edit is applied in this project, so there is nothing to undo.")
    return max(applied, key=lambda entry: entry["changed"])


def recover(journal: Journal) -> None:
    """Roll back what a killed process left half done."""
    if _pending(journal).exists():
        with _held(journal):
            pass


def write_as(place: Path, data: bytes, like: Path) -> None:
    """A new file that has the mode, owner and attributes of `like`, if that exists."""
    exists = like.exists()
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with os.fdopen(os.open(place, flags, 0o600 if exists else 0o666), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if exists:
        facts = like.stat()
        with suppress(OSError, AttributeError):
            os.chown(place, facts.st_uid, facts.st_gid)
        shutil.copystat(like, place)
        # Python trusts its bytecode while a file has the same size and the same whole second.
        changed = max(time.time(), int(facts.st_mtime) + 1)
        os.utime(place, (changed, changed))


@contextmanager
def _held(journal: Journal) -> Generator[None]:
    try:
        journal.make_folder()
        with FileLock(journal.folder / "lock"):
            _roll_back(journal)
            yield
    except OSError as error:
        is_mixed = _pending(journal).exists()
        state = "`handrail edits` finishes putting the files back." if is_mixed else "Nothing was changed."
        raise EditError(f"The edit could not be written: {error.strerror or error}. {state}") from None


def _commit(journal: Journal, entry: Entry) -> Entry:
    root, moves = journal.root, _moves(journal, entry)
    _require_unchanged(root, moves, entry)
    with _watched(root):
        try:
            write_durably(_pending(journal), json.dumps(entry).encode())
            for number, move in enumerate(moves):
                _prepare(root, move.path, move.new, _scratch(root, move.path, entry, number))
            for number, move in enumerate(moves):
                _require_unchanged(root, [move], entry)
                _put(root, move.path, move.new, _scratch(root, move.path, entry, number))
            _pending(journal).replace(journal.entry_file(entry["id"]))
            sync_folder(journal.folder)
        finally:
            _roll_back(journal)
    return entry


def _roll_back(journal: Journal) -> None:
    if not _pending(journal).exists():
        return
    root, entry = journal.root, json.loads(_pending(journal).read_bytes())
    moves = [(move, _scratch(root, move.path, entry, n)) for n, move in enumerate(_moves(journal, entry))]
    # These go first, since a full disk needs their room.
    for move, scratch in moves:
        with suppress(EditError, NotADirectoryError):
            writable_place(root, move.path)
            scratch.unlink(missing_ok=True)
    for move, scratch in moves:
        # A file that someone has changed meanwhile is theirs.
        with suppress(EditError):
            if current_bytes(root, move.path) == move.new:
                _prepare(root, move.path, move.old, scratch)
                _put(root, move.path, move.old, scratch)
    if entry["state"] == "applied":
        _remove_empty_folders(root, entry)
    _pending(journal).unlink()


def _moves(journal: Journal, entry: Entry) -> list[_Move]:
    return [
        _Move(path, before, after) if entry["state"] == "applied" else _Move(path, after, before)
        for path, before, after in journal.changes(entry)
    ]


def _require_unchanged(root: Path, moves: list[_Move], entry: Entry) -> None:
    if changed := [move.path for move in moves if current_bytes(root, move.path) != move.old]:
        since = "made" if entry["state"] == "applied" else "applied"
        raise EditError(
            f"{', '.join(changed)} changed since edit {entry['id']} was {since}. Nothing was changed."
        )
    for move in moves:
        place = root / move.path
        if move.old is not None and not (place.stat().st_mode & stat.S_IWUSR and os.access(place, os.W_OK)):
            raise EditError(f"{move.path} is read-only. Nothing was changed.")


def _prepare(root: Path, path: str, data: bytes | None, scratch: Path) -> None:
    if data is not None:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        write_as(scratch, data, like=root / path)


def _put(root: Path, path: str, data: bytes | None, scratch: Path) -> None:
    if data is None:
        (root / path).unlink()
    else:
        scratch.replace(root / path)
    sync_folder(scratch.parent)


def _remove_empty_folders(root: Path, entry: Entry) -> None:
    for folder in reversed(entry["folders"]):
        with suppress(OSError, EditError):
            writable_place(root, folder).rmdir()


def _scratch(root: Path, path: str, entry: Entry, number: int) -> Path:
    return (root / path).with_name(f".handrail-{entry['id']}-{number}")


def _pending(journal: Journal) -> Path:
    return journal.folder / "pending.json"


@contextmanager
def _watched(root: Path) -> Generator[None]:
    """If this process is killed, the watcher's input closes and it rolls back."""
    if os.name != "posix":
        yield
        return
    # -P keeps the project's own modules from being imported in place of Handrail's.
    script = ["/bin/sh", "-c", 'read _; exec "$@"', "sh", sys.executable, "-P", "-m", __name__, str(root)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        script, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


if __name__ == "__main__":
    recover(Journal(Path(sys.argv[1])))
