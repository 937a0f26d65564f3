"""The lines that stand for what the tools found, before any claim points at one."""

from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall, Source
from ..core.findings import findings_of
from ..core.text import clip
from .pieces import definitions, numbered_lines

SOURCE_CHARS = 200


def source(path: str, line: int, text: str) -> Source:
    return {"path": path, "line": line, "text": clip(text.strip(), SOURCE_CHARS)}


def passage(piece: Evidence) -> Source:
    """A source of several lines."""
    return {"path": piece["path"] or "", "line": piece["line"] or 1, "text": piece["text"]}


def holds(piece: Evidence, line: Source) -> bool:
    return piece["path"] == line["path"] and line["line"] in numbered_lines(piece)


def first_sources(pieces: Sequence[Evidence], count: int) -> list[Source]:
    """The best line of each of the first definitions."""
    found: list[Source] = []
    for parts in definitions(piece for piece in pieces if piece["kind"] == "file")[:count]:
        lines = {number: text for part in parts for number, text in numbered_lines(part).items()}
        line = next((hit for part in parts for hit in part.get("hits", []) if hit in lines), min(lines))
        found.append(source(parts[0]["path"] or "", line, lines[line]))
    return found


def uncited_places(pieces: Sequence[Evidence], cited: Sequence[Source], count: int) -> list[Source]:
    """An answer in doubt may cite the wrong lines. The right ones are mostly in the best definitions."""
    best = definitions(one for one in pieces if one["kind"] == "file" and "leaned_on" not in one)[:count]
    places = {(one["path"], one["line"]) for one in cited}
    return [
        first_sources(parts, 1)[0]
        for parts in best
        if places.isdisjoint((part["path"], line) for part in parts for line in numbered_lines(part))
    ]


def defining_lines(pieces: Sequence[Evidence]) -> list[Source]:
    """Of the pieces that `read_symbol` gave."""
    return [
        source(piece["path"] or "", line, numbered_lines(piece)[line])
        for piece in pieces
        for line in piece.get("hits", [])
    ]


def describe_definitions(done: FinishedCall) -> str:
    places = [f"`{one['path']}:{one['line']}`" for one in defining_lines(done["result"]["evidence"])]
    others = f" The name is also defined at {', '.join(places[1:])}." if places[1:] else ""
    return (
        f"`{done['call']['args']['name']}` is defined at {places[0]}.{others}"
        if places
        else done["result"]["output"]
    )


def sources_of_findings(calls: Sequence[FinishedCall]) -> list[Source]:
    """The places of findings, where the evidence holds that line."""
    places = dict.fromkeys((found["path"], found["line"]) for found in findings_of(calls))
    lines = {
        (piece["path"], number): text
        for done in calls
        for piece in done["result"]["evidence"]
        if piece["kind"] == "file"
        for number, text in numbered_lines(piece).items()
    }
    return [
        source(path, line, lines[path, line])
        for path, line in places
        if path and line and (path, line) in lines
    ]
