"""Reading package.json."""

import json
import re

from .documents import Table, dig, leaves, parse_yaml, read_document, string, strings, table
from .files import ProjectFiles, join, upwards
from .package import Declaration, Package, Scope
from .places import json_key_lines
from .wording import code, entry_point

SECTIONS: dict[str, Scope] = {
    "dependencies": "runtime",
    "devDependencies": "dev",
    "peerDependencies": "peer",
    "optionalDependencies": "optional",
}
_MANAGER_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    ".yarnrc.yml": "yarn",
}


def read_npm_package(files: ProjectFiles, path: str, folder: str) -> Package:
    document = read_document(files, path, json.loads)
    data = document.data
    if not document.text.strip():
        files.report_broken(path, None, "is empty")
    lines = json_key_lines(document.text) if data else {}
    package = Package(
        "npm",
        folder,
        path,
        name=string(data, "name"),
        version=string(data, "version"),
        description=string(data, "description"),
        manager=_manager(files, folder, data),
        has_modern_yarn=bool(re.match(r"yarn@(?!1\.)", string(data, "packageManager")))
        or files.workspace.is_file(join(folder, ".yarnrc.yml")),
        scripts={name: line for name, line in table(data, "scripts").items() if isinstance(line, str)},
        entry_points=_entry_points(data),
        member_patterns=_member_patterns(files, folder, data),
        data=data,
        complete=not files.is_broken(path),
    )
    for section, scope in SECTIONS.items():
        if data.get(section) and not isinstance(data[section], dict):
            files.report_broken(path, lines.get((section,)), f"{section} must map names to versions")
            package.complete = False
        for name, versions in table(data, section).items():
            line = lines.get((section, name))
            if name.startswith("//"):  # The customary way to write a comment.
                continue
            if not isinstance(versions, str):
                files.report_broken(path, line, f"the version of {name} must be a string")
            package.declarations.append(Declaration(name, string(versions), scope, path, line, section))
    return package


def _manager(files: ProjectFiles, folder: str, data: Table) -> str:
    named = string(data, "packageManager").partition("@")[0]
    if named in _MANAGER_FILES.values():
        return named
    for above in upwards(folder):
        for name, manager in _MANAGER_FILES.items():
            if files.workspace.is_file(join(above, name)):
                return manager
    return "npm"


def _member_patterns(files: ProjectFiles, folder: str, data: Table) -> list[str]:
    if files.workspace.is_file(path := join(folder, "pnpm-workspace.yaml")):
        return strings(read_document(files, path, parse_yaml).data, "packages")
    return strings(data, "workspaces") or strings(data, "workspaces", "packages")


def _entry_points(data: Table) -> list[str]:
    commands = table(data, "bin") or {string(data, "name").rpartition("/")[2]: data.get("bin")}
    points = [entry_point(path, name) for name, path in commands.items() if isinstance(path, str)]
    exports = dig(data, "exports", ".") or data.get("exports")
    exported = [path for path in leaves(exports) if not path.endswith((".d.ts", ".d.mts", ".d.cts", ".json"))]
    if main := string(data, "main"):
        points.append(f"{code(main, 80)} (main)")
    elif exported:
        points.append(f"{code(exported[0], 80)} (exports)")
    return points
