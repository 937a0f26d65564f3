"""The questions and their labels, read from `questions/HALF/PROJECT.toml`."""

import hashlib
import shutil
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from ..answers.asked import Asked, Half, Lines, read_questions
from ..downloads import DownloadError, fetch, made_once

Kind = Literal[
    "how",
    "what_if",
    "why",
    "which_wins",
    "who_calls",
    "what_breaks",
    "start",
    "history",
    "review",
    "follow_up",
    "correction",
    "new_subject",
    "false_premise",
    "absent",
    "general",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Edit(BaseModel):
    """An uncommitted change. `old` stands once in the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    old: str
    new: str


class Everyday(Asked):
    facts: tuple[str, ...] = ()
    """What a right answer states, all of it, in any words."""
    needed: tuple[Lines, ...] = ()
    """The lines that decide the answer, numbered as they are after the edit."""
    commit: str | None = None
    """The commit that a question on history is about."""
    edit: Edit | None = None

    @property
    def root(self) -> Path:
        """The project, downloaded on first use. With an edit, a copy of it that has the edit."""
        project = fetch(self.package)
        return project if self.edit is None else _edited_copy(project, self.edit)


def load_questions(half: Half) -> list[Everyday]:
    return read_questions(Path(__file__).parent / "questions" / half, Everyday)


def _edited_copy(project: Path, edit: Edit) -> Path:
    # Named after the edit, so that a changed label gets a new copy.
    mark = hashlib.sha256(edit.model_dump_json().encode()).hexdigest()[:8]

    def make(scratch: Path) -> Path:
        copy = shutil.copytree(project, scratch / "copy", symlinks=True)
        content = (copy / edit.path).read_bytes()
        if content.count(edit.old.encode()) != 1:
            raise DownloadError(f"{edit.path} does not hold {edit.old!r} exactly once.")
        (copy / edit.path).write_bytes(content.replace(edit.old.encode(), edit.new.encode()))
        return copy

    return made_once(project.with_name(f"{project.name}-{mark}"), make)
