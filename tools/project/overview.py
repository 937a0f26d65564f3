"""The facts that describe a project, one finding each."""

import re
from collections import Counter
from collections.abc import Iterator

from ...core.evidence import Finding, finding
from .commands import command_of, make_targets
from .documents import read_facts
from .files import ending_of, join, name_of, within
from .layout import Project
from .package import Package, Scope
from .roles import holds_tests
from .wording import code, count, listed, one_line

_FACTS = read_facts(__file__, "facts.toml")
_LANGUAGES = {ending: name for name, endings in _FACTS["languages"].items() for ending in endings}
_ENTRY_FILE = re.compile("|".join(_FACTS["entry_files"]))
_SCOPES: dict[Scope, str] = {
    "runtime": "at run time",
    "peer": "peer",
    "optional": "optional",
    "dev": "for development",
}
_FIRST_SCRIPTS = ("dev", "start", "build", "test", "lint")
_TEST_SUPPORT = re.compile(r"(^|/)(conftest|helpers?|utils?|common)\.\w+$|(^|/)(?!test_)[^/]+/__init__\.py$")
_TEST_PLACE = re.compile(r"([^/]+/)?(tests?|__tests__)/|[^/]+/?")


def overview(project: Project) -> list[Finding]:
    if not project.files.paths:
        return [finding("project", "", "This folder is empty, or all its files are ignored.")]
    main = main_packages(project)
    return [
        *_identity(project, main),
        _size(project),
        _layout(project),
        *_members(project, main),
        *_entry_points(project, main),
        *_scripts(project, main),
        *filter(None, (_dependencies(project, package) for package in main)),
        _tests(project),
        _ci(project),
    ]


def main_packages(project: Project) -> list[Package]:
    """The packages at the root or, with none there, the few that stand in their place."""
    at_root = [package for package in project.packages if not package.folder]
    if at_root:
        return sorted(at_root, key=lambda package: not package.name)
    outermost = [package for package in project.packages if not package.member_of]
    return outermost if len(outermost) <= 3 else []


def _identity(project: Project, main: list[Package]) -> Iterator[Finding]:
    if not main:
        manifests = "no manifest at its root" if project.packages else "no manifest that Handrail knows"
        yield finding("project", project.files.workspace.root.name, f"a folder with {manifests}")
    for package in main:
        shape = "monorepo" if any(one.member_of is package for one in project.packages) else "project"
        detail = f"{_FACTS['ecosystems'][package.ecosystem]} {shape}"
        if package.version:
            detail += f", version {one_line(package.version, 40)}"
        if package.manager not in ("npm", "pip", "go"):
            detail += f", managed with {package.manager}"
        needed = {package.key(one.name) for one in package.declarations if one.scope in ("runtime", "peer")}
        if frameworks := [name for name in _FACTS["frameworks"] if name in needed]:
            detail += f", built on {listed(frameworks, 2)}"
        if package.description:
            detail += f". “{one_line(package.description, 200)}”"
        name = package.name or name_of(package.folder) or project.files.workspace.root.name
        yield finding("project", one_line(name, 80).replace("`", "'"), detail, package.manifest)


def _size(project: Project) -> Finding:
    files: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    for path in project.files.paths:
        if (language := _LANGUAGES.get(ending_of(path))) and project.role(path) != "generated":
            text = project.files.read(path, required=False)
            files[language] += 1
            lines[language] += text.count("\n") + bool(text and not text.endswith("\n"))
    sizes = (
        f"{name} ({count(files[name], 'file')}, {count(number, 'line')})"
        for name, number in lines.most_common()
    )
    total = count(len(project.files.paths), "file")
    return finding("languages", "", f"{listed(sizes, 3) or 'no source code'}; {total} in all")


def _layout(project: Project) -> Finding:
    paths = project.files.paths
    folders = Counter(path.partition("/")[0] for path in paths if "/" in path)
    product = {path for path in paths if path.count("/") == 1 and project.role(path) == "product"}
    parts: list[str] = []
    for folder, size in sorted(folders.items(), key=lambda item: (item[0].startswith("."), -item[1])):
        inner = {
            path.split("/")[1] for path in paths if path.startswith(f"{folder}/") and path.count("/") > 1
        }
        names = sorted(name for name in inner if not name.endswith(".egg-info"))
        opened = (folder in ("src", "lib", "app") or f"{folder}/__init__.py" in product) and names
        holds = ", with " + listed((code(f"{name}/") for name in names), 8) if opened else ""
        parts.append(f"{code(folder + '/')} ({count(size, 'file')}{holds})")
    loose = sorted(
        (path for path in paths if "/" not in path), key=lambda one: ending_of(one) not in _LANGUAGES
    )
    at_root = f"{count(len(loose), 'file')} at the root"
    if loose and len(folders) < 3:
        at_root += f": {listed(map(code, loose), 5)}"
    return finding("layout", "", f"{listed(parts, 7)}; {at_root}" if parts else at_root)


def _members(project: Project, main: list[Package]) -> Iterator[Finding]:
    inner = [one for one in project.packages if one not in main]
    if inner:
        names = (
            f"{code(one.name)} in {code(one.folder + '/')}" if one.name else code(one.folder + "/")
            for one in sorted(inner, key=lambda one: one.folder)
        )
        yield finding("packages", "", listed(names, 8))


def _entry_points(project: Project, main: list[Package]) -> Iterator[Finding]:
    points = [point for package in main for point in package.entry_points]
    for folder in dict.fromkeys([package.folder for package in main] or [""]):
        if any(one.entry_points for one in main if one.folder == folder and one.ecosystem == "npm"):
            continue
        points += [
            code(path)
            for path in project.files.paths
            if (not folder or path.startswith(f"{folder}/"))
            and _ENTRY_FILE.fullmatch(within(folder, path))
            and project.role(path) == "product"
            and not any(point.startswith(code(path)) for point in points)
        ]
    for package in main:
        module = package.key(package.name).replace("-", "_")
        sources = (f"{source}{module}{end}" for source in ("", "src/") for end in ("/__init__.py", ".py"))
        if package.ecosystem == "python" and any(
            join(package.folder, one) in project.files for one in sources
        ):
            points.append(code(f"import {module}"))
    if points:
        yield finding("entry_points", "", listed(points, 4))


def _scripts(project: Project, main: list[Package]) -> Iterator[Finding]:
    for package in main:
        names = sorted(package.scripts, key=lambda name: name not in _FIRST_SCRIPTS)
        scripts = [
            f"{code(name)} ({code(package.scripts[name], 40)})" if name in _FIRST_SCRIPTS else code(name)
            for name in names
        ]
        if scripts:
            yield finding("scripts", "", listed(scripts, 7), package.manifest)
    if targets := make_targets(project.files):
        yield finding("make_targets", "", listed(map(code, targets), 8), "Makefile")


def _dependencies(project: Project, package: Package) -> Finding | None:
    own = package.key(package.name)
    parts: list[str] = []
    for scope, words in _SCOPES.items():
        names = {package.key(one.name): one.name for one in package.declarations if one.scope == scope}
        names.pop(own, None)
        if names:
            shown = listed(map(code, names.values()), 8 if scope == "runtime" else 3)
            parts.append(f"{len(names)} {words} ({shown})")
    if not parts and not package.complete:
        return None
    where = " at the root" if any(one.member_of is package for one in project.packages) else ""
    return finding("dependencies", "", ("; ".join(parts) or "none declared") + where, package.manifest)


def _is_test(project: Project, path: str) -> bool:
    language = _LANGUAGES.get(ending_of(path))
    if language in (None, "HTML", "CSS", "SQL", "Shell") or project.role(path) != "test":
        return False
    if _TEST_SUPPORT.search(path):
        return False
    is_read = language in ("Python", "JavaScript", "TypeScript")
    return not is_read or holds_tests(project.files.read(path, required=False))


def _tests(project: Project) -> Finding:
    tests = [path for path in project.files.paths if _is_test(project, path)]
    places = Counter(place[0] for path in tests if (place := _TEST_PLACE.match(path)))
    detail = "no test files found"
    if tests:
        detail = f"{count(len(tests), 'file')} in {listed((code(one) for one, _ in places.most_common()), 3)}"
    runners = [name for name in _FACTS["test_runners"] if any(one.declares(name) for one in project.packages)]
    if runners:
        detail += f"; declares {listed(runners, 3)}"
    command = command_of(project, "test")
    return finding("tests", "", detail + (f"; the command is {code(command)}" if command else ""))


def _ci(project: Project) -> Finding:
    services: list[str] = []
    for service, pattern in _FACTS["ci"].items():
        if paths := list(filter(re.compile(pattern).fullmatch, project.files.paths)):
            services.append(f"{service} ({listed(map(code, paths), 2)})")
    return finding("continuous_integration", "", "; ".join(services) or "no configuration found")
