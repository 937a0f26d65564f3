"""Which parts of a project import which, as a Mermaid flowchart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .files import folder_of, upwards, within
from .layout import Project
from .python_modules import PythonModules
from .script_modules import ScriptModules
from .sources import Checked, read_sources

ENOUGH_PARTS = 4
READABLE_PARTS = 14
MAX_ARROWS = 40


def imports_between_parts(project: Project) -> Counter[tuple[str, str]]:
    """For each pair of parts, how many files of the first import the second. A folder ends in `/`."""
    links = {link for link in _links(project) if project.role(link[0]) == "product"}
    paths = {path for link in links for path in link}
    opened = _folders_to_open(project, paths)
    between = {(path, _part(target, opened)) for path, target in links}
    pairs = ((_part(path, opened), part) for path, part in sorted(between))
    return Counter(pair for pair in pairs if pair[0] != pair[1])


def flowchart(arrows: Iterable[tuple[tuple[str, str], int]]) -> str:
    ids: dict[str, str] = {}
    lines: list[str] = []
    for pair, number in sorted(arrows):
        ends: list[str] = []
        for part in pair:
            label = "" if part in ids else f'["{_escape(part)}"]'
            ends.append(ids.setdefault(part, f"n{len(ids)}") + label)
        lines.append(f"    {ends[0]} -->|{number}| {ends[1]}")
    return "\n".join(["flowchart LR", *lines])


def _escape(name: str) -> str:
    # Labels may be read as Markdown, where underscores at a word's edge mean emphasis.
    return re.sub(r"[^\w./@ -]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"#{ord(match[0])};", name)


def _links(project: Project) -> Iterator[tuple[str, str]]:
    files = project.files
    members = {one.name: one.manifest for one in project.packages if one.ecosystem == "npm" and one.member_of}
    resolvers: dict[Checked, PythonModules | ScriptModules] = {
        "python": PythonModules(project),
        "npm": ScriptModules(project),
    }
    for ecosystem, modules in resolvers.items():
        for source in read_sources(project, ecosystem):
            for one in source.imports:
                named = (members[name] for name in upwards(one.module) if name and name in members)
                target = modules.resolve(source.path, one.module) or next(named, None)
                if target is None:
                    continue
                if target not in files:
                    target = f"{target}/__init__.py".lstrip("/")
                if target in files:
                    yield source.path, target


def _folders_to_open(project: Project, paths: set[str]) -> set[str]:
    """Folders are opened, the largest first, while the map stays readable. A monorepo shows its members."""
    members = {one.folder for one in project.packages if one.member_of}
    opened = {"", *(above for folder in members for above in upwards(folder_of(folder)))}
    while True:
        sizes = Counter(_part(path, opened) for path in sorted(paths))
        folders = [part[:-1] for part, _ in sizes.most_common() if part.endswith("/")]
        if not folders or len(members.intersection(folders)) > 1:
            return opened
        wider = opened | {folders[0]}
        holds_most = sizes[folders[0] + "/"] > 0.8 * len(paths)
        too_many = len({_part(path, wider) for path in paths}) > READABLE_PARTS
        if too_many and len(sizes) >= ENOUGH_PARTS and not holds_most:
            return opened
        opened = wider


def _part(path: str, opened: set[str]) -> str:
    home = next(folder for folder in upwards(folder_of(path)) if folder in opened)
    name, slash, _ = within(home, path).partition("/")
    return (f"{home}/" if home else "") + name + slash
