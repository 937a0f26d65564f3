"""The files that the rest leans on most, and what each is for."""

from collections import Counter
from typing import NamedTuple

from ...core.evidence import Evidence, Finding, finding
from ...index.store import Index
from ...index.symbols.centrality import Centrality
from ...index.symbols.descriptions import Description, describe_definition, describe_file
from ...index.symbols.languages import language_of
from ...index.symbols.model import VALUES, Definition
from ...index.symbols.naming import ROLE_ORDER
from ..symbol_query import is_within, piece
from .wording import code, count, listed, one_line

MAIN_DEFINITIONS = 4
_DESCRIPTION_CHARS = 140


class CoreFile(NamedTuple):
    path: str
    users: set[str]
    definitions: list[Definition]
    """The most leaned on first."""
    description: Description | None
    described: str
    """The definition whose description stands in for the file's, if one does."""


def core_files(index: Index, ranks: Centrality, scope: str, most: int) -> list[CoreFile]:
    files = [one for one in index.files.values() if is_within(one.path, scope) and language_of(one.path)]
    best_role = next((role for role in ROLE_ORDER if any(one.role == role for one in files)), None)
    files = [one for one in files if one.role == best_role]
    files.sort(key=lambda one: (-ranks.scores.get(one.path, 0), -one.length))
    return [_core_file(index, ranks, one.path) for one in files[:most]]


def from_the_top(index: Index, ranks: Centrality, files: list[CoreFile]) -> list[CoreFile]:
    """Reading goes best from the top down, so first comes a file that uses many others and is used itself."""
    source = {one.path for one in index.files.values() if one.role == "source"}
    uses = Counter(user for path in source for user in ranks.users.get(path, set()) & source)
    worth = {path: uses[path] ** 2 * ranks.scores.get(path, 0) ** 0.5 for path in sorted(uses)}
    top = max(worth, key=worth.__getitem__, default="")
    if not worth.get(top):
        return files
    return [_core_file(index, ranks, top), *(one for one in files if one.path != top)][: len(files)]


def _core_file(index: Index, ranks: Centrality, path: str) -> CoreFile:
    lines, definitions = index.lines(path), index.symbols(path).definitions
    ranked = ranks.ranked(path, definitions)
    described = [
        (describe_file(lines, definitions), ""),
        *((describe_definition(lines, one), one.qualified) for one in ranked[:2]),
    ]
    description, name = next((pair for pair in described if pair[0]), (None, ""))
    return CoreFile(path, ranks.users.get(path, set()), ranked, description, name)


def quoted(description: Description) -> str:
    return f"“{one_line(description.text, _DESCRIPTION_CHARS)}”"


def purpose(file: CoreFile) -> str:
    if not file.description:
        return ""
    about = quoted(file.description)
    return f"{code(file.described)}: {about}" if file.described else about


def usage(file: CoreFile, ranks: Centrality) -> str:
    return f"used by {'at least ' if ranks.is_sampled else ''}{count(len(file.users), 'file')}"


def description_evidence(index: Index, file: CoreFile) -> list[Evidence]:
    about = file.description
    return (
        [piece(file.path, index.lines(file.path), about.first, about.last, file.described)] if about else []
    )


def core_findings(files: list[CoreFile], ranks: Centrality) -> list[Finding]:
    """One that says to start with the first file, and one for each."""
    files = [one for one in files if one.definitions]
    found: list[Finding] = []
    for file in files:
        main = [one for one in file.definitions if _is_main(file.path, one, ranks)] or file.definitions
        names = ", ".join(code(one.qualified, 60) for one in main[:MAIN_DEFINITIONS])
        detail = f"{purpose(file)} Defines {names}".lstrip() + (
            f"; {usage(file, ranks)}" if file.users else ""
        )
        found.append(finding("core_file", file.path, detail, file.path))
    return [_start(*files), *found] if files else []


def _is_main(path: str, one: Definition, ranks: Centrality) -> bool:
    return (path, one.qualified) in ranks.weights or not (one.kind in VALUES or one.name.startswith("_"))


def _start(start: CoreFile, *others: CoreFile) -> Finding:
    main, used = start.definitions[0], [other.path for other in others if start.path in other.users]
    then = f", then what it uses: {listed(map(code, used[:3]), 3)}" if used else ""
    return finding(
        "start_reading", start.path, f"begin with {code(main.qualified)}{then}", start.path, main.line
    )
