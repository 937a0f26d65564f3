"""The questions and their labels, read from `questions/HALF/PROJECT.toml`."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ..answers.asked import Asked, Half, Lines, read_questions
from ..downloads import DownloadError, fetch, made_once

KINDS = (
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
)


class Edit(BaseModel):
    """An uncommitted change. `old` stands once in the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    old: str
    new: str


class Everyday(Asked):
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

    def deciding_lines(self) -> tuple[Lines, ...]:
        return self.needed

    def deciding_excerpts(self) -> list[str] | None:
        excerpts = super().deciding_excerpts() or []
        if self.commit:
            excerpts.append(f"The commit that made the change:\n{self.commit_summary()}")
        if self.edit:
            excerpts.append(
                f"The uncommitted diff:\n{_git(self.root, 'diff', '--no-color', '--no-ext-diff')}"
            )
        return excerpts

    def commit_summary(self) -> str:
        """Empty if the project has no such commit."""
        return _git(self.root, "log", "-1", "--format=%h %as %an: %s", f"{self.commit}", "--")


def load_questions(half: Half) -> list[Everyday]:
    return read_questions(Path(__file__).parent / "questions" / half, Everyday, f"Everyday, {half} half")


def _git(root: Path, *arguments: str) -> str:
    run = subprocess.run(["git", *arguments], cwd=root, capture_output=True, encoding="utf-8", check=False)
    return run.stdout.strip()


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
