"""From splices to a candidate in the journal. The workspace is only read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.edits import Rewrite, Staged, refused
from ..core.masking import HIDDEN, mask
from .diffs import FileChange, shown_diff
from .document import Document
from .errors import EditError
from .fitting import splices_for
from .guard import current_bytes, digest
from .journal import Journal
from .objections import changes_tests, loses_a_secret, require_sound
from .splicing import Splice, spliced


class Candidate:
    """Each file is read once, so that what is spliced is what the journal holds as the original."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[str, bytes | None] = {}
        self.splices: dict[str, list[Splice]] = defaultdict(list)
        self.notes: list[str] = []

    def bytes_of(self, path: str) -> bytes | None:
        if path not in self._read:
            self._read[path] = current_bytes(self._root, path)
        return self._read[path]

    def document(self, path: str) -> Document:
        return Document.of(path, self.bytes_of(path))

    def lines(self, path: str) -> list[str]:
        """With their secrets hidden."""
        return mask(self.document(path).text, path).split("\n")[:-1]

    def rewrite(self, rewrites: Sequence[Rewrite], *, is_fix: bool) -> None:
        for one in rewrites:
            path = one["target"]["path"]
            if digest(self.bytes_of(path)) != one["target"]["digest"]:
                raise EditError(f"{path} changed while the edit was being made.")
            made = splices_for(one, self.lines(path), is_fix=is_fix)
            self.splices[path] += [splice for splice in made if splice not in self.splices[path]]

    def stage(self, journal: Journal, check: str = "", *, is_fix: bool = False) -> Staged:
        pairs = {
            path: (old, new)
            for path, splices in sorted(self.splices.items())
            if (new := spliced(old := self.document(path), splices)) != old
        }
        if not pairs:
            return {**refused("It changes nothing."), "is_unchanged": True}
        for old, new in pairs.values():
            require_sound(old, new, is_fix=is_fix)
            if loses_a_secret(old, new):
                self.notes.append(f"It replaces, drops or uncovers a {HIDDEN} value in {old.path}.")
        changes = self._changes(pairs)
        return {
            "id": journal.add(changes),
            "problem": "",
            "is_unchanged": False,
            "diff": shown_diff(changes),
            "changes_tests": any(changes_tests(old, new, check) for old, new in pairs.values()),
            "notes": self.notes,
        }

    def _changes(self, pairs: Mapping[str, tuple[Document, Document]]) -> list[FileChange]:
        return [FileChange(path, self.bytes_of(path), new.to_bytes()) for path, (_, new) in pairs.items()]
