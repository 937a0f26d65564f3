"""The languages that are parsed. Each is one file in `queries/`, described in docs/symbols.md."""

import re
import tomllib
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Literal, cast

import msgspec
import tree_sitter

# Beyond this a file is generated, and its tree would take hundreds of megabytes.
MAX_PARSED_CHARS = 1_000_000
QUERIES = Path(__file__).with_name("queries")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_USES = "\n; Uses\n"


class Language(msgspec.Struct, dict=True, forbid_unknown_fields=True):
    """All but `name` and `queries` comes from the query file's `;;` lines, which are TOML."""

    name: str
    queries: list[str]
    grammar: str
    """The function that gives it, as `module:function`."""
    endings: list[str]
    family: str
    """Languages of one family use each other's definitions."""
    names: frozenset[str]
    """The types of the nodes that are names."""
    scopes: frozenset[str]
    """The types of the nodes that local names live in."""
    class_scopes: frozenset[str] = frozenset()
    """Those in which a class's members are plain names, though not inside its methods."""
    hoists: bool = False
    """Whether all that bind a name in one scope bind the same variable, wherever they stand."""
    sees: Literal["imports", "folder", "project"] = "project"
    """Where a plain name may be defined, beyond its own file."""
    modules: Literal["names", "paths", "folders"] = "names"
    """What an import holds: `a.b` or `a::b`, a file's path, or a folder's."""
    folder_files: list[str] = []
    """The files that stand for their folder, without ending."""
    not_modules: frozenset[str] = frozenset()
    """Left out of an import's module."""
    manifest: str = ""
    package_name: str = ""
    """A regex whose first group, in the manifest, is the name that the package is imported by."""
    namespace: str = ""
    """A regex whose first group is the namespace that a file declares."""
    open_types: bool = False
    """Whether a project can add methods to other people's types."""
    announcements: frozenset[str] = frozenset()
    """The types of the nodes that give a function's signature and no body."""
    untyped: frozenset[str] = frozenset()
    """Types that tell nothing about a value."""
    unparsed: frozenset[str] = frozenset()
    """The types of the nodes in which the grammar leaves code as text."""
    own_object: frozenset[str] = frozenset()
    base_object: frozenset[str] = frozenset()
    implied_object: bool = False
    """Whether a plain name in a method may mean a member of its class."""
    not_owners: frozenset[str] = frozenset()
    """Left out of qualified names."""
    script: str = ""
    """A regex whose first group is the code, where a file holds other text too."""
    skipped: str = ""
    """A regex for text that is better not parsed."""

    @cached_property
    def parsed(self) -> tree_sitter.Language:
        module, _, function = self.grammar.partition(":")
        return tree_sitter.Language(cast(object, getattr(import_module(module), function)()))

    @cached_property
    def definitions(self) -> tree_sitter.Query:
        return tree_sitter.Query(self.parsed, "\n".join(one.partition(_USES)[0] for one in self.queries))

    @cached_property
    def uses(self) -> tree_sitter.Query:
        return tree_sitter.Query(self.parsed, "\n".join(one.partition(_USES)[2] for one in self.queries))

    def code(self, text: str) -> bytes:
        """What is parsed. Other text is blanked, so that each byte keeps its place."""
        data = text.encode(errors="replace")
        if self.skipped:
            data = re.sub(self.skipped.encode(), blanked, data)
        if not self.script:
            return data
        blank = bytearray(data.translate(_BLANKS))
        for found in re.finditer(self.script.encode(), data):
            blank[found.start(1) : found.end(1)] = found[1]
        return bytes(blank)

    def parse(self, code: bytes) -> tree_sitter.Tree:
        return tree_sitter.Parser(self.parsed).parse(code)


def blanked(found: re.Match[bytes]) -> bytes:
    return found[0].translate(_BLANKS)


def language_of(path: str) -> Language | None:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return _by_ending().get(ending.lower()) if dot else None


@cache
def _by_ending() -> dict[str, Language]:
    languages = [msgspec.convert(_read(file.stem), Language) for file in sorted(QUERIES.glob("*.scm"))]
    return {ending: language for language in languages for ending in language.endings}


@cache
def _read(name: str) -> dict[str, object]:
    text = (QUERIES / f"{name}.scm").read_text("utf-8")
    facts = tomllib.loads("\n".join(line[2:] for line in text.split("\n") if line.startswith(";;")))
    base: dict[str, object] = (
        _read(facts.pop("extends")) if "extends" in facts else {"family": name, "queries": []}
    )
    return {**base, **facts, "name": name, "queries": [*cast(list[str], base["queries"]), text]}
