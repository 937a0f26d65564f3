"""What a source or a finding points at: lines of a file as it is now, or a commit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.errors import ToolError
from ..core.evidence import Evidence
from ..core.masking import mask
from ..core.text import clip, printable
from ..sessions.entries import of_kind
from ..sessions.record import TurnRecord, record_report
from ..tools.git.commits import describe
from ..tools.git.repository import Repository
from ..tools.workspace import Workspace

LINES_AROUND = 500
MAX_LINE_CHARS = 2000
NEIGHBOURS_COMPARED = 8
MAX_FILES_LISTED = 100


def file_view(workspace: Workspace, path: str, line: int, record: TurnRecord | None) -> dict[str, Any]:
    """Given the turn that pointed at it, the line is followed. `line` is None when it is gone."""
    lines = workspace.read_text(path).removesuffix("\n").split("\n")
    now, note = line, None
    if record and workspace.find(path).stat().st_ctime > _began(record):
        now, note = _follow(line, _recorded_lines(record, path), lines)
    first = max(min(now or line, len(lines)) - LINES_AROUND, 1)
    shown = [
        printable(clip(text, MAX_LINE_CHARS)) for text in lines[first - 1 : (now or line) + LINES_AROUND]
    ]
    return {"path": path, "first": first, "total": len(lines), "lines": shown, "line": now, "note": note}


def commit_view(workspace: Workspace, name: str, record: TurnRecord) -> dict[str, Any]:
    """Of its changes, only those that the turn's tools showed, since they keep secrets out."""
    repository = Repository.holding(workspace.root)
    if not (full := repository.commit_of(name)):
        raise ToolError(f"This project no longer has a commit {name}.")
    (commit,) = describe(repository, [full])
    files = repository.compare("log", "-1", "--format=", f"--stat=100,80,{MAX_FILES_LISTED}", full, "--")
    told = (piece["text"] for piece in _evidence(record) if piece["label"].endswith(f" commit {name}"))
    change = next(told, "").partition("\n")[2].removeprefix(commit.body).strip("\n")
    return {**vars(commit), "files": mask(printable(files.decode(errors="replace"))), "change": change}


def _began(record: TurnRecord) -> float:
    return min((run["at"] for run in of_kind(record["entries"], "run").values()), default=0)


def _evidence(record: TurnRecord) -> Iterator[Evidence]:
    for result in of_kind(record["entries"], "result").values():
        yield from result["evidence"]


def _recorded_lines(record: TurnRecord, path: str) -> dict[int, str]:
    """The file's lines as the turn saw them, by number."""
    pieces = [*record_report(record)["sources"], *(one for one in _evidence(record) if one["kind"] == "file")]
    return {
        number: text.strip()
        for piece in pieces
        if piece["path"] == path
        for number, text in enumerate(piece["text"].split("\n"), piece["line"] or 1)
    }


def _follow(line: int, then: Mapping[int, str], lines: Sequence[str]) -> tuple[int | None, str | None]:
    changed = "The file has changed since this turn"
    if line not in then:
        return line, f"{changed}, so line {line} may be another one now."
    now = {number: text.strip() for number, text in enumerate(lines, 1)}
    around = [step for step in range(-NEIGHBOURS_COMPARED, NEIGHBOURS_COMPARED + 1) if line + step in then]
    # A line such as `return None` is told from its twins by its neighbours.
    likeness = {
        number: sum(then[line + step] == now.get(number + step) for step in around)
        for number, text in now.items()
        if text == then[line]
    }
    if not likeness:
        return None, f"{changed}, and no longer has this line. It was: {clip(then[line], 200)}"
    most = max(likeness.values())
    best = [number for number, alike in likeness.items() if alike == most]
    nearest = min(best, key=lambda number: abs(number - line))
    if len(best) > 1:
        return nearest, f"{changed}, and has that line more than once. The nearest is marked."
    return nearest, None if nearest == line else f"{changed}: line {line} is now line {nearest}."
