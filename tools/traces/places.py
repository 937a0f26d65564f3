"""Mapping a trace's paths onto the project. Only the path's text is used: nothing outside is opened."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from ...core.errors import Cancelled, ToolError
from ...core.masking import HIDDEN
from ...index.symbols.languages import language_of
from ..project.documents import parse_commented_json
from ..project.roles import role_of
from ..tool import ToolContext
from .failure import Frame
from .source import Source

MAX_SEARCHED_FILES = 5000
MAX_PATH_WORDS = 8

_WORD_START = re.compile(r" |(?<![^ \w])[(\[]")
_URL = re.compile(r"^(?:file://|https?://[^/]*(?:/@fs)?|webpack(?:-internal)?://[^/]*/(?:\([\w-]+\)/)?)")
_INSTALLED = re.compile(r"(?:^|/)(?:site|dist)-packages/(.*)")
_FOREIGN = re.compile(
    r"^(?:node:|<|internal/.*\.js$)|(?:^|/)node_modules/|/lib(?:64)?/(?:python|pypy)\d[\d.]*t?/|/python[\d.-]*/lib/"
    r"|^/rustc/|/\.cargo/registry/|/pkg/mod/|/usr/(?:local/|lib/)go[\d.-]*/src/",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Place:
    """A frame in the project."""

    source: Source
    line: int | None
    frame: Frame
    changed: bool = False
    """The line that the trace means is no longer in the file, so what stands there now is not to blame."""
    note: str = ""

    @property
    def code(self) -> str:
        return "" if self.changed or not self.line else self.source.lines[self.line - 1].strip()


class ProjectSources:
    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.workspace = context.workspace
        self._opened: dict[str, Source | None] = {}
        self.unsure: dict[str, list[str]] = {}
        """Paths from the trace that fit several files equally well."""

    @cached_property
    def paths(self) -> list[str]:
        return list(self.workspace.walk())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            named[posixpath.basename(path).lower()].append(path)
        return named

    @cached_property
    def _own_sources(self) -> list[str]:
        return [path for path in self.paths if language_of(path) and role_of(path) != "generated"]

    @cached_property
    def _own_package(self) -> str:
        manifest = self.open("package.json")
        try:
            return str(parse_commented_json(manifest.text)["name"]) if manifest else ""
        except (ValueError, LookupError, TypeError):
            return ""

    def open(self, path: str) -> Source | None:
        if path not in self._opened:
            try:
                self._opened[path] = Source(path, self.workspace.read_text(path))
            except ToolError:
                self._opened[path] = None
        return self._opened[path]

    def holding(self, text: str) -> Iterator[Source]:
        """The source files in which the text stands."""
        for path in self._own_sources[:MAX_SEARCHED_FILES]:
            if self.context.stop.is_set():
                raise Cancelled
            if (source := self.open(path)) and text in source.text:
                yield source

    def place(self, frame: Frame) -> Place | None:
        source = self._source(frame, frame.path)
        if source is None and not self.is_library(frame) and frame.path not in self.unsure:
            # Words may lead the path, and a path may hold spaces. The longest ending that is a file wins.
            starts = [found.end() for found in _WORD_START.finditer(frame.path)][-MAX_PATH_WORDS:]
            source = next(filter(None, (self._source(frame, frame.path[start:]) for start in starts)), None)
        if source is None or frame.line is None:
            return source and Place(source, None, frame)
        if 0 < frame.line <= len(source.lines) and (_has_quote(source, frame) or not _quote(frame)):
            return Place(source, frame.line, frame)
        if not _quote(frame):
            note = f"the file has changed since the trace: it has only {len(source.lines)} lines"
            return Place(source, frame.line, frame, True, note)
        moved = [number for number, line in enumerate(source.lines, 1) if _squeezed(line) == _quote(frame)]
        if len(moved) == 1:
            note = f"the file has changed since the trace, where this was line {frame.line}"
            return Place(source, moved[0], frame, note=note)
        note = f"the file has changed since the trace, where this line was `{frame.quote}`"
        return Place(source, frame.line, frame, True, note)

    @staticmethod
    def is_library(frame: Frame) -> bool:
        path = _plain_path(frame.path)
        return bool(_INSTALLED.search(path) or _FOREIGN.search(path))

    def _source(self, frame: Frame, written: str) -> Source | None:
        path = _plain_path(written).removeprefix(f"{self.workspace.root.as_posix()}/")
        if installed := _INSTALLED.search(path):
            # tox installs the project's own package. Only the quoted line tells it from a stranger's.
            copies = (
                self.open(one) for one in self._named_like(path) if f"/{one}".endswith(f"/{installed[1]}")
            )
            return next((one for one in copies if one and _has_quote(one, frame)), None)
        # A user's trace of this very package names it by its place in their node_modules.
        if self._own_package and (inside := path.rpartition(f"node_modules/{self._own_package}/"))[1]:
            return self.open(inside[2]) if inside[2] in self.paths else None
        if _FOREIGN.search(path):
            return None
        parts = path.split("/")
        # A file that is ignored, such as one in dist/, is not in the list but can be read.
        endings = ["/".join(parts[index:]) for index in range(len(parts)) if parts[index] not in ("", "..")]
        candidates = {*self._named_like(path), *(one for one in endings[-12:] if self.workspace.is_file(one))}
        fits = {one: fit for one in candidates if (fit := self._fit(one, path, frame))}
        best = sorted(one for one, fit in fits.items() if fit == max(fits.values()))
        if len(best) > 1:
            self.unsure[frame.path] = best
        return self.open(best[0]) if len(best) == 1 else None

    def _named_like(self, path: str) -> list[str]:
        return self._by_name.get(posixpath.basename(path).lower(), [])

    def _fit(self, candidate: str, path: str, frame: Frame) -> tuple[int, ...] | None:
        """How well a project file fits the trace's path, to be compared. None when only the name is alike."""
        source = self.open(candidate)
        if source is None:
            return None
        ours, theirs = (
            candidate.lower().split("/"),
            [part for part in path.lower().split("/") if part != ".."],
        )
        shared = len(posixpath.commonprefix([ours[::-1], theirs[::-1]]))
        quoted = _has_quote(source, frame)
        function = frame.function.rpartition(".")[2]
        in_function = bool(function and frame.line) and source.function_at(frame.line or 0) == function
        if shared > 1 or shared in (len(ours), len(theirs)) or quoted or in_function:
            return shared, quoted, shared == len(ours), in_function, path.endswith(candidate)
        return None


def _plain_path(path: str) -> str:
    if _URL.match(path):
        path = unquote(_URL.sub("", path)).partition("?")[0]
    return posixpath.normpath(path.replace("\\", "/"))


def _squeezed(code: str) -> str:
    """Without what a paste or a console's encoding may have altered."""
    return re.sub(r"\\x[89a-f][0-9a-f]|\\u[0-9a-f]{4}|[^!-~]", "", code)


def _quote(frame: Frame) -> str:
    """Long lines are quoted in part, and pytest prints ??? for source that it cannot find."""
    return "" if frame.quote == "???" else _squeezed(frame.quote).removesuffix("...")


def _has_quote(source: Source, frame: Frame) -> bool:
    line = source.lines[frame.line - 1] if frame.line and frame.line <= len(source.lines) else ""
    quote, line = _quote(frame), _squeezed(line)
    # A secret may be masked on one side only, so the two are compared up to it.
    if HIDDEN in line or HIDDEN in quote:
        quote, line = quote.partition(HIDDEN)[0], line.partition(HIDDEN)[0]
        return bool(quote and line) and (quote in line or line in quote)
    return bool(quote) and quote in line
