"""Diagnoses as findings for the user, and with evidence for the model."""

from collections.abc import Iterator, Sequence

from ...core.evidence import Evidence, Finding, ToolResult, finding, tool_result
from ...core.findings import describe_findings
from ...core.lines import counted, numbered, split_lines
from ...core.text import clip
from .diagnosis import Diagnosis
from .pieces import Pieces
from .places import Place, ProjectSources
from .scene import code

MAX_ERRORS = 3
MAX_FRAMES = 4
MAX_MESSAGE_CHARS = 300


def report(
    diagnoses: list[Diagnosis],
    project: ProjectSources,
    if_nothing: str,
    lead: Sequence[Finding] = (),
    test: Place | None = None,
) -> ToolResult:
    """`test` is one that the user names with no failure."""
    pieces = Pieces(project)
    pieces.add_errors(diagnoses[:MAX_ERRORS])
    if test:
        pieces.add_test(test)
    findings = [*lead, *_findings(diagnoses, project), *pieces.findings]
    output = "\n\n".join([describe_findings(findings) or if_nothing, *map(_shown, pieces.evidence)])
    return tool_result(output, evidence=pieces.evidence, findings=findings)


def _shown(piece: Evidence) -> str:
    if piece["kind"] != "file":
        return f"{piece['label']}\n{piece['text']}"
    first, lines = piece["line"] or 1, split_lines(piece["text"])
    heading = f"{piece['path']}:{first}-{first + len(lines) - 1} {piece['label']}".rstrip()
    return f"{heading}\n{numbered(first, lines)}"


def _findings(diagnoses: list[Diagnosis], project: ProjectSources) -> list[Finding]:
    """The first error in full, the next few in brief, and a count of the rest."""
    found: list[Finding] = []
    for rank, diagnosis in enumerate(diagnoses[:MAX_ERRORS]):
        found += _error(diagnosis, project)
        found += _frames(diagnosis) if rank == 0 else []
    for path, files in list(project.unsure.items())[:1]:
        found.append(
            finding("note", path, f"the trace does not show which of these it is: {', '.join(files[:5])}")
        )
    if rest := diagnoses[MAX_ERRORS:]:
        kinds = ", ".join(dict.fromkeys(diagnosis.failure.name for diagnosis in rest))
        found.append(finding("note", "", f"at least {len(rest)} more not shown ({clip(kinds, 100)})"))
    return found


def _error(diagnosis: Diagnosis, project: ProjectSources) -> Iterator[Finding]:
    failure = diagnosis.failure
    detail = clip(failure.message.strip(), MAX_MESSAGE_CHARS)
    if failure.frames and not (diagnosis.origin.places or project.unsure):
        detail = f"{detail} (no frame of its trace is in this project)".strip()
    yield _at("error", failure.name, detail, diagnosis)
    inner = diagnosis
    while inner.earlier:
        how = "the error above comes from" if inner.failure.wraps else "the error above arose while handling"
        inner = inner.earlier
        yield _at(
            "cause",
            inner.failure.name,
            f"{how} {code(inner.failure.headline)}",
            inner,
        )
    if cause := diagnosis.origin.cause:
        yield _at("cause", clip(" ".join(cause.subject.split()), 120), cause.detail, diagnosis.origin)


def _at(kind: str, name: str, detail: str, diagnosis: Diagnosis) -> Finding:
    first = diagnosis.places[0] if diagnosis.places else None
    return finding(kind, name, detail.rstrip(": "), first and first.source.path, first and first.line)


def _places(diagnosis: Diagnosis) -> list[Place]:
    places = [*diagnosis.origin.places, *diagnosis.places]
    return list({(place.source.path, place.line): place for place in places}.values())


def _frames(diagnosis: Diagnosis) -> Iterator[Finding]:
    """The innermost few and the outermost, which is the test or the entry point."""
    places = _places(diagnosis)
    skipped = max(len(places) - MAX_FRAMES - 1, 0)
    for place in places[: len(places) - skipped - 1] + places[-1:]:
        # Through a source map, the trace's own name for a function is often wrong.
        inside = place.source.function_at(place.line) if place.line and place.code else place.frame.function
        is_outermost = place is places[-1]
        name = inside or (diagnosis.failure.test if is_outermost else "")
        between = f"{counted(skipped, 'frame')} not shown above this one" if skipped and is_outermost else ""
        detail = "; ".join(filter(None, [place.code and code(place.code), place.note, between]))
        yield finding("frame", "" if "<" in name else clip(name, 80), detail, place.source.path, place.line)
