"""Under which names, and in which files, a definition may be used."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .languages import language_of
from .meanings import Meaning
from .model import Symbol
from .modules import stem_of
from .resolving import Resolver

# What a nameless default export is called.
_NAMELESS = frozenset({"default", "exports"})


class _Trail(NamedTuple):
    word: str
    is_name: bool
    """Otherwise it is part of a module's path: an importer of a default export may never write its name."""


def names_by_file(
    resolver: Resolver, name: str, targets: Sequence[Symbol], is_target: Callable[[Meaning], bool]
) -> dict[str, set[str]]:
    """The name itself, and whatever imports and re-exports rename it to."""
    index = resolver.index
    families = {language.family for one in targets if (language := language_of(one.path))}
    can_be_renamed = any(not one.definition.is_member for one in targets)
    waiting = [] if name in _NAMELESS else [_Trail(name, True)]
    for path in {one.path for one in targets}:
        imports = index.symbols(path).imports
        if name in _NAMELESS or any((one.name, one.alias) == (name, "default") for one in imports):
            waiting += _importers_of(path)
    names: dict[str, set[str]] = defaultdict(set)
    seen: set[_Trail] = set()
    while waiting:
        if (trail := waiting.pop()) in seen:
            continue
        seen.add(trail)
        for path in index.files_containing(trail.word):
            if (language := language_of(path)) is None or (families and language.family not in families):
                continue
            if trail.is_name:
                names[path].add(trail.word)
            for one in index.symbols(path).imports if can_be_renamed else ():
                renames = (
                    one.name == trail.word != one.alias if trail.is_name else one.name in ("", "default")
                )
                if renames and is_target(
                    resolver.called(path, resolver.visibility(path).imported(path, one))
                ):
                    waiting += _importers_of(path) if one.alias == "default" else [_Trail(one.alias, True)]
    return names


def _importers_of(path: str) -> list[_Trail]:
    """Every import of the file has one of these words."""
    name, language = stem_of(path).rpartition("/")[2], language_of(path)
    words = (
        ["require", "import"] if language and name in language.folder_files else re.findall(r"\w+", name)[:1]
    )
    return [_Trail(word, False) for word in words]
