"""Places in the project as pieces that a small model can rewrite whole."""

from collections.abc import Iterable, Sequence
from typing import Literal

from ..core.edits import Located, Target
from ..core.evidence import Finding
from ..core.text import estimate_tokens
from ..index.symbols.leaning import leaned_on
from ..index.symbols.lookup import definitions_around
from ..index.symbols.model import FUNCTIONS, VALUES, Definition, Symbol
from ..index.symbols.resolving import Resolver
from .errors import EditError
from .guard import digest
from .parts import parts_of
from .signs import leading_remarks
from .staging import Candidate

MAX_TOKENS = 600
"""For one rewrite, without its docstring. A laptop writes that in under a minute."""
MAX_TARGETS = 8
WINDOW_TOKENS = 350
CONTEXT_TOKENS = 250
NEARBY_LINES = 4


class Targets:
    def __init__(self, resolver: Resolver, files: Candidate) -> None:
        self._resolver, self._index, self._files = resolver, resolver.index, files
        self.refusals: list[str] = []
        """Why some places cannot be edited."""

    def at(self, path: str, line: int) -> list[Target]:
        """The function or value that holds the line, or else the lines nearby."""
        around = definitions_around(self._index.symbols(path), line)
        whole = [one for one in around if one.kind in FUNCTIONS] or [
            one for one in around if one.kind in VALUES
        ]
        if whole:
            return self.of(Symbol(path, whole[0]), [line])[:1]
        lines = self._index.lines(path)
        first, last = max(line - NEARBY_LINES, 1), min(line + NEARBY_LINES, len(lines))
        # Neighbours are left out whole.
        for one in self._index.symbols(path).definitions:
            if one.kind in FUNCTIONS:
                first = max(first, one.last_line + 1) if one.last_line < line else first
                last = min(last, one.first_line - 1) if one.first_line > line else last
        return self.lines(path, first, last, around[0].qualified if around else "")

    def of(self, symbol: Symbol, suspect: Sequence[int] = ()) -> list[Target]:
        """A long definition comes in parts, those with a suspect line first."""
        path, one = symbol
        lines = self._index.lines(path)
        first = one.first_line + leading_remarks(lines[one.first_line - 1 : one.line - 1])
        context = self._context(path, one, lines[one.first_line - 1 : first - 1])
        if (
            _tokens([*lines[first - 1 : one.signature_end], *lines[one.doc_end : one.last_line]])
            <= MAX_TOKENS
        ):
            return self._target("definition", path, first, one.last_line, one.qualified, context)
        signature = "\n".join(lines[one.line - 1 : one.signature_end])
        parts = parts_of(
            lines, range(one.doc_end + 1, one.last_line + 1), lambda part: _tokens(part) <= WINDOW_TOKENS
        )
        parts.sort(
            key=lambda part: min(
                (at for at, line in enumerate(suspect) if line in part), default=len(suspect)
            )
        )
        if not suspect or suspect[0] <= one.signature_end:
            parts.insert(0 if suspect else len(parts), range(first, one.signature_end + 1))
        return [
            target
            for part in parts
            for target in self.lines(
                path, part.start, part.stop - 1, one.qualified, f"{context}\n\n{signature}"
            )
        ]

    def lines(self, path: str, first: int, last: int, name: str = "", context: str = "") -> list[Target]:
        lines = self._index.lines(path)
        written = [n for n in range(first, min(last, len(lines)) + 1) if lines[n - 1].strip()]
        if not written:
            return []
        if _tokens(lines[written[0] - 1 : written[-1]]) > 2 * MAX_TOKENS:
            self.refusals.append(f"{path}:{first}-{last} is too long to rewrite.")
            return []
        return self._target("lines", path, written[0], written[-1], name, context.strip())

    def whole_file(self, path: str) -> list[Target]:
        """Only a short one."""
        lines = self._index.lines(path)
        return self.lines(path, 1, len(lines)) if _tokens(lines) <= WINDOW_TOKENS else []

    def new_code(self, path: str, name: str = "", context: str = "") -> list[Target]:
        try:
            data = self._files.bytes_of(path)
            end = len(self._files.lines(path)) + 1
        except EditError as error:
            self.refusals.append(str(error))
            return []
        shape = "file" if data is None else "end"
        return [
            Target(
                shape=shape,
                path=path,
                first=end,
                last=end - 1,
                name=name,
                text="",
                digest=digest(data),
                context=context,
            )
        ]

    def text_of(self, symbol: Symbol) -> str:
        path, one = symbol
        return "\n".join(self._index.lines(path)[one.first_line - 1 : one.last_line])

    def _target(
        self, shape: Literal["definition", "lines"], path: str, first: int, last: int, name: str, context: str
    ) -> list[Target]:
        try:
            text = "\n".join(self._files.lines(path)[first - 1 : last])
        except EditError as error:
            self.refusals.append(str(error))
            return []
        return [
            {
                "shape": shape,
                "path": path,
                "first": first,
                "last": last,
                "name": name,
                "text": text,
                "digest": digest(self._files.bytes_of(path)),
                "context": context,
            }
        ]

    def _context(self, path: str, one: Definition, comments: Sequence[str]) -> str:
        """The values that it uses, the short functions that it calls, and its own comment."""
        used = leaned_on(self._resolver, path, one.line, one.last_line)
        used.sort(key=lambda other: other.definition.kind not in VALUES)
        room, shown = CONTEXT_TOKENS, list[str]()
        for other in used:
            lines, inner = self._index.lines(other.path), other.definition
            if other.path == path and inner.first_line <= one.line <= inner.last_line:
                continue
            head = lines[inner.line - 1 : inner.signature_end]
            whole = [*head, *lines[inner.doc_end : inner.last_line]]
            fitting = [part for part in (whole, head) if _tokens(part) <= min(room, CONTEXT_TOKENS // 2)]
            for part in fitting[:1]:
                room -= _tokens(part)
                shown.append("\n".join(part))
        return "\n\n".join(filter(None, [*dict.fromkeys(shown), "\n".join(comments[:30])]))


def located(
    targets: Iterable[Target],
    why_none: str,
    findings: Sequence[Finding] = (),
    test: str = "",
    failure: str = "",
) -> Located:
    found = distinct(targets)[:MAX_TARGETS]
    return {
        "targets": found,
        "lines": [],
        "findings": list(findings),
        "test": test,
        "failure": failure,
        "why_none": "" if found else why_none,
        "is_guess": False,
        "check": "",
    }


def distinct(targets: Iterable[Target]) -> list[Target]:
    by_place: dict[tuple[str, int, int], Target] = {}
    for one in targets:
        by_place.setdefault((one["path"], one["first"], one["last"]), one)
    return list(by_place.values())


def _tokens(lines: Sequence[str]) -> int:
    return estimate_tokens("\n".join(lines))
