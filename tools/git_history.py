"""List the commits that changed some lines, a file or the project."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import ToolError
from ..core.evidence import Evidence, ToolResult, finding, text_evidence, tool_result
from ..core.lines import counted, split_lines
from ..core.secret_files import is_secret
from .file_text import byte_limit
from .git.changes import changes
from .git.commits import Commit, Side, commits_of_lines, commits_of_path, describe
from .git.hunks import earlier_lines, edits, hunks, stored_lines
from .git.relevance import closest_commits
from .git.repository import Repository
from .notebook import is_notebook
from .tool import ToolContext
from .workspace import Workspace

MAX_COMMITS = 20
MAX_LINE_COMMITS = 8
MAX_COMPARED_COMMITS = 40
MAX_FITTING_COMMITS = 3
FITTING = "The commits that fit the query, the best first"


def git_history(
    context: ToolContext,
    path: str = ".",
    start_line: int | None = None,
    end_line: int | None = None,
    query: str = "",
) -> ToolResult:
    """List the commits that changed some lines, a file or the project, or those that best fit a query."""
    workspace = context.workspace
    place = workspace.place_of(path)
    repository = Repository.holding(place)
    if not (head := repository.commit_of("HEAD")):
        return _nothing("This repository has no commits yet.")
    name = "The project" if place == workspace.root else workspace.relative(place)
    stored = _committed_path(repository, head, place)
    notes: list[str] = []
    if start_line is not None or end_line is not None:
        if not is_notebook(name):
            return _of_lines(workspace, repository, path, stored, start_line, end_line, query)
        notes.append("Git does not know the lines of a notebook's cells, so these are the file's commits.")
    ids = commits_of_path(repository, stored, follow=not place.is_dir())
    if not ids:
        workspace.find(path)
        return _nothing(f"{name} is in no commit.")
    if query and (commits := closest_commits(repository, query, stored, {}, MAX_FITTING_COMMITS)):
        texts = [_told(commit, "") for commit in commits]
        evidence = [
            text_evidence("command", f"commit {one.id}", text)
            for one, text in zip(commits, texts, strict=True)
        ]
        return _result("\n\n".join([f"{FITTING}:", *texts, *notes]), evidence, commits)
    commits = describe(repository, _ends(ids, MAX_COMMITS))
    notes += _limits(repository, commits, len(ids))
    heading = f"{name} was changed by {counted(len(ids), 'commit')}, newest first"
    listing = "\n".join([*map(_title, commits), *notes])
    return _result(f"{heading}:\n{listing}", [text_evidence("command", heading, listing)], commits)


def _committed_path(repository: Repository, head: str, place: Path) -> str:
    """A file that was just renamed is in the commits under its old name."""
    path = repository.relative(place)
    if not place.is_file() or repository.attempt("cat-file", "-e", f"{head}:{path}").returncode == 0:
        return path
    return next((one.old_path for one in changes(repository, head, place)), path)


def _of_lines(
    workspace: Workspace,
    repository: Repository,
    path: str,
    stored: str,
    first: int | None,
    last: int | None,
    query: str,
) -> ToolResult:
    name = workspace.relative(real := workspace.find(path))
    if real.is_dir():
        raise ToolError("start_line and end_line need the path of a file.")
    now = split_lines(workspace.read_text(path))
    first = max(first or 1, 1)
    if first > len(now):
        raise ToolError(f"{name} has {counted(len(now), 'line')}, so there is no line {first}.")
    if last is not None and last < first:
        raise ToolError(f"end_line ({last}) is before start_line ({first}).")
    last = min(last or first, len(now))
    subject = f"{name}:{first}-{last}" if last > first else f"{name}:{first}"

    committed = stored_lines(stored, *repository.contents([f"HEAD:{stored}"], byte_limit(stored))) or []
    lines = earlier_lines(range(first - 1, last), edits(committed, now))
    if not lines:
        return _nothing(f"{subject} is new, and in no commit yet.")
    traced = commits_of_lines(repository, stored, lines)
    ids = _ends(list(traced), MAX_COMPARED_COMMITS if query else MAX_LINE_COMMITS)
    commits = describe(repository, ids)
    notes = _limits(repository, commits, len(commits if query else traced))
    if committed[lines.start : lines.stop] != now[first - 1 : last]:
        notes.append("These lines also have changes that are not committed.")
    if any(is_secret(side.path) for pairs in traced.values() for pair in pairs for side in pair):
        notes.append("These lines were once in a secret file, so their changes are not shown.")
        patches = [""] * len(ids)
    else:
        patches = _patches(repository, {one: traced[one] for one in ids})

    heading = f"{subject} was changed by {counted(len(traced), 'commit')}, newest first"
    patch_of = dict(zip(commits, patches, strict=True))
    if query:
        heading, commits = FITTING, closest_commits(repository, query, stored, patch_of, MAX_FITTING_COMMITS)
    texts = [_told(commit, patch_of.get(commit, "")) for commit in commits]
    evidence: list[Evidence] = [
        {"kind": "command", "label": f"{subject} commit {one.id}", "path": name, "line": first, "text": text}
        if one in patch_of
        else text_evidence("command", f"commit {one.id}", text)
        for one, text in zip(commits, texts, strict=True)
    ]
    evidence.append(text_evidence("note", "git history", " ".join([f"{heading}.", *notes])))
    return _result("\n\n".join([f"{heading}:", *texts, *notes]), evidence, commits)


def _patches(repository: Repository, traced: dict[str, list[tuple[Side, Side]]]) -> list[str]:
    """What each commit did to the lines."""
    paths = {
        f"{version}:{side.path}": side.path
        for commit, pairs in traced.items()
        for pair in pairs
        for version, side in zip((f"{commit}^", commit), pair, strict=True)
        if side.path
    }
    stored = repository.contents(list(paths), max(map(byte_limit, paths.values()), default=0))
    files = {name: stored_lines(path, data) for (name, path), data in zip(paths.items(), stored, strict=True)}

    def lines(version: str, side: Side) -> list[str]:
        return (files.get(f"{version}:{side.path}") or [])[side.lines.start : side.lines.stop]

    def patch(commit: str) -> str:
        versions = [(lines(f"{commit}^", before), lines(commit, after)) for before, after in traced[commit]]
        return "\n…\n".join(one.text for old, new in versions for one in hunks(old, new, edits(old, new), 2))

    return [patch(commit) for commit in traced]


def _ends(ids: list[str], most: int) -> list[str]:
    """The newest, and the very first, which says why the thing is there."""
    return ids if len(ids) <= most else [*ids[: most - 1], ids[-1]]


def _limits(repository: Repository, commits: Sequence[Commit], total: int) -> list[str]:
    notes: list[str] = []
    if total > len(commits):
        notes.append(f"Left off: {counted(total - len(commits), 'commit')} between the last two.")
    if commits and not commits[-1].has_parent and repository.is_shallow:
        notes.append(
            f"This clone is shallow and begins at {commits[-1].id}, so what that commit seems to add may be "
            "older. `git fetch --unshallow` brings the rest."
        )
    return notes


def _told(commit: Commit, patch: str) -> str:
    return "\n".join(filter(None, [_title(commit), commit.body, patch]))


def _title(commit: Commit) -> str:
    return f"{commit.id} {commit.date} {commit.subject} ({commit.author})"


def _result(output: str, evidence: Sequence[Evidence], commits: Sequence[Commit]) -> ToolResult:
    findings = [finding("commit", one.id, f"{one.date} {one.subject} ({one.author})") for one in commits]
    return tool_result(output, evidence=evidence, findings=findings)


def _nothing(sentence: str) -> ToolResult:
    return tool_result(sentence, evidence=[text_evidence("note", "git history", sentence)])
