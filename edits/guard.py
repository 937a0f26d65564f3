"""Which files an edit may write, and their exact bytes."""

import hashlib
import os
import stat
from pathlib import Path, PurePosixPath

from ..core.folders import config_folder, data_folder
from ..core.secret_files import is_secret
from ..core.text import clip, printable
from ..tools.file_text import MAX_TEXT_BYTES
from ..tools.notebook import is_notebook
from ..tools.workspace import Workspace
from .errors import EditError

_VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})


def writable_place(root: Path, path: str) -> Path:
    """Raises `EditError`. The file need not exist."""
    parts, place = PurePosixPath(path).parts, root / path
    if not parts or printable(path) != path or set(path) & set('\n\t\\"'):
        raise EditError(f"{clip(ascii(path), 80)} is not a path that Handrail writes to.")
    if not Workspace(root).is_project:
        raise EditError(f"{root} is not a project: it holds your home folder.")
    if PurePosixPath(path).is_absolute() or ".." in parts:
        raise EditError(f"{path} is outside the workspace.")
    if Path(os.path.realpath(place)) != place or place.is_symlink():
        raise EditError(f"{path} is reached through a link, and Handrail writes through none.")
    if not _VERSION_CONTROL.isdisjoint(part.lower() for part in parts):
        raise EditError(f"{path} belongs to version control, so it is not written.")
    if is_secret(path):
        raise EditError(f"{path} holds secrets, so it is not written.")
    own = [folder.resolve() for folder in (config_folder(), data_folder())]
    if any(place.is_relative_to(folder) for folder in own if folder.is_relative_to(root)):
        raise EditError(f"{path} is one of Handrail's own files, so it is not written.")
    if is_notebook(path):
        raise EditError(f"{path} is a notebook. Handrail reads notebooks, and does not edit them.")
    return place


def current_bytes(root: Path, path: str) -> bytes | None:
    """None for a file that does not exist."""
    place = writable_place(root, path)
    try:
        facts = place.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise EditError(f"{path} is not an ordinary file.")
        if facts.st_size > MAX_TEXT_BYTES:
            raise EditError(f"{path} has {facts.st_size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}.")
        return place.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise EditError(f"{path} cannot be read: {error.strerror}.") from None


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]
