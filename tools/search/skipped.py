"""The files that a search could not look into."""

from dataclasses import dataclass, field

from ...core.errors import ToolError
from ...core.text import clip
from ..workspace import MAX_TEXT_BYTES, BinaryFileError, LargeFileError, Workspace
from .lines import counted


@dataclass
class Skipped:
    large: list[str] = field(default_factory=list[str])
    unreadable: list[str] = field(default_factory=list[str])

    def text_of(self, workspace: Workspace, path: str) -> str | None:
        """None for a file that is skipped. A binary file has no text to miss, so it counts as empty."""
        try:
            return workspace.read_text(path)
        except BinaryFileError:
            return ""
        except LargeFileError:
            self.large.append(path)
        except ToolError:
            self.unreadable.append(path)
        return None

    def notes(self) -> list[str]:
        reasons = {
            f"over {MAX_TEXT_BYTES // 1_000_000} MB": self.large,
            "that could not be read": self.unreadable,
        }
        return [
            f"Skipped {counted(len(paths), 'file')} {reason}: {clip(', '.join(paths), 200)}"
            for reason, paths in reasons.items()
            if paths
        ]
