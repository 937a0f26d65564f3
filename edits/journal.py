"""One project's edits with their original bytes. It lies apart from the sessions, which hide secrets."""

import hashlib
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypedDict

from ..core.edits import Proof
from ..core.folders import data_folder
from ..core.text import clip
from .diffs import FileChange
from .errors import EditError

FORMAT = 1
CANDIDATE_SECONDS = 7 * 86_400
"""How long the candidates of a turn that was cut off are kept for it to go on."""
_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"

EditState = Literal["candidate", "kept", "discarded", "applied", "undone"]


class Entry(TypedDict):
    format: int
    id: str
    state: EditState
    title: str
    check: str | None
    proof: Proof
    paths: list[str]
    folders: list[str]
    """Those that applying it had to create."""
    created: float
    changed: float
    """When its state last changed."""


class Journal:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = data_folder() / "edits" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]

    def add(self, changes: Sequence[FileChange]) -> str:
        """Store a candidate. It is not listed until its state changes."""
        self.make_folder()
        while (self.folder / (edit := "e" + "".join(secrets.choice(_ID_LETTERS) for _ in range(4)))).exists():
            pass
        (self.folder / edit).mkdir()
        for number, change in enumerate(changes):
            for side, data in (("before", change.before), ("after", change.after)):
                if data is not None:
                    write_durably(self.folder / edit / f"{number}.{side}", data)
        now = time.time()
        self.save(
            Entry(
                format=FORMAT,
                id=edit,
                state="candidate",
                title="",
                check=None,
                proof="unchecked",
                paths=[change.path for change in changes],
                folders=[],
                created=now,
                changed=now,
            )
        )
        return edit

    def make_folder(self) -> None:
        for folder in (data_folder(), self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def entry_file(self, edit: str) -> Path:
        return self.folder / edit / "edit.json"

    def save(self, entry: Entry) -> None:
        write_durably(self.entry_file(entry["id"]), json.dumps(entry).encode())

    def entry(self, edit: str) -> Entry:
        with suppress(FileNotFoundError, ValueError):
            if re.fullmatch(r"e\w{1,8}", edit):
                return json.loads(self.entry_file(edit).read_bytes())
        raise EditError(f"This project has no edit {clip(edit, 40)}. `handrail edits` lists them.")

    def entries(self) -> list[Entry]:
        """Newest first."""
        listed = [entry for entry in self._all() if entry["state"] != "candidate"]
        return sorted(listed, key=lambda entry: -entry["created"])

    def changes(self, entry: Entry) -> list[FileChange]:
        folder = self.folder / entry["id"]
        return [
            FileChange(
                path,
                before.read_bytes() if (before := folder / f"{number}.before").exists() else None,
                (folder / f"{number}.after").read_bytes(),
            )
            for number, path in enumerate(entry["paths"])
        ]

    def drop_candidates(self, edits: Sequence[str]) -> None:
        for entry in self._all():
            is_stale = time.time() - entry["created"] > CANDIDATE_SECONDS
            if entry["state"] == "candidate" and (entry["id"] in edits or is_stale):
                shutil.rmtree(self.folder / entry["id"], ignore_errors=True)

    def _all(self) -> list[Entry]:
        found: list[Entry] = []
        for file in self.folder.glob("*/edit.json"):
            with suppress(EditError):
                found.append(self.entry(file.parent.name))
        return found


def write_durably(place: Path, data: bytes) -> None:
    """Whole or not at all."""
    scratch = place.with_name(f"{place.name}.new")
    with scratch.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(place)
    sync_folder(place.parent)


def sync_folder(folder: Path) -> None:
    # Not every system can open or sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
