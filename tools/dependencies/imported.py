"""Matching each import to the package that declares it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..project.documents import leaves, table
from ..project.package import Package
from ..project.python_modules import PythonModules
from ..project.roles import Role
from ..project.script_modules import ScriptModules
from ..project.source import Import
from .import_names import (
    NAMESPACES,
    TYPES_ONLY,
    as_package_name,
    guessed_modules,
    is_standard_python,
    known_modules,
    namespace_part,
    needs_no_npm_package,
    npm_package,
    prefixes,
    python_package,
    types_package,
)
from .releases import Releases


@dataclass(frozen=True)
class Use:
    path: str
    role: Role
    imported: Import
    installs: frozenset[str] = frozenset()
    """The packages that the file installs for itself."""


@dataclass
class Imported:
    """The outside packages that one package's files import."""

    declared: dict[str, list[Use]] = field(default_factory=lambda: defaultdict(list))
    undeclared: dict[str, list[Use]] = field(default_factory=lambda: defaultdict(list))


def match_npm_imports(uses: Sequence[Use], holders: Sequence[Package], modules: ScriptModules) -> Imported:
    """`holders` are the package itself and those around it, whose node_modules it can reach."""
    declared = {one.name for holder in holders for one in holder.declarations}
    found = Imported()
    for use in uses:
        for module in _npm_modules(use.imported.module, holders[0]):
            name = npm_package(module)
            if name is None:
                continue
            typed = types_package(name) in declared and (use.imported.need == "types" or name in TYPES_ONLY)
            if name in declared or typed:
                found.declared[name].append(use)
            elif not (
                needs_no_npm_package(module)
                or any(holder.name == name for holder in holders)
                or modules.resolve(use.path, module)
            ):
                found.undeclared[types_package(name) if name in TYPES_ONLY else name].append(use)
    # No scoped package has a capital letter, so such a scope is a path alias that is set somewhere unseen.
    aliases = tuple(name.partition("/")[0] + "/" for name in found.undeclared if re.match(r"@.*[A-Z]", name))
    found.undeclared = {name: uses for name, uses in found.undeclared.items() if not name.startswith(aliases)}
    return found


def _npm_modules(written: str, package: Package) -> Iterator[str]:
    """Webpack chains loaders with `!`, and `#name` stands for whatever package.json maps it to."""
    if not written.startswith("#"):
        yield from written.split("!")
    for pattern, targets in table(package.data, "imports").items():
        if written == pattern or ("*" in pattern and written.startswith(pattern.partition("*")[0])):
            yield from leaves(targets)


def match_python_imports(
    uses: Sequence[Use], holders: Sequence[Package], modules: PythonModules, installed: Releases | None
) -> Imported:
    declared = {holder.key(one.name) for holder in holders for one in holder.declarations}
    own = {holder.key(holder.name) for holder in holders}

    def modules_of(name: str) -> set[str]:
        release = installed and installed.find(name)
        return known_modules(name) | (release.modules if release else set())

    known = _providers(declared, modules_of)
    everything = {prefix for use in uses for prefix in prefixes(use.imported.module)}
    named = declared | own
    # A package in a namespace is named after its module: harbor-geo-tiles holds harbor.geo.tiles.
    dotted = {one for one in everything if "." in one and as_package_name(one) in named}
    for module in dotted:
        if (name := as_package_name(module)) in declared and name not in known[module]:
            known[module].append(name)
    written = [
        name for holder in holders for name in (holder.name, *(one.name for one in holder.declarations))
    ]
    # discord.py is a name, and no part of a namespace.
    dotted |= {name.lower() for name in written if "." in name and not name.lower().endswith(".py")}
    shared = {above for module in dotted for above in prefixes(module.rpartition(".")[0])}
    guessed = _providers({name for name in declared if not modules_of(name) & everything}, guessed_modules)
    found = Imported()
    for use in uses:
        module = use.imported.module
        if module.startswith("."):
            continue
        names = [name for prefix in prefixes(module) for name in known.get(prefix, [])]
        if not names and (is_standard_python(module) or _is_own(use, modules, shared)):
            continue
        provider = installed.provider(module) if installed and not names else None
        if not names and not provider:
            names = [name for prefix in prefixes(module) for name in guessed.get(prefix, [])]
        for name in names:
            found.declared[name].append(use)
        name = provider or python_package(module, shared)
        # A module such as `_version` is written by the build. No one publishes a package under that name.
        is_private = module.startswith("_") and not provider
        is_supplied = name in own or any(
            prefixes(module) & (known_modules(one) | guessed_modules(one)) for one in use.installs
        )
        if not (names or is_private or is_supplied) and re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
            found.undeclared[name].append(use)
    return found


def _is_own(use: Use, modules: PythonModules, shared: set[str]) -> bool:
    """A project may share a namespace, as poetry does with poetry.core, without holding that part of it."""
    found = modules.resolve(use.path, use.imported.module)
    if found and modules.is_bare_folder(found):
        above = prefixes(use.imported.module.rpartition(".")[0]) & (shared | NAMESPACES)
        if f"/{found.lower()}".endswith(tuple("/" + one.replace(".", "/") for one in above)):
            return False
    part = namespace_part(use.imported.module)
    return found is not None and (part is None or part.replace(".", "/") in found.lower())


def _providers(names: set[str], modules_of: Callable[[str], set[str]]) -> dict[str, list[str]]:
    providers: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names):
        for module in modules_of(name):
            providers[module].append(name)
    return providers
