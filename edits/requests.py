"""Where a requested change, or a new test, may go."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..core.edits import EditKind, Located, Target
from ..core.evidence import Evidence, Sureness
from ..core.numbers import numbers_in
from ..core.syntax import code_names, line_range, quotations
from ..core.text import clip
from ..index.search import search
from ..index.store import Index
from ..index.symbols.languages import language_of
from ..index.symbols.lookup import definitions_around
from ..index.symbols.model import FUNCTIONS, TYPES, Symbol
from ..index.symbols.naming import find_definitions
from ..index.symbols.resolving import Resolver
from ..tools.indexed import with_index
from ..tools.named_paths import named_paths
from ..tools.tool import ToolContext
from ..tools.traces.stretches import lines_of
from .naming import named_definitions
from .objections import is_test_file
from .signs import IMPORT
from .staging import Candidate
from .targets import Targets, distinct, located
from .wording import NO_PLACE

MAX_HITS = 4
NEIGHBOURS = 2
SUBJECT_CHARS = 1600
EXAMPLE_CHARS = 500
NO_SUBJECT = "I found nothing in the project to write that test for. Name the function or the class."
_EDITED_ROLES = ("source", "settings", "declarations")


def locate_request(context: ToolContext, words: str, kind: EditKind) -> Located:
    def find(index: Index) -> Located:
        request = _Request(context, index, words)
        if kind == "write_test":
            return request.test_place()
        targets = (kind == "add" and request.addition_place()) or request.change_places()
        found = located(targets, next(iter(request.makers.refusals), NO_PLACE))
        return {**found, "is_guess": kind != "add" and not request.names_a_place()}

    return with_index(context, find)


class _Request:
    def __init__(self, context: ToolContext, index: Index, words: str) -> None:
        self._context, self._index, self._words = context, index, words
        self._resolver = Resolver(index)
        self.makers = Targets(self._resolver, Candidate(context.workspace.root))
        paths = named_paths(context.workspace, words)
        self._files = [one["path"] for one in paths["found"] if not one["folder"]]
        self._missing = [path.removeprefix("./") for path in paths["missing"] if not path.endswith("/")]
        self._paths = set(index.paths())

    def names_a_place(self) -> bool:
        return bool(self._files or self._missing or self._named([]))

    def change_places(self) -> list[Target]:
        for path in self._files:
            if path not in self._paths:
                # An ignored file is not in the index, and a secret one gives its refusal.
                return self.makers.new_code(path)
            if lines := line_range(self._words, path) or line_range(self._words, posixpath.basename(path)):
                return (
                    self.makers.at(path, lines[0])
                    if lines[0] == lines[1]
                    else self.makers.lines(path, *lines)
                )
        if not self._missing:
            return self._existing_places()
        # A path that does not exist is a file to create, or only a value to put somewhere.
        used = [
            f"In {one.path}:\n{clip(self.makers.text_of(one), EXAMPLE_CHARS)}" for one in self._named([])[:2]
        ]
        new_file = self.makers.new_code(self._missing[0], context="\n\n".join(used))
        return new_file and [*new_file, *self._existing_places()[: MAX_HITS - 1]]

    def addition_place(self) -> list[Target]:
        """Asked to rewrite its neighbour, a small model writes the new definition over it."""
        if self._missing or any(path not in self._paths for path in self._files):
            return []
        named = [one for one in self._named(self._files) if self._is_spelled_as_code(one)]
        holder = next((one for one in named if one.definition.kind == "class"), None)
        near = [
            Symbol(path, one)
            for path, line in self._hits([holder.path] if holder else self._files)
            for one in definitions_around(self._index.symbols(path), line)
            if one.kind in FUNCTIONS and one.owner == (holder.definition.qualified if holder else "")
        ]
        near = [*(one for one in named if one.definition.kind in FUNCTIONS), *near]
        path = holder.path if holder else next(iter([*self._files, *(one.path for one in near)]), None)
        if path is None:
            return []
        shown = [clip(self.makers.text_of(one), EXAMPLE_CHARS) for one in dict.fromkeys(near)][:NEIGHBOURS]
        context = "\n\n".join([self._outline(holder) if holder else self._example(path), *shown])
        targets = self.makers.new_code(path, context=context)
        return [{**one, "holder": holder.definition.name} for one in targets] if holder else targets

    def _is_spelled_as_code(self, symbol: Symbol) -> bool:
        """A word of the description, such as "count", may be a function's name by chance."""
        name = symbol.definition.name
        return not name.islower() or any(name in typed for typed in code_names(self._words))

    def _outline(self, holder: Symbol) -> str:
        """A class's first line, the lines that set its fields, and its members' first lines."""
        lines, one = self._index.lines(holder.path), holder.definition
        inside = [
            other
            for other in self._index.symbols(holder.path).definitions
            if other.owner == one.qualified and other.kind in (*FUNCTIONS, "attribute", "field")
        ]
        numbers = sorted({one.line, *(other.line for other in inside)})
        return clip("\n".join(lines[number - 1] for number in numbers), SUBJECT_CHARS)

    def _existing_places(self) -> list[Target]:
        makers, files, named = self.makers, self._files, self._named(self._files)
        if not named and len(files) == 1 and (whole := makers.whole_file(files[0])):
            return whole
        hits = list(self._hits(files))

        def hits_in(symbol: Symbol) -> list[int]:
            return [
                line for path, line in hits if path == symbol.path and line in lines_of(symbol.definition)
            ]

        def parts_of(symbols: Iterable[Symbol]) -> list[Target]:
            return [
                part for one in symbols for part in makers.of(one, [*hits_in(one), one.definition.line])[:2]
            ]

        as_code = named_definitions(self._resolver, self._words, plain_words=False)
        spelled_out = [one for one in named if one in as_code]
        # A plain word may be a name by chance, but hardly one that search puts first too.
        is_confirmed = len(named) == 1 and any(
            path == named[0].path and line in lines_of(named[0].definition) for path, line in hits[:1]
        )
        if spelled_out:
            targets = parts_of(dict.fromkeys([*spelled_out, *filter(self._is_spelled_as_code, named)]))
        elif values := self._value_places(files, "surely"):
            return values
        elif is_confirmed:
            targets = [*self._value_places(files, "likely"), *parts_of(named)]
        else:
            likely = [one for one in named if hits_in(one) or self._is_spelled_as_code(one)]
            found = [target for place in hits[:MAX_HITS] for target in makers.at(*place)]
            targets = [
                *self._value_places(files, "likely"),
                *parts_of(likely[:NEIGHBOURS]),
                *found,
                *parts_of(named),
            ]
        targets = distinct(targets)
        is_new = any(not find_definitions(self._resolver, name) for name in code_names(self._words))
        if files and (is_new or not spelled_out):
            return [*targets[:MAX_HITS], *makers.new_code(files[0], context=self._example(files[0]))]
        return targets[: MAX_HITS + 1]

    def _value_places(self, files: Sequence[str], how: Sureness) -> list[Target]:
        """The lines that set what is to get a new value. Shown more, a small model changes more."""
        has_a_value = numbers_in(self._words) or quotations(self._words)
        return [
            target
            for piece in (self._found(files) if has_a_value else ())
            if piece.get("gives_value") == how and (line := piece["line"])
            for target in self.makers.lines(piece["path"] or "", line, line, piece["label"])
        ]

    def test_place(self) -> Located:
        sources = [path for path in self._files if not is_test_file(path)]
        subjects = self._named(sources) or [
            Symbol(path, one)
            for path, line in self._hits(sources)
            for one in definitions_around(self._index.symbols(path), line)
        ]
        subject = next((one for one in subjects if one.definition.kind in FUNCTIONS | TYPES), None)
        if subject is None:
            return located([], NO_SUBJECT)
        tests = [path for path in sorted(self._paths) if _is_test_for(path, subject.path)]
        asked = [path for path in [*self._files, *self._missing] if is_test_file(path)]
        path = next(iter(asked), None) or self._test_file(subject, tests)
        code = clip(self.makers.text_of(subject), SUBJECT_CHARS)
        style = self._style(path, subject, tests)
        context = f"{subject.definition.qualified}, in {subject.path}:\n{code}\n\n{style}"
        targets = self.makers.new_code(path, subject.definition.qualified, context)
        for target in targets if path.endswith(".py") else ():
            target["imports"] = [_way_to(subject, path)]
        return {**located(targets, next(iter(self.makers.refusals), NO_SUBJECT)), "check": _runner_for(path)}

    def _named(self, files: Sequence[str]) -> list[Symbol]:
        named = named_definitions(self._resolver, self._words, plain_words=True)
        return [one for one in named if one.path in files] if files else named

    @cached_property
    def _evidence(self) -> list[Evidence]:
        # A new number is not in the project yet, and its chance matches only mislead.
        words = re.sub(r"(?<![\w.:-])\d[\d.]*\b(?!.*\d)", " ", self._words, flags=re.DOTALL)
        found = search(self._index, words, self._context.emit, self._context.stop).evidence
        return sorted(found, key=lambda one: one.get("gives_value") != "surely")

    def _found(self, files: Sequence[str]) -> list[Evidence]:
        return [
            piece
            for piece in self._evidence
            if (piece["path"] in files if files else self._index.role(piece["path"] or "") in _EDITED_ROLES)
        ]

    def _hits(self, files: Sequence[str]) -> Iterator[tuple[str, int]]:
        for piece in self._found(files):
            yield piece["path"] or "", next(iter(piece.get("hits", [])), piece["line"] or 1)

    def _test_file(self, subject: Symbol, tests: list[str]) -> str:
        """The one that tests its neighbours, or else a new one among the others."""
        folder, name = posixpath.split(subject.path)
        stem, _, ending = name.partition(".")
        stem = posixpath.basename(folder) or stem if stem in ("__init__", "index") else stem
        using = set(self._index.files_containing(subject.definition.qualified.partition(".")[0]))
        ranked = sorted(
            tests, key=lambda path: (stem not in posixpath.basename(path), path not in using, len(path))
        )
        if ranked and (ranked[0] in using or stem in posixpath.basename(ranked[0])):
            return ranked[0]
        if ending == "py":
            return posixpath.join(posixpath.dirname(tests[0]) if tests else "tests", f"test_{stem}.py")
        suffix = posixpath.basename(tests[0]).partition(".")[2] if tests else f"test.{ending}"
        return posixpath.join(posixpath.dirname(tests[0]) if tests else "test", f"{stem}.{suffix}")

    def _style(self, path: str, subject: Symbol, tests: list[str]) -> str:
        model = path if path in self._paths else next(iter(tests), None)
        runner = "unittest" if path.endswith(".py") else "node:test and node:assert"
        style = f"From {model}:\n{self._example(model)}" if model else f"Tests use {runner}."
        return f"{style}\n\nIt is imported with: {_way_to(subject, path)}"

    def _example(self, path: str) -> str:
        """A file's imports, and the start of its shortest test or function."""
        lines = self._index.lines(path)
        if not language_of(path):
            return "\n".join(lines[-12:])[-EXAMPLE_CHARS:]
        definitions = self._index.symbols(path).definitions
        functions = [one for one in definitions if one.kind in FUNCTIONS]
        tests = [one for one in functions if one.kind == "test" or one.name.lower().startswith("test")]
        shortest = min(tests or functions, key=lambda one: one.last_line - one.line, default=None)
        head = [line for line in lines if IMPORT.match(line) and not line.rstrip().endswith(("(", "{"))][:10]
        if shortest is None:
            return "\n".join(head)
        holder = [lines[definitions[shortest.parent].line - 1]] if shortest.parent >= 0 else []
        example = clip("\n".join([*holder, *lines[shortest.line - 1 : shortest.last_line]]), EXAMPLE_CHARS)
        return "\n".join([*head, "", example]).strip()


def _way_to(subject: Symbol, test: str) -> str:
    if subject.path.endswith(".py"):
        module = subject.path.removesuffix(".py").removesuffix("/__init__").removeprefix("src/")
        return f"from {module.replace('/', '.')} import {subject.definition.qualified.partition('.')[0]}"
    relative = posixpath.relpath(subject.path, posixpath.dirname(test) or ".")
    return f"'{relative if relative.startswith('.') else f'./{relative}'}'"


def _is_test_for(path: str, source: str) -> bool:
    name, ours, theirs = posixpath.basename(path), language_of(path), language_of(source)
    is_support = name.startswith(("_", "conftest", "helper", "util", "setup")) or "fixtures/" in path
    # Python's runners pass over a file of any other name.
    is_support = is_support or (name.endswith(".py") and not (name.startswith("test") or "_test." in name))
    return is_test_file(path) and not is_support and bool(ours and theirs and ours.family == theirs.family)


def _runner_for(path: str) -> str:
    if path.endswith(".py"):
        return f"{'python' if shutil.which('python') else 'python3'} -m unittest {shlex.quote(path)}"
    return f"node --test {shlex.quote(path)}" if path.endswith((".js", ".mjs", ".cjs")) else ""
