"""One error, placed in the project and explained as far as code can."""

import re
from dataclasses import dataclass, replace

from ...index.symbols.model import FUNCTIONS
from ..dependencies.import_names import npm_package
from ..project.package import Ecosystem
from .causes import failed_import, find_cause, search_term
from .failure import Failure, Frame
from .packages import missing_package
from .places import Place, ProjectSources
from .scene import Cause, Scene, code
from .templates import template_place, unknown_url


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
    diagnoses = [_diagnose(failure, project) for failure in failures]
    errors = [one for one in diagnoses if not _is_only_logged(one)] or diagnoses
    return sorted(errors, key=lambda one: not one.origin.places)


def _is_only_logged(diagnosis: Diagnosis) -> bool:
    """`go test` prints what a failed test logged just as it prints the failure."""
    return diagnosis.failure.name == "FAIL" and any(
        re.search(r"\.Logf?\(", one.code) for one in diagnosis.places
    )


def _diagnose(failure: Failure, project: ProjectSources) -> Diagnosis:
    placed = [project.place(frame) for frame in failure.frames]
    places = list(filter(None, placed))
    # An assertion's message may quote any error.
    imported = None if failure.is_assertion else failed_import(failure)
    if imported and places:
        places[0] = _on_import(places[0], imported[1])
    elif not failure.frames and not failure.test_path:
        places = _importer(*imported, project) if imported else _search(failure, project)
    if not places or places[0].source.is_python:
        places = template_place(failure, project) + places
    places += _test_place(failure, project, places)
    first = places[0] if places else None
    scene = Scene(project, first, first.line) if first and first.line and first.code else None
    cause = find_cause(failure, scene) if scene and not failure.is_assertion else None
    # An error from inside a library is about the library's expressions, not those of the line that called it.
    if cause and placed and placed[0] is None and not _is_about_caller(failure, imported):
        cause = None
    cause = cause or unknown_url(failure, project)
    if imported and not places and not project.unsure:
        cause = _unplaced_import(*imported, project)
        if cause and not failure.frames and not failure.test_path:
            cause = replace(cause, detail=f"{cause.detail}; no import of it was found in the project")
    return Diagnosis(failure, places, scene, cause, failure.earlier and _diagnose(failure.earlier, project))


def _is_about_caller(failure: Failure, imported: tuple[Ecosystem, str] | None) -> bool:
    return (imported is not None and imported[0] == "npm") or failure.frames[0].path.startswith("<frozen ")


def _on_import(place: Place, module: str) -> Place:
    """Node names the file with a failed import but not the line, and Vite may count transformed lines."""
    name = re.escape(module.replace("\\", "/").rpartition("/")[2])
    lines = [
        number for number, line in enumerate(place.source.lines, 1) if re.search(f"['\"/]{name}['\"/]", line)
    ]
    if not lines or place.line in lines or place.frame.quote or place.source.is_python:
        return place
    return Place(place.source, min(lines, key=lambda line: abs(line - (place.line or 0))), place.frame)


def _importer(ecosystem: Ecosystem, module: str, project: ProjectSources) -> list[Place]:
    """With no trace, the first import of the module. A line that merely holds the word proves nothing."""
    for source in project.holding(module):
        is_same_kind = source.is_python if ecosystem == "python" else source.is_javascript
        written = (
            r"^\s*(?:from|import)\s+" if source.is_python else r"""\b(?:require|import|from)[\s(]*['"]"""
        )
        for number, line in enumerate(source.lines if is_same_kind else [], 1):
            if re.search(rf"{written}{re.escape(module)}(?![\w-])", line) and not line.lstrip().startswith(
                "//"
            ):
                note = f"not from a trace: this line imports {code(module)}"
                return [Place(source, number, Frame(source.path, number), note=note)]
    return []


def _unplaced_import(ecosystem: Ecosystem, module: str, project: ProjectSources) -> Cause | None:
    """The manifests can still tell of a package. Of a file's path, nothing can be told."""
    package = module.partition(".")[0] if ecosystem == "python" else npm_package(module)
    own = (f"/{package}.py", f"/{package}/__init__.py") if ecosystem == "python" else ()
    if not package or any(f"/{path}".endswith(own) for path in project.paths):
        return None
    return missing_package(project, ecosystem, package, None)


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


def named_test(text: str, project: ProjectSources) -> Place | None:
    """The test that a sentence names, if the project has exactly one of that name."""
    for name in re.findall(r"\b[Tt]est(?:_\w+|[A-Z]\w*)", text)[:3]:
        found = [
            Place(source, one.line, Frame(source.path, one.line, function=name))
            for source in project.holding(name)
            for one in source.symbols.definitions
            if one.name == name and one.kind in FUNCTIONS
        ]
        if len(found) == 1:
            return found[0]
    return None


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
