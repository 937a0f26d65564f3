"""One error, placed in the project and explained as far as code can."""

import re
from dataclasses import dataclass

from .causes import find_cause, search_term
from .failure import Failure, Frame
from .places import Place, ProjectSources
from .scene import Cause, Scene, code


@dataclass(frozen=True)
class Diagnosis:
    failure: Failure
    places: list[Place]
    """Innermost first."""
    scene: Scene | None
    cause: Cause | None
    earlier: "Diagnosis | None"

    @property
    def origin(self) -> "Diagnosis":
        """Where to look first: an error that only wraps another one points to that."""
        if self.earlier and self.failure.wraps and self.earlier.origin.places:
            return self.earlier.origin
        return self


def diagnose_all(failures: list[Failure], project: ProjectSources) -> list[Diagnosis]:
    """In the order printed, except that errors with a place in the project come first."""
    return sorted(
        (_diagnose(failure, project) for failure in failures), key=lambda one: not one.origin.places
    )


def _diagnose(failure: Failure, project: ProjectSources) -> Diagnosis:
    placed = [project.place(frame) for frame in failure.frames]
    places = [place if place.line else _on_line(place, failure) for place in placed if place]
    if not failure.frames and not failure.test_path:
        places = _search(failure, project)
    places += _test_place(failure, project, places)
    first = places[0] if places else None
    scene = Scene(project, first, first.line) if first and first.line and first.code else None
    cause = find_cause(failure, scene) if scene else None
    # An error from inside a library is about the library's expressions, not those of the line that called it.
    if cause and placed and placed[0] is None and not _is_about_caller(failure):
        cause = None
    return Diagnosis(failure, places, scene, cause, failure.earlier and _diagnose(failure.earlier, project))


def _is_about_caller(failure: Failure) -> bool:
    inner = failure.frames[0]
    is_import = re.search(r"Cannot find (?:module|package)|Failed to (?:load url|resolve)", failure.message)
    return bool(is_import) or inner.path.startswith("<frozen ")


def _on_line(place: Place, failure: Failure) -> Place:
    """Node names the file with a failed import, but not the line."""
    name = re.escape(search_term(failure).replace("\\", "/").rpartition("/")[2])
    lines = [
        number for number, line in enumerate(place.source.lines, 1) if re.search(f"['\"/]{name}['\"/]", line)
    ]
    return Place(place.source, lines[0], place.frame) if name and lines else place


def _search(failure: Failure, project: ProjectSources) -> list[Place]:
    """With no trace, the place is the only line of the project on which the error's subject stands."""
    term = search_term(failure)
    if len(term) < 3:
        return []
    word = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)")
    note = f"not from a trace: this is the only line with {code(term)}"
    places: list[Place] = []
    for source in project.holding(term):
        numbers = [number for number, line in enumerate(source.lines, 1) if word.search(line)]
        places += [Place(source, number, Frame(source.path, number), note=note) for number in numbers]
        if len(places) > 1:
            return []
    return places


def _test_place(failure: Failure, project: ProjectSources, places: list[Place]) -> list[Place]:
    """pytest's line style names the test, but gives no frame for it."""
    place = project.place(Frame(failure.test_path, None)) if failure.test_path else None
    if place is None:
        return []
    *owners, name = failure.test.partition("[")[0].split("::")
    if any(
        one.source is place.source and one.line and one.source.function_at(one.line) == name for one in places
    ):
        return []
    below = max((one.line for one in place.source.bindings if one.name in owners[-1:]), default=0)
    lines = [
        one.line for one in place.source.bindings if one.name == name and one.function and one.line > below
    ]
    return [Place(place.source, next(iter(lines), None), place.frame)]
