"""Finding a Python project's own environment."""

from ...core.errors import ToolError
from ..workspace import Workspace
from .files import join, upwards

_USUAL_NAMES = (".venv", "venv", "env")
_MARKERS = ("pyvenv.cfg", "conda-meta/history")


def find_environment(workspace: Workspace, folder: str) -> str | None:
    """The nearest environment at or above the folder, under any name, and never outside the workspace."""
    for above in upwards(folder):
        try:
            names = sorted(
                entry.name for entry in workspace.resolve(above or ".").iterdir() if entry.is_dir()
            )
        except (ToolError, OSError):
            continue
        for name in [usual for usual in _USUAL_NAMES if usual in names] + names:
            if any(workspace.is_file(join(above, name, marker)) for marker in _MARKERS):
                return join(above, name)
    return None
