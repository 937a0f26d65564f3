"""The lines that an answer cites."""

from collections.abc import Iterable

from ..core.evidence import Source
from .case import Case


def sources_of_findings(case: Case) -> list[Source]:
    """The places of findings, where the evidence holds that line."""
    lines = {
        (evidence["path"], number): text
        for group in case.evidence_by_call
        for evidence in group
        if evidence["kind"] == "file"
        for number, text in enumerate(evidence["text"].split("\n"), evidence["line"] or 1)
    }
    return [
        {"path": path, "line": line, "text": lines[path, line].strip()[:200]}
        for path, line in ((found["path"], found["line"]) for found in case.findings)
        if path and line and (path, line) in lines
    ]


def unique(sources: Iterable[Source | None]) -> list[Source]:
    return list({(source["path"], source["line"]): source for source in sources if source}.values())
