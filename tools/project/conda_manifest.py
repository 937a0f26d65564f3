"""Reading a conda environment file."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from .documents import items, parse_yaml, read_document, read_facts, strings
from .files import ProjectFiles, folder_of, name_of, within
from .package import Declaration, Package, Scope
from .requirements import is_for_development, read_requirement_lines

ENVIRONMENT_FOLDERS = ("envs", "environments", "conda", "conda-envs", "binder", ".binder")
_NAME = re.compile(r"(?<![a-z])(env|environment|conda|requirements)(?![a-z])")
_SPECIFICATION = re.compile(r"(?:.*::)?(\w[\w.-]*)\s*(.*)")
_SELECTOR = re.compile(r"#\s*\[.+\]")


def is_environment_file(files: ProjectFiles, path: str) -> bool:
    """Other tools have an environment.yml too, so its text decides."""
    if not path.endswith((".yml", ".yaml")):
        return False
    named = _NAME.search(name_of(path).lower()) or name_of(folder_of(path)) in ENVIRONMENT_FOLDERS
    text = files.read(path, required=False) if named else ""
    # Helm's requirements.yaml lists tables, each with a name.
    return bool(re.search(r"^dependencies *:(?!\s*- name:)", text, re.MULTILINE))


def read_environment(files: ProjectFiles, package: Package, path: str, seen: set[str]) -> None:
    document = read_document(files, path, parse_yaml)
    scope: Scope = "dev" if is_for_development(within(package.folder, path)) else "runtime"
    rows = document.text.split("\n")
    lines = {re.sub(r"\s#.*", "", row).strip(" \t-\"'"): at for at, row in reversed(list(enumerate(rows, 1)))}

    def line_of(entry: str) -> int:
        within_row = (at for at, row in enumerate(rows, 1) if entry in row)
        return lines.get(entry.strip(" -")) or next(within_row, 1)

    entries = strings(document.data, "dependencies")
    found = [one for entry in entries if (one := _declaration(entry, scope, path, line_of(entry)))]
    # A selector such as `# [win]` makes a line apply to some systems only.
    found = [
        replace(one, scope="optional") if _SELECTOR.search(rows[(one.line or 1) - 1]) else one
        for one in found
    ]
    for_pip = [entry for one in items(document.data, "dependencies") for entry in strings(one, "pip")]
    found += read_requirement_lines(files, path, [(line_of(one), one, scope) for one in for_pip], seen)
    facts = read_facts(__file__, "conda.toml")
    names = {one.conda_name for one in found}
    if names.issuperset(facts["exported"].split()):
        found = [replace(one, scope="indirect") if one.path == path else one for one in found]
    package.complete &= names.isdisjoint(facts["bundles"].split())
    package.declarations += [one for one in found if one.conda_name not in ("python", "pip")]


def _declaration(entry: str, scope: Scope, path: str, line: int) -> Declaration | None:
    if not (parts := _SPECIFICATION.fullmatch(entry.strip())):
        return None
    facts = read_facts(__file__, "conda.toml")
    name: str = facts["pypi_names"].get(parts[1].lower(), parts[1])
    is_library = any(fnmatchcase(name.lower(), pattern) for pattern in facts["libraries"].split())
    versions = _versions(parts[2])
    return Declaration(name, versions, scope, path, line, conda_name=parts[1], is_library=is_library)


def _versions(written: str) -> str:
    """As pip writes them. To conda, `=2.1` means any 2.1, and what follows a version is a build."""
    if loose := re.fullmatch(r"=?\s*(\d+(?:\.\d+)*)(?:\.?\*)?(?:[= ]\S+)?", written):
        return f"=={loose[1]}.*"
    bounds = re.match(r"(?:(?:[<>]=?|[=!~]=)\s*\d[\d.*]*(?:\s*[,|]\s*|$|(?=[= ])))+", written)
    return bounds[0].replace(" ", "") if bounds else ""
