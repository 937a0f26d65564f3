"""The project's uncommitted changes, by the lines that they touch."""

from functools import cached_property

from ..git.comparison import uncommitted_hunks
from ..git.hunks import Hunk
from .places import ProjectSources


class Changes:
    def __init__(self, project: ProjectSources) -> None:
        self.project = project

    @cached_property
    def hunks(self) -> list[tuple[str, Hunk]]:
        """Without those of a new file, which has no earlier version to learn from."""
        found = uncommitted_hunks(self.project.context, set(self.project.paths))
        return [one for one in found if any(row.startswith((" ", "-")) for row in one[1].text.split("\n"))]

    def touching(self, path: str, lines: range) -> list[tuple[Hunk, list[int]]]:
        """Each hunk that changes some of the lines, with those lines."""
        return [
            (hunk, changed)
            for changed_path, hunk in self.hunks
            if changed_path == path and (changed := [one for one in _changed_lines(hunk) if one in lines])
        ]


def _changed_lines(hunk: Hunk) -> list[int]:
    """In the new version. Lines that were only removed belong with the line above them."""
    changed: list[int] = []
    line, is_removed = hunk.first, False
    for row in [*hunk.text.split("\n"), " "]:
        if row.startswith("+") or (is_removed and not row.startswith("-")):
            changed.append(line if row.startswith("+") else max(line - 1, 1))
        is_removed = row.startswith("-")
        line += not is_removed
    return changed
