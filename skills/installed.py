"""The user's own skills folder: putting a skill from a repository there, pinned, and taking one out."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..core.errors import UsageError
from ..tools.outside.skill_folders import folders_in, skill_name, user_skills_folder
from .offers import Offer
from .repository import Snapshot

PIN_FILE = ".handrail-source.json"


class Pin(BaseModel):
    """Where an installed skill came from. It changes only through `skills update`."""

    format: Literal[1] = 1
    url: str
    ref: str | None
    commit: str
    blobs: dict[str, str]
    """Git's id of each file, to tell what an update changes."""
    digest: str
    """Of the files as installed, to tell whether the user has edited them."""


def installed_folders() -> dict[str, Path]:
    return {skill_name(folder.name): folder for folder in reversed(folders_in(user_skills_folder()))}


def is_taken(name: str) -> bool:
    return name in installed_folders() or os.path.lexists(user_skills_folder() / name)


def read_pin(folder: Path) -> Pin | None:
    """None for a skill that did not come from a repository."""
    try:
        return Pin.model_validate_json((folder / PIN_FILE).read_bytes())
    except (OSError, ValidationError):
        return None


def changes(pin: Pin, offer: Offer) -> list[str]:
    """The files that an update would add, change or delete."""
    return sorted({path for path, _ in pin.blobs.items() ^ _blobs(offer).items()})


def is_edited(folder: Path, pin: Pin) -> bool:
    return _digest(folder) != pin.digest


def install(snapshot: Snapshot, offer: Offer, target: Path) -> None:
    """The folder is built aside and then moved, so that half a skill is never loaded."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".installing-", dir=target.parent) as aside:
        new, old = Path(aside, "new"), Path(aside, "old")
        snapshot.write([(entry, new / entry.path) for entry in offer.files])
        pin = Pin(
            url=snapshot.url,
            ref=snapshot.ref,
            commit=snapshot.commit,
            blobs=_blobs(offer),
            digest=_digest(new),
        )
        (new / PIN_FILE).write_text(pin.model_dump_json(indent=2), encoding="utf-8")
        if target.exists():
            target.rename(old)
        new.rename(target)


def require_installed(typed: str) -> Path:
    if folder := installed_folders().get(skill_name(typed)):
        return folder
    raise UsageError(
        f"There is no skill named {typed} in {user_skills_folder()}. "
        "Skills elsewhere are not changed: `handrail skills list --json` shows each one's folder."
    )


def uninstall(folder: Path) -> None:
    """Of a linked skill, only the link goes."""
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder)


def _blobs(offer: Offer) -> dict[str, str]:
    return {str(entry.path): entry.blob for entry in offer.files}


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name not in (PIN_FILE, ".DS_Store") and path.parent.name != "__pycache__":
            digest.update(os.fsencode(path.relative_to(folder)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
