"""The changed files of a workspace, each with its earlier and its present lines."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Cancelled, ToolError
from ...core.lines import counted, split_lines
from ...core.secret_files import is_secret
from ...core.text import clip
from ...index.roles import Role, role_of
from ...index.symbols.languages import language_of
from ...index.symbols.parsing import parse_file
from ..file_text import BinaryFileError, byte_limit
from ..ignore_rules import SKIPPED_FOLDERS
from ..tool import ToolContext
from ..walk import is_unicode
from ..workspace import Workspace
from .changes import Change, changes, once_secret
from .hunks import Edit, Hunk, edits, hunks, stored_lines
from .repository import GitError, Repository

_ORDER: dict[Role, int] = {"source": 0, "settings": 1, "declarations": 1, "test": 2, "generated": 4}
_OTHER = 3


@dataclass
class ChangedFile:
    change: Change
    path: str
    """In the workspace."""
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    made: Sequence[Edit] = ()
    remark: str = ""


def uncommitted_hunks(context: ToolContext, paths: Collection[str]) -> list[tuple[str, Hunk]]:
    """Those of the given files, each with its path. There are none outside a repository."""
    workspace = context.workspace
    try:
        repository = Repository.holding(workspace.root)
        found = changed_files(workspace, repository, repository.commit_of("HEAD"), workspace.root)
        compare(context, files := [file for file in found if file.path in paths])
    except GitError:
        return []
    return [(file.path, hunk) for file in files for hunk in hunks(file.old, file.new, file.made)]


def changed_files(
    workspace: Workspace, repository: Repository, base: str | None, place: Path
) -> list[ChangedFile]:
    """Those at or under `place`: source first, then tests, and generated files last."""
    files = [
        ChangedFile(change, workspace.relative(change.place))
        for change in changes(repository, base, place)
        if is_unicode(change.path + change.old_path)
    ]
    files = [file for file in files if SKIPPED_FOLDERS.isdisjoint(file.path.split("/"))]
    # The walk knows an environment that git was never told to ignore.
    if place.is_dir() and not all(file.change.is_tracked for file in files):
        own = set(workspace.walk(workspace.relative(place)))
        files = [
            file
            for file in files
            if file.change.is_tracked or not file.change.is_text or file.path in own or is_secret(file.path)
        ]
    return sorted(files, key=_rank)


def _rank(file: ChangedFile) -> tuple[int, bool, str]:
    return _ORDER.get(role_of(file.path), _OTHER), language_of(file.path) is None, file.path


def compare(context: ToolContext, files: Sequence[ChangedFile]) -> None:
    """Fill in each file's lines and edits, or a remark on why it has none."""
    for repository in dict.fromkeys(file.change.repository for file in files):
        _compare(context, repository, [file for file in files if file.change.repository is repository])


def _compare(context: ToolContext, repository: Repository, files: list[ChangedFile]) -> None:
    for file in files:
        if is_secret(file.change.path) or is_secret(file.change.old_path):
            file.remark = "it holds or held secrets, so its lines are not shown"
        elif not file.change.is_text or file.change.place.is_symlink():
            file.remark = "a link or a repository"
    files = [file for file in files if not file.remark and file.change.status != "no longer tracked"]
    limit = max((byte_limit(file.path) for file in files), default=0)
    stored = repository.contents([file.change.old_blob or "" for file in files], limit)
    for file, data in zip(files, stored, strict=True):
        if context.stop.is_set():
            raise Cancelled
        _compare_one(context.workspace, file, data)
    losing = [file for file in files if file.change.status != "deleted" and any(one.old for one in file.made)]
    if losing and (base := losing[0].change.base):
        secret = once_secret(repository, base, [file.change.old_path for file in losing])
        for file in (file for file in losing if file.change.old_path in secret):
            file.made = [Edit(range(0), edit.new) for edit in file.made if edit.new]
            file.remark = "it was once a secret file, so removed lines are not shown"


def _compare_one(workspace: Workspace, file: ChangedFile, stored: bytes | None) -> None:
    change = file.change
    old = stored_lines(change.old_path, stored) if change.old_blob else []
    try:
        new = [] if change.status == "deleted" else split_lines(workspace.read_text(file.path))
    except ToolError as error:
        file.remark = (
            "binary" if isinstance(error, BinaryFileError) else str(error).removeprefix(file.path).strip(" .")
        )
        return
    if old is None:
        file.remark = "its earlier version cannot be read as text"
    elif change.status == "deleted":
        # Its lines are not shown, since it may have been moved to a secret name that git ignores.
        symbols = parse_file(file.path, "\n".join(old)).definitions
        names = ", ".join(one.name for one in symbols if one.parent < 0)
        file.remark = counted(len(old), "line") + (f", which defined {clip(names, 200)}" if names else "")
    else:
        file.old, file.new, file.made = old, new, edits(old, new)
        if change.status == "changed" and not file.made:
            file.remark = "only in its line ends, encoding, mode, cell outputs or a hidden value"
