"""Diagnoses as findings for the user, and as a few lines of evidence for the model."""

from collections.abc import Iterator, Sequence

from ...core.evidence import Evidence, Finding, ToolResult, file_evidence, finding, tool_result
from ...core.findings import describe_findings
from ...core.lines import counted, indent, numbered, split_lines
from ...core.text import clip, estimate_tokens
from .diagnosis import Diagnosis
from .places import Place, ProjectSources
from .scene import Scene, code
from .source import Binding, Source, text_of

MAX_ERRORS = 3
MAX_FRAMES = 4
MAX_MESSAGE_CHARS = 300
EVIDENCE_TOKENS = 380
MAX_LINE_CHARS = 200
MAX_REFERENCES = 4
LINES_ABOVE = 5
FUNCTION_LINES = 10

_Stretch = tuple[Source, int, int]


def report(
    diagnoses: list[Diagnosis], project: ProjectSources, if_nothing: str, lead: Sequence[Finding] = ()
) -> ToolResult:
    findings, evidence = [*lead, *_findings(diagnoses, project)], _evidence(diagnoses)
    excerpts = [f"{one['path']}\n{numbered(one['line'] or 1, split_lines(one['text']))}" for one in evidence]
    output = "\n\n".join([describe_findings(findings) or if_nothing, *excerpts])
    return tool_result(output, evidence=evidence, findings=findings)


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


def _evidence(diagnoses: list[Diagnosis]) -> list[Evidence]:
    """Best first, and within a budget: on a CPU a small model reads about 30 tokens a second."""
    evidence: list[Evidence] = []
    shown: set[tuple[str, int]] = set()
    room = EVIDENCE_TOKENS
    for source, first, last in _stretches(diagnoses[:MAX_ERRORS]):
        numbers = [number for number in range(first, last + 1) if (source.path, number) not in shown]
        while numbers and not source.lines[numbers[0] - 1].strip():
            del numbers[0]
        if not numbers:
            continue
        lines = source.lines[numbers[0] - 1 : numbers[-1]]
        text = "\n".join(clip(line, MAX_LINE_CHARS) for line in lines).rstrip()
        cost = estimate_tokens(f"File {source.path}, line 10:\n{text}")
        if cost <= room or not evidence:
            evidence.append(file_evidence(source.path, numbers[0], text, source.function_at(numbers[-1])))
            shown |= {(source.path, number) for number in numbers}
            room -= cost
    return evidence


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


def _stretches(diagnoses: list[Diagnosis]) -> Iterator[_Stretch]:
    for diagnosis in diagnoses:
        scene, cause = diagnosis.origin.scene, diagnosis.origin.cause
        if scene is None:
            continue
        yield scene.source, max(scene.line - LINES_ABOVE, 1), min(scene.line + 1, len(scene.source.lines))
        if cause:
            yield from ((one.source, one.line, _statement_end(one.source, one.line)) for one in cause.shown)
        else:
            yield from map(_definition, _references(scene))
        for caller in _places(diagnosis)[1:2]:
            if caller.line and caller.code:
                yield caller.source, caller.line, caller.line
        # With no cause known, the parameters and conditions that lead to the line may show one.
        for function in [] if cause else list(scene.source.nodes("functions", scene.line))[-1:]:
            first = function.start_point[0] + 1
            yield scene.source, first, first
            yield scene.source, max(first, scene.line - 3 * LINES_ABOVE), scene.line


def _references(scene: Scene) -> list[Binding]:
    """What the line calls and uses, and what was called to give those variables their values."""
    called = [text_of(node.named_children[0]) for node in scene.nodes("calls")]
    used = [text_of(node) for node in scene.nodes("names")]
    found = [one for name in list(dict.fromkeys(called + used))[:10] if (one := scene.definition(name))]
    for variable in [one for one in found if one.source is scene.source and one.scope and not one.function]:
        calls = list(scene.source.nodes("calls", variable.line))[-2:] if not variable.is_parameter else []
        found += filter(None, (scene.definition(text_of(call.named_children[0])) for call in calls))
    found.sort(key=lambda one: one.function is None)
    return [one for one in found if not one.is_import][:MAX_REFERENCES]


def _definition(binding: Binding) -> _Stretch:
    last = binding.node.end_point[0] + 1 if binding.function else _statement_end(binding.source, binding.line)
    return (
        binding.source,
        binding.line,
        min(last, binding.line + FUNCTION_LINES - 1, len(binding.source.lines)),
    )


def _statement_end(source: Source, line: int) -> int:
    """A table or a list that the line opens comes with its entries."""
    lines, end = source.lines, line
    opens = lines[line - 1].rstrip().endswith(("{", "[", "("))
    while (
        opens
        and end < min(len(lines), line + FUNCTION_LINES)
        and indent(lines[end]) > indent(lines[line - 1])
    ):
        end += 1
    return end
