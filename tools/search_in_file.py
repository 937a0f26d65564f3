"""Searching a file or a folder with a regular expression."""

import re
import time
from collections.abc import Iterable, Iterator

import regex

from ..core.errors import Cancelled, ToolError
from ..core.evidence import Evidence, ToolResult, file_evidence, text_evidence, tool_result
from ..core.lines import counted, excerpt, split_lines
from ..core.text import clip
from ..index.passages import Passage, cut
from ..index.symbols.parsing import parse_file
from .patterns import compile_pattern
from .tool import ToolContext
from .unsearched import Unsearched

MAX_SHOWN = 50
LINE_SECONDS = 1.0
SEARCH_SECONDS = 20.0


def search_in_file(context: ToolContext, path: str, pattern: str) -> ToolResult:
    """Find the lines that match a regex, in a file or a folder."""
    expression = _compile(pattern)
    place = context.workspace.relative(context.workspace.find(path))
    gaps = Unsearched()
    rows: list[str] = []
    evidence: list[Evidence] = []
    notes: list[str] = []
    total = 0
    deadline = time.monotonic() + SEARCH_SECONDS
    for name, text in _texts(context, path, gaps):
        lines = split_lines(text)
        hits = dict(_matches(expression, name, lines, deadline))
        shown = {index: excerpt(lines[index], hits[index]) for index in list(hits)[: MAX_SHOWN - len(rows)]}
        total += len(hits)
        rows += [f"{name}:{index + 1}: {line}" for index, line in shown.items()]
        evidence += _with_neighbours(name, text, shown) if shown else []
        if time.monotonic() > deadline:
            notes.append(f"Stopped in {name} after {SEARCH_SECONDS:g} s. Name a smaller folder or file.")
            break
    if total > len(rows):
        notes.append(f"{counted(total - len(rows), 'more matching line')} left off.")
    notes += gaps.notes()
    where = "the project" if place == "." else place
    heading = (
        f"{counted(total, 'matching line') if total else 'No matching lines'} for `{pattern}` in {where}."
    )
    if notes or not total:
        evidence.append(text_evidence("note", "Search", " ".join([heading, *notes])))
    return tool_result("\n".join([heading, *rows, *notes]), evidence=evidence)


def _compile(pattern: str) -> regex.Pattern[str]:
    """Case matters only in a pattern that has a capital letter."""
    has_capital = any(character.isupper() for character in re.sub(r"\\.", "", pattern))
    if not pattern:
        raise ToolError("The pattern is empty. Give a word or a regex to look for.")
    try:
        return compile_pattern(pattern, 0 if has_capital else regex.IGNORECASE)
    except ValueError as error:
        advice = "Simplify it, or put a backslash before a literal ( [ * + or ?."
        raise ToolError(f"`{clip(pattern, 80)}` is not a valid regex: {error}. {advice}") from None


def _texts(context: ToolContext, path: str, gaps: Unsearched) -> Iterable[tuple[str, str]]:
    workspace = context.workspace
    real = workspace.resolve(path)
    if not real.is_dir():
        yield workspace.relative(real), workspace.read_text(path)
        return
    for name in workspace.walk(path, gaps):
        if context.stop.is_set():
            raise Cancelled
        yield name, workspace.text_or_gap(name, gaps) or ""


def _matches(
    expression: regex.Pattern[str], name: str, lines: list[str], deadline: float
) -> Iterator[tuple[int, int]]:
    """Each matching line's index, with the match's position in it."""
    for index, line in enumerate(lines):
        try:
            match = expression.search(line, timeout=LINE_SECONDS)
        except (TimeoutError, MemoryError):
            raise ToolError(
                f"The pattern takes too long on {name}:{index + 1}. Avoid a repeat inside a repeat."
            ) from None
        if match:
            yield index, match.start()
        if time.monotonic() > deadline:
            return


def _with_neighbours(name: str, text: str, shown: dict[int, str]) -> list[Evidence]:
    """The hits with one line before and two after, joined where they touch, each inside its definition."""
    lines = split_lines(text)
    evidence: list[Evidence] = []
    passages = cut(name, text, parse_file(name, text))
    spans: list[tuple[int, int, Passage]] = []
    for index in shown:
        # A line with no word may be in no passage.
        alone = Passage(index + 1, index + 1)
        passage = next((one for one in passages if one.first <= index + 1 <= one.last), alone)
        joins = spans and spans[-1][2] is passage and index - 1 <= spans[-1][1]
        start = spans.pop()[0] if joins else max(index - 1, passage.first - 1)
        spans.append((start, min(index + 3, passage.last), passage))
    for start, end, passage in spans:
        excerpts = [shown.get(index) or excerpt(lines[index]) for index in range(start, end)]
        evidence.append(file_evidence(name, start + 1, "\n".join(excerpts), passage.label))
    return evidence
