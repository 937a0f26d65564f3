"""Python requirements: one line of them, and files as pip reads them."""

import re
from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement

from .files import ProjectFiles, folder_of, join, name_of
from .package import Declaration, Scope

_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S.*)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_WHEEL = re.compile(r"([\w.]+)-\d[^/\s]*\.whl$")
_LOCATION = re.compile(r"[./~-]|[\w+]+://|git[@+]|file:|\w:\\|[\w.-]+/|\$\{")
_COMPILED = re.compile(r"^#.*\b(pip-compile|uv pip compile|uv export)\b|\s# via\b", re.MULTILINE)
_DEVELOPMENT = re.compile(
    r"(?<![a-z])(dev|devel|develop|development|local|tests?|testing|docs?|documentation|lint|linting|typing"
    r"|types|mypy|ci|build|release|checks?|style|qa|cov|coverage|bench|benchmarks?)(?![a-z])",
    re.IGNORECASE,
)


def is_for_development(name: str) -> bool:
    """Whether an extra or a requirements file is, by its name, for those who work on the project."""
    return bool(_DEVELOPMENT.search(name))


def scope_of_extra(extra: str) -> Scope:
    if not extra:
        return "runtime"
    return "dev" if is_for_development(extra) else "optional"


def is_requirements_file(path: str) -> bool:
    named = re.search(r"requirements|^reqs\b", name_of(path)) or name_of(folder_of(path)) == "requirements"
    return bool(named) and path.endswith((".txt", ".in")) and not name_of(path).startswith("constraints")


def is_compiled(text: str) -> bool:
    """Whether a tool wrote the file, with the indirect dependencies pinned too."""
    return bool(_COMPILED.search(text))


def declare(
    files: ProjectFiles, text: str, scope: Scope, path: str, line: int | None, group: str = ""
) -> list[Declaration]:
    """The one declaration in `text`, or none when it is invalid, which is reported."""
    try:
        parsed = Requirement(text)
    except InvalidRequirement:
        files.report_broken(path, line, f"{text[:80]!r} is not a valid requirement")
        return []
    marker, extras = str(parsed.marker or ""), frozenset(parsed.extras)
    return [Declaration(parsed.name, str(parsed.specifier), scope, path, line, group, marker, extras)]


def read_requirements(files: ProjectFiles, path: str, scope: Scope, seen: set[str]) -> list[Declaration]:
    """The declarations of the file and of those that it includes, except files already `seen`."""
    if path in seen:
        return []
    seen.add(path)
    text = files.read(path)
    compiled = is_compiled(text)
    lines: list[tuple[int, str, Scope]] = []
    for number, line, comment in _logical_lines(text):
        indirect = compiled and "via" in comment and not re.search(r"-r |\(\S+\)", comment)
        lines.append((number, line, "indirect" if indirect else scope))
    return read_requirement_lines(files, path, lines, seen)


def read_requirement_lines(
    files: ProjectFiles, path: str, lines: Iterable[tuple[int, str, Scope]], seen: set[str]
) -> list[Declaration]:
    """Each line comes with its number and its scope."""
    found: list[Declaration] = []
    for number, line, scope in lines:
        if include := _INCLUDE.match(line):
            included = join(folder_of(path), include[1].strip("\"'").removeprefix("file:").replace("\\", "/"))
            if files.workspace.is_file(included):
                found += read_requirements(files, included, scope, seen)
            elif "://" not in line:
                files.report_broken(path, number, f"includes {include[1]}, which is not in the project")
        elif " @ " not in line and (named := _EGG.search(line) or _WHEEL.search(line)):
            found.append(Declaration(named[1], "", scope, path, number))
        elif not _LOCATION.match(line):
            requirement = re.split(r"\s--?[a-zA-Z]", line)[0]
            found += declare(files, requirement, scope, path, number)
    return found


def _logical_lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its text with continuations joined, and the comments up to the next one."""
    number, line, comments, continued = 0, "", "", False
    for at, physical in enumerate(text.split("\n"), 1):
        code, *comment = re.split(r"(?:^|\s)#", physical, maxsplit=1)
        code = code.strip()
        if code and not continued:
            if line.strip():
                yield number, line.strip(), comments
            number, line, comments = at, "", ""
        continued = code.endswith("\\")
        line += " " + code.removesuffix("\\")
        comments += "".join(comment)
    if line.strip():
        yield number, line.strip(), comments
