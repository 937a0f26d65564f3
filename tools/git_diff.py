"""Show the uncommitted changes, or the changes since a commit."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import ToolError
from ..core.evidence import Evidence, Finding, ToolResult, finding, text_evidence, tool_result
from ..core.lines import counted
from ..core.text import clip
from ..index.symbols.lookup import definition_around
from ..index.symbols.parsing import parse_file
from .git.comparison import ChangedFile, changed_files, compare
from .git.hunks import Hunk, gist, hunks
from .git.repository import Repository
from .tool import ToolContext
from .workspace import Workspace

MAX_FILES = 60
MAX_CHARS = 40_000
MAX_CHANGES = 12
"""Up to this many hunks are findings too. A longer list says less than that of the files."""
MAX_GISTS = 3


def git_diff(context: ToolContext, ref: str | None = None, path: str = ".") -> ToolResult:
    """Show the uncommitted changes, or the changes since a commit."""
    workspace = context.workspace
    place = workspace.place_of(path)
    repository = Repository.holding(place)
    base, since = _base(repository, (ref or "").strip())
    found = changed_files(workspace, repository, base, place)
    where = "" if place == workspace.root else f" in {workspace.relative(place)}"
    if not found:
        workspace.find(path)
        heading = f"There are no changes{where} {since}."
        if repository.ignores(place):
            ignored = workspace.relative(place) if where else "this folder"
            heading = f"Git ignores {ignored}, so it knows of no changes."
        return tool_result(heading, evidence=[text_evidence("note", "git diff", heading)])

    files = found[:MAX_FILES]
    compare(context, files)
    pieces, changes, left_off = _pieces(files)
    rows = [f"{counted(len(found), 'file')}{where} changed {since}:"]
    rows += [f"- {_summary(workspace, file)}" for file in files]
    if len(found) > len(files):
        rows.append(f"{counted(len(found) - len(files), 'more file')} left off. Name a folder to see them.")
    if left_off:
        rows.append(f"{counted(left_off, 'hunk')} left off. Name a file or a folder to see them.")
    overview = "\n".join(rows)
    output = "\n\n".join([overview, *(f"{piece['label']}\n{piece['text']}" for piece in pieces)])
    evidence = [*pieces, text_evidence("note", "git diff", overview)]
    return tool_result(output, evidence=evidence, findings=changes if len(changes) <= MAX_CHANGES else [])


def _base(repository: Repository, ref: str) -> tuple[str | None, str]:
    head = repository.commit_of("HEAD")
    if ref in ("", "HEAD"):
        return head, "since the last commit" if head else "before the first commit"
    if not (commit := repository.commit_of(ref)):
        lack = " This clone is shallow, so it lacks older commits." if repository.is_shallow else ""
        raise ToolError(
            f"{clip(ref, 80)!r} names no commit here.{lack} Give one branch, tag or commit, such as HEAD~1."
        )
    # What another branch has gained in the meantime is no change of this one.
    fork = repository.attempt("merge-base", commit, "HEAD").stdout.decode().strip() or commit
    return fork, f"since {ref}" if fork == commit else f"since this branch left {ref}, at {fork[:7]}"


def _summary(workspace: Workspace, file: ChangedFile) -> str:
    change = file.change
    old_path = Path(os.path.relpath(change.repository.top / change.old_path, workspace.root)).as_posix()
    parts = [f"renamed from {old_path}" if change.status == "renamed" else change.status]
    if file.made:
        parts.append(f"+{sum(len(one.new) for one in file.made)} -{sum(len(one.old) for one in file.made)}")
    name = file.path if file.path.isprintable() else repr(file.path)
    return f"{name}: {', '.join(parts)}" + (f" ({file.remark})" if file.remark else "")


def _pieces(files: Sequence[ChangedFile]) -> tuple[list[Evidence], list[Finding], int]:
    """As many hunks as fit, each also in words, and the number of the rest."""
    pieces: list[Evidence] = []
    changes: list[Finding] = []
    room, left_off = MAX_CHARS, 0
    for file in (file for file in files if file.made):
        symbols = parse_file(file.path, "\n".join(file.new)) if room > 0 and file.old else None
        for hunk in hunks(file.old, file.new, file.made):
            if room <= 0:
                left_off += 1
                continue
            room -= len(hunk.text)
            around = symbols and definition_around(symbols, hunk.changed)
            label = f"{file.path}:{hunk.first}-{hunk.last}" + (f" {around.qualified}" if around else "")
            pieces.append(
                {"kind": "command", "label": label, "path": file.path, "line": hunk.first, "text": hunk.text}
            )
            name = around.qualified if around else ""
            changes.append(finding("change", name, _in_words(file, hunk), file.path, hunk.changed))
    return pieces, changes, left_off


def _in_words(file: ChangedFile, hunk: Hunk) -> str:
    gists = [gist(file.old, file.new, edit) for edit in hunk.made]
    if all(gists) and len(gists) <= MAX_GISTS:
        return "; ".join(gists)
    added, removed = sum(len(edit.new) for edit in hunk.made), sum(len(edit.old) for edit in hunk.made)
    sides = ((added, "added"), (removed, "removed"))
    return ", ".join(f"{counted(number, 'line')} {how}" for number, how in sides if number)
