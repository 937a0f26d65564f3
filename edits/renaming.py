"""Renaming a definition with all its references, by code."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..core.lines import counted
from ..index.store import Index
from ..index.symbols.model import Symbol
from ..index.symbols.naming import close_names, find_definitions, name_parts
from ..index.symbols.references import every_use, with_overrides
from ..index.symbols.resolving import Resolver
from ..tools.indexed import with_index
from ..tools.named_paths import named_paths
from ..tools.tool import ToolContext
from .errors import EditError
from .signs import BUILT_IN_MEMBERS
from .splicing import Splice
from .staging import Candidate

MAX_LISTED = 6
_EXPORTS = re.compile(rb"\s*(?:module\.)?exports\b")

Places = dict[tuple[str, int], set[int]]
"""The byte columns at which the name stands, by file and line."""


def rename(context: ToolContext, candidate: Candidate, old: str, new: str, words: str) -> None:
    """Adds the splices, and notes on what was not sure. Raises `EditError`."""
    files = [one["path"] for one in named_paths(context.workspace, words)["found"]]

    def make(index: Index) -> None:
        resolver, new_name = Resolver(index), (name_parts(new) or [""])[-1]
        if not re.fullmatch(r"(?!\d)[\w$]+", new_name):
            raise EditError(f"{new} is not a valid name.")
        targets, namesakes = _definitions(resolver, old, files)
        name = targets[0].definition.name
        uses = list(every_use(resolver, name, targets, context.stop))
        # On an object of unknown type, a name that nothing else defines can only mean this one.
        takes_unsure = len(namesakes) == len(targets) and name not in BUILT_IN_MEMBERS
        places: Places = defaultdict(set)
        for path, line, column in [
            *_own_names(resolver, targets),
            *((one.path, one.line, one.column) for one in uses if one.is_sure or takes_unsure),
        ]:
            # A use under an import's other name stays.
            if re.match(
                rb"%b(?![\w$])" % re.escape(name.encode()), index.lines(path)[line - 1].encode()[column:]
            ):
                places[path, line].add(column)
        _add_listed_exports(index, name, places)
        _require_free(resolver, new_name, targets, places)
        for (path, line), columns in places.items():
            if candidate.lines(path)[line - 1 : line] != [shown := index.lines(path)[line - 1]]:
                raise EditError(f"{path} changed while the edit was being made.")
            text = shown.encode()
            for column in sorted(columns, reverse=True):
                written = f"{name}: {new_name}" if _is_key(resolver, path, line, column) else new_name
                text = text[:column] + written.encode() + text[column + len(name.encode()) :]
            candidate.splices[path].append(Splice(line, [shown], [text.decode()]))
        unsure = [(one.path, one.line) for one in uses if not one.is_sure and takes_unsure]
        candidate.notes += _notes(index, name, new_name, places, unsure)

    with_index(context, make)


def _definitions(resolver: Resolver, old: str, files: Sequence[str]) -> tuple[list[Symbol], list[Symbol]]:
    """Those to rename, and all of that name."""
    found = [one for one in find_definitions(resolver, old) if one.definition.kind != "test"]
    if not found:
        close = close_names(resolver.index, old)
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise EditError(f"The project has no function, class, field or constant named {old}.{advice}")
    found = [one for one in found if one.path in files] or found
    best, namesakes = found[0], find_definitions(resolver, found[0].definition.name)
    related = with_overrides(resolver, best, namesakes)
    places = {(one.path, one.definition.qualified) for one in related}
    targets = [one for one in namesakes if (one.path, one.definition.qualified) in places]
    rivals = [one for one in found if one not in targets and resolver.index.role(one.path) != "test"]
    if rivals:
        listed = ", ".join(
            f"{one.definition.qualified} in {one.path}" for one in [best, *rivals][:MAX_LISTED]
        )
        raise EditError(f"{old} may be {listed}. Say which, with its class or its file.")
    return targets, namesakes


def _own_names(resolver: Resolver, targets: Sequence[Symbol]) -> Iterator[tuple[str, int, int]]:
    for path, one in targets:
        code = resolver.source(path).code
        yield path, one.line, one.offset - code.rfind(b"\n", 0, one.offset) - 1


def _add_listed_exports(index: Index, name: str, places: Places) -> None:
    """Python lists a module's public names as strings."""
    for path in {path for path, _ in places if path.endswith((".py", ".pyi"))}:
        for one in index.symbols(path).definitions:
            for line in range(one.line, one.last_line + 1) if one.name == "__all__" else ():
                quoted = re.finditer(
                    rb"""(?<=['"])%b(?=['"])""" % name.encode(), index.lines(path)[line - 1].encode()
                )
                for found in quoted:
                    places[path, line].add(found.start())


def _require_free(resolver: Resolver, new: str, targets: Sequence[Symbol], places: Places) -> None:
    """A name that is in use there would be captured or shadowed."""
    owners = {(one.path, one.definition.owner) for one in targets}
    taken = [
        (one.path, one.definition.line)
        for one in find_definitions(resolver, new)
        if (one.path, one.definition.owner) in owners
    ]
    if not targets[0].definition.is_member:
        taken += [
            (path, node.start_point[0] + 1)
            for path in sorted({path for path, _ in places})
            for node in resolver.source(path).occurrences(new)
            if not {"member", "label", "key"} & set(resolver.source(path).role(node).marks)
        ]
    if taken:
        raise EditError(f"{new} is already in use at {taken[0][0]}:{taken[0][1]}. Choose another name.")


def _is_key(resolver: Resolver, path: str, line: int, column: int) -> bool:
    """In JavaScript's `{ levy }` the name is also a key. That stays, except in the module's exports."""
    source = resolver.source(path)
    node = source.at(sum(len(one) + 1 for one in source.code.split(b"\n")[: line - 1]) + column)
    holder = node.parent and node.parent.parent
    is_exported = holder is not None and bool(_EXPORTS.match(source.code, holder.start_byte))
    return node.type == "shorthand_property_identifier" and not is_exported


def _notes(index: Index, name: str, new: str, places: Places, unsure: list[tuple[str, int]]) -> list[str]:
    word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
    left = [
        (path, number)
        for path in sorted(index.files_containing(name))
        for number, line in enumerate(index.lines(path), 1)
        if len(word.findall(line)) > len(places.get((path, number), ()))
    ]
    count, files = sum(map(len, places.values())), len({path for path, _ in places})
    notes = [f"Renames `{name}` to `{new}` in {counted(count, 'place')} in {counted(files, 'file')}."]
    if unsure:
        notes.append(f"Renamed by name alone, since the object's type is not known: {_listed(unsure)}.")
    if left:
        notes.append(f"Left as it is, in text or where it may mean something else: {_listed(left)}.")
    return notes + index.unsearched


def _listed(places: Sequence[tuple[str, int]]) -> str:
    names = list(dict.fromkeys(f"{path}:{line}" for path, line in places))
    return ", ".join(names[:MAX_LISTED]) + (
        f" and {len(names) - MAX_LISTED} more" if names[MAX_LISTED:] else ""
    )
