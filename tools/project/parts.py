"""The folders that a project's source is divided into, and what each is for."""

import posixpath
from collections import defaultdict

from ...core.evidence import Finding, finding
from ...index.store import Index
from ...index.symbols.centrality import Centrality
from ...index.symbols.descriptions import describe_file
from ...index.symbols.languages import language_of
from .core_files import quoted
from .wording import code, listed

MOST_PARTS = 8
MAIN_FILES = 4
MOST_OF_THE_SOURCE = 0.8
# A folder's own description stands in the file of one of these names, or of the folder's.
_HEADS = ("__init__", "mod", "lib", "index", "doc", "package-info")


def part_findings(index: Index, ranks: Centrality) -> list[Finding]:
    """Those that the rest leans on most come first. One folder alone is no division."""
    source = [one.path for one in index.files.values() if one.role == "source" and language_of(one.path)]
    parts = _divided(sorted(source, key=lambda path: (-ranks.scores.get(path, 0), path)), "")
    ranked = sorted(parts, key=lambda folder: -sum(ranks.scores.get(path, 0) for path in parts[folder]))
    return [_part(index, folder, parts[folder]) for folder in ranked[:MOST_PARTS] if len(parts) > 1]


def _divided(paths: list[str], above: str) -> dict[str, list[str]]:
    """A folder that holds nearly everything, as `src/` does, is looked into."""
    parts: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        name, is_folder, _ = path.removeprefix(above).partition("/")
        if is_folder:
            parts[f"{above}{name}/"].append(path)
    whole = next((one for one in parts if len(parts[one]) >= MOST_OF_THE_SOURCE * len(paths)), None)
    return _divided(parts[whole], whole) if whole else parts


def _part(index: Index, folder: str, paths: list[str]) -> Finding:
    names = [f"{folder}{name}" for name in (*_HEADS, posixpath.basename(folder[:-1]))]
    heads = (path for path in paths if posixpath.splitext(path)[0] in names)
    descriptions = (describe_file(index.lines(path), index.symbols(path).definitions) for path in heads)
    about = next((quoted(one) for one in descriptions if one), "")
    files = [code(path.removeprefix(folder)) for path in paths if not path.endswith("__init__.py")]
    return finding("part", folder, f"{about} {listed(files, MAIN_FILES)}".strip())
