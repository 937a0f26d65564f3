"""Reading the manifests of Go, Rust and Java: names, declared dependencies and members."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

from .documents import items, parse_xml, read_document, string, strings, table
from .files import ProjectFiles, join
from .package import Declaration, Package, Scope
from .wording import entry_point

_GO_REQUIREMENT = re.compile(r"^(?:require)?[ \t]*([\w-]++\.\S++)[ \t]+(v\S+)(.*)", re.MULTILINE)
_GRADLE_DEPENDENCY = re.compile(
    r"^[ \t]*(\w*(?:[iI]mplementation|[aA]pi|[cC]ompileOnly|[rR]untimeOnly))[ (]+"
    r"""(?:["']([\w.-]+:[\w.-]+):?([^"']*)["']|(libs\.[\w.]+))""",
    re.MULTILINE,
)
_CARGO_SECTIONS: dict[str, Scope] = {
    "dependencies": "runtime",
    "dev-dependencies": "dev",
    "build-dependencies": "dev",
}


def _read_go(files: ProjectFiles, path: str, folder: str) -> Package:
    text = re.sub(r"(?ms)^(?:replace|exclude|retract) *\(.*?^\)", "", files.read(path))
    module = re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)
    if not module:
        files.report_broken(path, 1, "has no module line")
    package = Package("go", folder, path, name=module[1] if module else "", manager="go")
    for name, version, rest in _GO_REQUIREMENT.findall(text):
        scope = "indirect" if "// indirect" in rest else "runtime"
        package.declarations.append(Declaration(name, version, scope, path))
    return package


def _read_cargo(files: ProjectFiles, path: str, folder: str) -> Package:
    data = read_document(files, path, tomllib.loads).data
    name, version, description = (string(data, "package", key) for key in ("name", "version", "description"))
    package = Package("rust", folder, path, name, version, description, manager="cargo")
    package.member_patterns = strings(data, "workspace", "members")
    for holder in (data, *table(data, "target").values()):
        for section, scope in _CARGO_SECTIONS.items():
            for crate, wanted in table(holder, section).items():
                versions = string(wanted) or string(wanted, "version")
                package.declarations.append(Declaration(crate, versions, scope, path))
    for binary in items(data, "bin"):
        if source := string(binary, "path"):
            package.entry_points.append(entry_point(source, string(binary, "name")))
    return package


def _read_maven(files: ProjectFiles, path: str, folder: str) -> Package:
    def first(element: Any, tag: str) -> Any:
        return next(iter(items(element, tag)), None)

    data = read_document(files, path, parse_xml).data
    name, version, description = (
        string(first(data, tag)) for tag in ("artifactId", "version", "description")
    )
    package = Package("java", folder, path, name, version, description, manager="maven")
    package.member_patterns = strings(first(data, "modules"), "module")
    for dependency in items(first(data, "dependencies"), "dependency"):
        scope = "dev" if first(dependency, "scope") == "test" else "runtime"
        artifact, versions = string(first(dependency, "artifactId")), string(first(dependency, "version"))
        package.declarations.append(Declaration(artifact, versions, scope, path))
    return package


def _read_gradle(files: ProjectFiles, path: str, folder: str) -> Package:
    settings = "\n".join(
        files.read(join(folder, name), required=False) for name in ("settings.gradle", "settings.gradle.kts")
    )
    name = re.search(r"""rootProject\.name\s*=\s*["']([^"']+)""", settings)
    package = Package("java", folder, path, name=name[1] if name else "", manager="gradle")
    for listed in re.findall(r"^include\b(.*)", settings, re.MULTILINE):
        package.member_patterns += [one.replace(":", "/") for one in re.findall(r"[\w-][\w:.-]*", listed)]
    for configuration, artifact, version, alias in _GRADLE_DEPENDENCY.findall(files.read(path)):
        scope = "dev" if "test" in configuration.lower() else "runtime"
        package.declarations.append(Declaration(artifact or alias, version, scope, path))
    return package


COMPILED_READERS: dict[str, Callable[[ProjectFiles, str, str], Package]] = {
    "go.mod": _read_go,
    "Cargo.toml": _read_cargo,
    "pom.xml": _read_maven,
    "build.gradle": _read_gradle,
    "build.gradle.kts": _read_gradle,
    "settings.gradle": _read_gradle,
    "settings.gradle.kts": _read_gradle,
}
