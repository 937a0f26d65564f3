"""What a name means across files: in a module, through an import, or project-wide. No tree is needed."""

import posixpath
import re
from collections import defaultdict

from ..store import Index
from .languages import Language, language_of
from .meanings import DOUBT, Meaning, Outside
from .model import FUNCTIONS, UNNAMED, Import, Symbol
from .modules import Module, Modules, stem_of

# A script may set one variable again and again.
_MAX_ASSIGNMENTS = 30
_PARTS = re.compile(r"\w+")


class Visibility:
    """Of one family of languages."""

    def __init__(self, index: Index, language: Language) -> None:
        self.index = index
        self.language = language
        self.modules = Modules(index, language)
        self._named: dict[str, list[Symbol]] = {}
        self._owned: dict[str, dict[str, list[Symbol]]] = {}
        self._plain: dict[tuple[str, str], Meaning] = {}
        self._given: dict[tuple[str, str], Meaning] = {}
        self._namespaces: dict[str, list[str]] = {}

    def named(self, name: str) -> list[Symbol]:
        """Every definition of the name."""
        if name not in self._named:
            self._named[name] = [
                Symbol(path, one)
                for path in self.index.files_defining(name)
                if (language := language_of(path)) and language.family == self.language.family
                for one in self.index.symbols(path).definitions
                if one.name == name and one.kind not in UNNAMED
            ]
        return self._named[name]

    def owned(self, owner: str, name: str) -> list[Symbol]:
        """The definitions of the name whose qualified name has `owner` just before it."""
        if name not in self._owned:
            self._owned[name] = defaultdict(list)
            for one in self.named(name):
                self._owned[name][one.definition.owner.rpartition(".")[2]].append(one)
        return self._owned[name].get(owner, [])

    def in_file(self, path: str, name: str) -> Meaning:
        """A plain name, outside any function or class."""
        if (path, name) not in self._plain:
            self._plain[path, name] = self._in_file(path, name)
        return self._plain[path, name]

    def _in_file(self, path: str, name: str) -> Meaning:
        own = [one for one in self._outermost(name) if one.path == path and not one.definition.is_announced]
        imports = self.index.symbols(path).imports
        imported = [thing for one in imports if self._binds(one, name) for thing in self.imported(path, one)]
        if own or imported:
            return (*own[:_MAX_ASSIGNMENTS], *imported)
        if any(self._binds(one, name) for one in imports):
            return ()
        if self.language.sees == "project":
            return self._in_project(path, name)
        if self.language.sees == "folder" and (found := self._in_folder(posixpath.dirname(path), name)):
            return found
        if found := self._from_wildcards(path, name):
            return found
        # Scripts on one page share their names without imports.
        is_open = self.language.modules == "paths" or any(one.name == "*" for one in imports)
        return () if is_open and self._outermost(name) else (Outside(name),)

    def imported(self, path: str, one: Import) -> Meaning:
        """What the import's alias stands for."""
        if not one.module:
            return self.in_file(path, one.name)
        if self.language.sees == "project":
            return self.in_namespace(path, one.module, one.name)
        # `import a.b` binds `a`.
        written = one.module.partition(".")[0] if "." in one.alias else one.module
        loaded = self.loaded(path, written)
        if not one.name or not loaded or not isinstance(loaded[0], Module):
            return loaded
        return self.in_module(loaded[0], one.name) or (loaded if one.name == "default" else ())

    def loaded(self, path: str, written: str) -> Meaning:
        if module := self.modules.find(path, written):
            return (module,)
        return () if self.modules.may_be_own(path, written) else (Outside(written),)

    def in_module(self, module: Module, name: str) -> Meaning:
        if self.language.modules == "folders":
            return self._in_folder(module.stem, name)
        if (module.stem, name) not in self._given:
            self._given[module.stem, name] = ()  # Modules may import each other.
            found = tuple(thing for path in module.files for thing in self._given_by(path, name))
            inner = self.language.modules == "names" and self.modules.at(posixpath.join(module.stem, name))
            self._given[module.stem, name] = found or ((inner,) if inner else ())
        return self._given[module.stem, name]

    def in_namespace(self, path: str, written: str, name: str) -> Meaning:
        """A name after a namespace, a module's path or a class, where all files see each other."""
        parts = _PARTS.findall(written)
        own = [part for part in parts if part not in self.language.not_modules]
        is_own = own != parts or (bool(own) and self.modules.is_own_package(own[0]))
        if own and self.modules.is_own_package(own[0]):
            own = own[1:]
        for fitting in (1, 2):
            if own and (found := [one for one in self.named(name) if self._fit(one, own) == fitting]):
                return self._closest(path, found)
        if is_own and self._outermost(name):
            return self._in_project(path, name)
        return (self._renamed(name) if is_own else ()) or (Outside(f"{written}.{name}"),)

    def _fit(self, symbol: Symbol, parts: list[str]) -> int:
        """1 if the parts name the symbol's own place, 2 if a folder around it, and 0 if neither."""
        owners = _PARTS.findall(symbol.definition.owner)
        if namespace := self.namespace(symbol.path):
            return int([*namespace, *owners][-len(parts) :] == parts)
        places = [one for one in stem_of(symbol.path).split("/") if one not in self.language.folder_files]
        if not {*places, *owners}.issuperset(parts):
            return 0
        if [*places, *owners][-1:] == parts[-1:]:
            return 1
        return 2 if parts[-1] in places and not symbol.definition.is_member else 0

    def _binds(self, one: Import, name: str) -> bool:
        return not one.exported and one.alias.partition(".")[0] == name

    def _outermost(self, name: str) -> list[Symbol]:
        def is_outermost(symbol: Symbol) -> bool:
            parent = symbol.definition.parent
            holder = self.index.symbols(symbol.path).definitions[parent] if parent >= 0 else None
            return not symbol.definition.is_member and (holder is None or holder.kind not in FUNCTIONS)

        return list(filter(is_outermost, self.named(name)))

    def _in_folder(self, folder: str, name: str) -> Meaning:
        return tuple(one for one in self._outermost(name) if posixpath.dirname(one.path) == folder)

    def _given_by(self, path: str, name: str) -> Meaning:
        imports = self.index.symbols(path).imports
        passed_on = [one for one in imports if one.exported and one.alias == name] or [
            one for one in imports if self._binds(one, name)
        ]
        own = [one for one in self._outermost(name) if one.path == path and one.definition.parent < 0]
        found = (*own, *(thing for one in passed_on for thing in self.imported(path, one)))
        return found or self._from_wildcards(path, name)

    def _wildcards(self, path: str) -> list[Import]:
        return [one for one in self.index.symbols(path).imports if one.name == "*"]

    def _from_wildcards(self, path: str, name: str) -> Meaning:
        modules = filter(None, (self.modules.find(path, one.module) for one in self._wildcards(path)))
        return next(filter(None, (self.in_module(module, name) for module in modules)), ())

    def _in_project(self, path: str, name: str) -> Meaning:
        # An enum's members are often used without its name.
        found = self._outermost(name)
        if found:
            return self._closest(path, found)
        constants = [one for one in self.named(name) if one.definition.kind == "constant"]
        if constants and self.language.modules == "paths":
            return self._closest(path, constants)
        return () if self.named(name) else (Outside(name),)

    def _renamed(self, name: str) -> Meaning:
        """What some file offers under this name."""
        if ("", name) in self._given:
            return self._given["", name]
        self._given["", name] = ()  # Renamings may go round in a circle.
        self._given["", name] = tuple(
            thing
            for path in self.index.files_containing(name)
            for one in self.index.symbols(path).imports
            if one.alias == name != one.name and self.named(one.name)
            for thing in self.imported(path, one)
        )
        return self._given["", name]

    def _closest(self, path: str, found: list[Symbol]) -> Meaning:
        """Of several definitions that the file could see, those that it most likely means."""
        announced = [one for one in found if one.definition.is_announced]
        found = [one for one in found if not one.definition.is_announced] or announced
        if len(_distinct(found)) == 1:
            return tuple(found)
        opened = [self.namespace(path), *(_PARTS.findall(one.module) for one in self._wildcards(path))]
        included = {stem_of(one.module).rpartition("/")[2] for one in self._wildcards(path)}
        for close in (
            [one for one in found if one.path == path],
            [one for one in found if (namespace := self.namespace(one.path)) and namespace in opened],
            [one for one in found if stem_of(one.path).rpartition("/")[2] in included],
            [one for one in found if posixpath.dirname(one.path) == posixpath.dirname(path)],
        ):
            if len(_distinct(close)) == 1:
                return tuple(close)
        return (*found, *DOUBT)

    def namespace(self, path: str) -> list[str]:
        if path not in self._namespaces:
            pattern = self.language.namespace and (language_of(path) or self.language).namespace
            found = re.search(pattern, self.index.text(path)) if pattern else None
            self._namespaces[path] = _PARTS.findall(found[1]) if found else []
        return self._namespaces[path]


def _distinct(symbols: list[Symbol]) -> set[tuple[str, str]]:
    """Overloads are one. So is a namespace, in however many files."""
    return {
        ("" if one.definition.kind == "module" else one.path, one.definition.qualified) for one in symbols
    }
