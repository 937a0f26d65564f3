"""Git inside the sandbox: it finds its repository, sees no false change, and has no secret file to show."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.secret_files import is_secret
from ..git.repository import GitError, NoRepositoryError, Repository, fields

MAX_COMMITS = 10_000
LISTS = Path("/run/handrail")
"""Where the sandbox shows the files that `GitView.script` reads."""
_GIT = "git -c core.hooksPath=/dev/null"
# Addresses, helpers and headers may hold credentials, and nothing without a network needs them.
_KEPT_SECTION = re.compile(r"\s*\[(?:core|extensions|index|branch|remote|submodule|user)\b[^\]]*\]", re.I)
_DROPPED_KEY = re.compile(r"url|proxy|command|askpass|fsmonitor", re.I)


@dataclass
class GitView:
    folders: list[Path] = field(default_factory=list[Path])
    """Git's folders outside the workspace."""
    shown: list[Path] = field(default_factory=list[Path])
    """Files above the workspace that git reads."""
    stand_ins: dict[Path, bytes] = field(default_factory=dict[Path, bytes])
    """Settings, without their credentials."""
    lists: dict[str, bytes] = field(default_factory=dict[str, bytes])
    script: list[str] = field(default_factory=list[str])
    """Run in the sandbox before the command, so that it changes only what is thrown away."""

    def add_list(self, lines: list[str], end: str) -> str:
        name = str(len(self.lists))
        self.lists[name] = os.fsencode("".join(line + end for line in lines))
        return str(LISTS / name)


def git_view(root: Path, inner: list[Path], *, runs_git: bool) -> GitView:
    """`inner` are the workspace's folders that hold a `.git`. Older commits are read only if `runs_git`."""
    view = GitView()
    for top in inner if root in inner else [*_enclosing(root), *inner]:
        if not (folders := _git_folders(top, [root, *view.folders])):
            continue
        own, common = folders
        if not any(map(common.is_relative_to, [root, *view.folders])):
            view.folders.append(common)
        view.stand_ins |= _settings(common)
        if top not in inner:
            above = [folder for folder in root.parents if folder.is_relative_to(top)]
            wanted = [folder / name for folder in above for name in (".git", ".gitignore", ".gitattributes")]
            view.shown += [path for path in wanted if path.is_file() and not path.is_symlink()]
        # A repository that git cannot read is no reason to keep the tests from running.
        with suppress(NoRepositoryError if runs_git else GitError):
            _prepare(view, Repository(top), own, root, with_history=runs_git)
    return view


def _enclosing(root: Path) -> list[Path]:
    """The repository above a subfolder, unless it is the home folder's or has nothing of the subfolder."""
    with suppress(GitError):
        repository = Repository.holding(root)
        if not Path.home().resolve().is_relative_to(repository.top):
            under = f":(literal){repository.relative(root)}"
            return [repository.top] if repository.run("ls-files", "-z", "--", under) else []
    return []


def _git_folders(top: Path, visible: list[Path]) -> tuple[Path, Path] | None:
    """The checkout's own folder, and the one that worktrees share.

    A downloaded project can point its `.git` anywhere, so a folder elsewhere has to point back.
    """
    link = top / ".git"
    own = (top / _first_line(link).removeprefix("gitdir: ")).resolve() if link.is_file() else link.resolve()
    common = (own / _first_line(own / "commondir")).resolve()
    if not (common / "objects").is_dir():
        return None
    if common == link or any(map(common.is_relative_to, visible)):
        return own, common
    if own != common:
        is_ours = own.parent == common / "worktrees" and (own / _first_line(own / "gitdir")).resolve() == link
    else:
        checkout = re.search(r"^\s*worktree = (.+)", _text(own / "config"), re.MULTILINE)
        is_ours = bool(checkout and (own / checkout[1]).resolve() == top)
    return (own, common) if is_ours else None


def _settings(common: Path) -> dict[Path, bytes]:
    """Those of its submodules and worktrees too."""
    stand_ins: dict[Path, bytes] = {}
    for folder, folders, names in os.walk(common):
        if "HEAD" in names:
            folders[:] = [name for name in folders if name in ("modules", "worktrees")]
            for path in (Path(folder, name) for name in names):
                if path.name in ("config", "config.worktree"):
                    stand_ins[path] = os.fsencode(_without_credentials(_text(path)))
                elif is_secret(path.name):
                    stand_ins[path] = b""
    return stand_ins


def _without_credentials(settings: str) -> str:
    kept: list[str] = []
    is_kept = False
    for line in settings.replace("\\\n", "").splitlines():
        if line.lstrip().startswith("["):
            heading = _KEPT_SECTION.match(line)
            is_kept = bool(heading) and "://" not in line
            kept += [heading.group()] if heading and is_kept else []
        elif is_kept and not line.lstrip().startswith(("#", ";")):
            key, _, value = line.partition("=")
            kept += [] if _DROPPED_KEY.search(key) or re.search("://|@.*:", value) else [line]
    return "".join(f"{line}\n" for line in kept)


def _prepare(view: GitView, repository: Repository, own: Path, root: Path, *, with_history: bool) -> None:
    # Each is `MODE ID STAGE<tab>PATH`.
    index = fields(repository.run("ls-files", "-z", "--stage"))
    entries = [re.split("[ \t]", entry, maxsplit=3) for entry in index]
    inside = "" if repository.top.is_relative_to(root) else f"{repository.relative(root)}/"
    merged = [path for _, _, stage, path in entries if stage == "0"]
    secret = {path for _, _, _, path in entries if is_secret(path)}
    marks = {
        "--assume-unchanged": [path for path in merged if path in secret],
        "--skip-worktree": [path for path in merged if not path.startswith(inside)],
    }
    blobs = {blob for mode, blob, _, path in entries if path in secret and mode.startswith("100")}
    blobs |= _older_secrets(repository) if with_history else set()
    blobs -= {blob for _, blob, _, path in entries if path not in secret}
    steps = [
        f"{_GIT} update-index {mark} -z --stdin < {view.add_list(paths, chr(0))}"
        for mark, paths in marks.items()
        if paths
    ]
    if blobs:
        # Git shows a replacement wherever the object is asked for: in `show`, `log -p`, `grep` and `archive`.
        listed = view.add_list(sorted(blobs), "\n")
        steps += [
            f"empty=$({_GIT} hash-object -w --stdin < /dev/null)",
            f'sed "/$empty/d; s|.*|update refs/replace/& $empty|" {listed} | {_GIT} update-ref --stdin',
        ]
    if steps:
        # An editor may have been holding the lock at the moment that the sandbox was made.
        start = [f"cd {shlex.quote(str(repository.top))}", f"rm -f {shlex.quote(str(own / 'index.lock'))}"]
        view.script.append(f"({' && '.join(start + steps)})")


def _older_secrets(repository: Repository) -> set[str]:
    options = ("--objects", "--all", "--reflog", "--missing=allow-any", f"--max-count={MAX_COMMITS}")
    listed = (line.partition(" ") for line in os.fsdecode(repository.run("rev-list", *options)).split("\n"))
    named = "".join(f"{name}\n" for name, _, path in listed if path and is_secret(path))
    # A folder, such as `.aws`, has a secret's name too.
    kinds = repository.run("cat-file", "--batch-check", given=named.encode()).decode().splitlines()
    return {line.split()[0] for line in kinds if line.split()[1] == "blob"}


def _text(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()) if path.is_file() and not path.is_symlink() else ""
    return ""


def _first_line(path: Path) -> str:
    return _text(path).partition("\n")[0].replace("\0", "").strip()
