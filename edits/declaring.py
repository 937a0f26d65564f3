"""Declaring the packages that are imported and not declared, by code. Nothing is installed."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from ..tools.check_dependencies import check_dependencies
from ..tools.dependencies.fixes import install
from ..tools.dependencies.import_names import python_package
from ..tools.dependencies.installed import read_installed
from ..tools.project.layout import Project
from ..tools.project.package import Package
from ..tools.tool import ToolContext
from .errors import EditError
from .indenting import indent_of, step_of
from .splicing import Splice
from .staging import Candidate


def declare(context: ToolContext, candidate: Candidate, words: str) -> None:
    """Those that the words name, or else all. Raises `EditError`."""
    project = Project(context.workspace, context.stop)
    missing = [one for one in check_dependencies(context)["findings"] if one["kind"] == "missing"]
    said = {word.strip(".") for word in re.findall(r"[\w@./-]+", words.lower())}
    said |= {python_package(word).lower() for word in said if word.isidentifier()}
    wanted: dict[tuple[Package, bool], list[str]] = defaultdict(list)
    for found in [one for one in missing if one["name"].lower() in said] or missing:
        path = found["path"] or ""
        packages = project.packages_over(
            "python" if path.endswith((".py", ".ipynb")) else "npm", posixpath.dirname(path)
        )
        if packages:
            wanted[packages[0], project.role(path) != "product"].append(found["name"])
    if not wanted:
        raise EditError("Every package that the project imports is declared, so there is none to add.")
    # One list of a manifest at a time, since two may start on one line.
    for package in dict.fromkeys(package for package, _ in wanted):
        is_dev = (package, False) not in wanted
        names = wanted[package, is_dev]
        installed = read_installed(project.files, package)
        releases = {name: installed and installed.find(package.key(name)) for name in names}
        versions = {name: release.version if release else "" for name, release in releases.items()}
        path = _manifest(package, is_dev)
        candidate.splices[path].append(_splice(path, candidate.lines(path), versions, is_dev))
        listed = ", ".join(f"`{name}`" for name in names)
        candidate.notes.append(f"Declares {listed} in {path}. Once it is applied, run {install(package)}.")
        if later := [] if is_dev else wanted.get((package, True)):
            candidate.notes.append(f"Still undeclared, for development only: {', '.join(later)}.")


def _manifest(package: Package, is_dev: bool) -> str:
    paths = [one.path for one in package.declarations if (one.scope == "dev") == is_dev]
    return next(iter(paths), package.manifest or posixpath.join(package.folder, "requirements.txt"))


def _splice(path: str, lines: Sequence[str], versions: dict[str, str], is_dev: bool) -> Splice:
    required = [f"{name}>={version}" if version else name for name, version in versions.items()]
    if path.endswith((".txt", ".in")):
        return Splice(len(lines) + 1, [], required)
    if path.endswith("package.json"):
        key = "devDependencies" if is_dev else "dependencies"
        items = [
            f"{json.dumps(name)}: {json.dumps(f'^{version}' if version else '*')}"
            for name, version in versions.items()
        ]
        step = step_of(lines) or "  "
        found = _into_list(lines, rf'^(?:{step}|\{{.*)"{key}"\s*:\s*\{{', items, step)
        inner = f",\n{step * 2}".join(items)
        found = found or _into_list(lines, r"^\{", [f'"{key}": {{\n{step * 2}{inner}\n{step}}}'], step)
    elif path.endswith("pyproject.toml"):
        items = list(map(json.dumps, required))
        table = next((at for at, line in enumerate(lines) if line.strip() == "[project]"), None)
        found = _into_list(lines, r"^(?:dev|tests?)\s*=\s*\[", items, "    ") if is_dev else None
        if table is not None and not found:
            end = next((at for at in range(table + 1, len(lines)) if lines[at].startswith("[")), len(lines))
            found = _into_list(
                [""] * table + list(lines[table:end]), r"^dependencies\s*=\s*\[", items, "    "
            )
            last = max(at for at in range(table, end) if lines[at].strip())
            found = found or Splice(last + 2, [], [f"dependencies = [{', '.join(items)}]"])
    else:
        found = None
    if found is None:
        raise EditError(f"I cannot add to the list in {path}. It needs: {', '.join(required)}.")
    return found


def _into_list(lines: Sequence[str], opening: str, items: list[str], step: str) -> Splice | None:
    """The items go first in the list, where no other line needs a comma added."""
    for at, line in enumerate(lines):
        if found := re.search(opening, line):
            head, rest = line[: found.end()], line[found.end() :]
            is_inline = rest.strip() and not rest.strip().startswith("#")
            following = (
                rest.strip()
                if is_inline
                else next((one.strip() for one in lines[at + 1 :] if one.strip()), "")
            )
            comma = "" if following.startswith(("}", "]")) else ","
            if is_inline:
                return Splice(
                    at + 1, [line], f"{head}{', '.join(items)}{comma and ', '}{rest.lstrip()}".split("\n")
                )
            indent = indent_of(lines[at + 1]) if comma else indent_of(line) + step
            return Splice(at + 2, [], (",\n".join(indent + item for item in items) + comma).split("\n"))
    return None
