"""A project's edits as the terminal, the page and the Python API use them."""

from pathlib import Path

from .applying import apply_edit, discard_edit, last_applied, recover, undo_edit
from .diffs import exact_patch, shown_diff
from .errors import EditError
from .journal import Entry, Journal


class Edits:
    """Each method raises `EditError` where it cannot do all of its work, and has then changed nothing."""

    def __init__(self, root: Path) -> None:
        self._journal = Journal(root)
        recover(self._journal)

    def list(self) -> list[Entry]:
        """Newest first."""
        return self._journal.entries()

    def get(self, edit: str | None = None) -> Entry:
        """With no id, the newest."""
        if edit is None and not self.list():
            raise EditError("This project has no edits yet.")
        return self.list()[0] if edit is None else self._journal.entry(edit)

    def last_applied(self) -> Entry:
        return last_applied(self._journal)

    def diff(self, edit: str) -> str:
        """With secrets hidden."""
        return shown_diff(self._journal.changes(self.get(edit)))

    def patch(self, edit: str) -> bytes:
        """In the files' own bytes, secrets included."""
        return exact_patch(self._journal.changes(self.get(edit)))

    def apply(self, edit: str) -> Entry:
        return apply_edit(self._journal, edit)

    def discard(self, edit: str) -> Entry:
        return discard_edit(self._journal, edit)

    def undo(self, edit: str | None = None) -> Entry:
        """With no id, the last one applied."""
        return undo_edit(self._journal, edit or self.last_applied()["id"])
