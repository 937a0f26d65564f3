"""A failure in the few lines that a small model needs: the statement, and the value that it got."""

from collections.abc import Collection, Sequence

from ..core.text import clip, clip_middle
from ..tools.traces.failure import Failure
from ..tools.traces.places import ProjectSources

MAX_FAILURES = 2
MESSAGE_CHARS = 450
LINE_CHARS = 200


def describe_failure(
    failures: Sequence[Failure], output: str, project: ProjectSources, staged: Collection[str] = ()
) -> str:
    """`staged` are the paths whose lines on disk are not those that ran."""
    told = [_describe(failure, project, staged) for failure in failures[:MAX_FAILURES]]
    return "\n\n".join(told) or clip_middle(output.strip(), MESSAGE_CHARS)


def _describe(failure: Failure, project: ProjectSources, staged: Collection[str]) -> str:
    failure = failure.earlier if failure.earlier and failure.wraps else failure
    places = [place for frame in failure.frames if (place := project.place(frame))]
    # The outermost line is the test's, and the innermost is where it went wrong.
    lines = [
        place.frame.quote.strip() if place.source.path in staged else place.code
        for place in [*places[-1:], *places[:1]]
    ]
    message = clip(f"{failure.name}: {failure.message}".strip(), MESSAGE_CHARS)
    return "\n".join([*(clip(line, LINE_CHARS) for line in dict.fromkeys(lines) if line), message])
