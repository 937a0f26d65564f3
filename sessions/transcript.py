"""A session as Markdown, for people to read."""

import json
import re

from ..core.report import TurnReport
from ..core.text import printable
from .exporting import Export
from .record import record_report

_BACKTICKS = re.compile(r"`+")


def transcript(export: Export) -> str:
    """Recorded text stands in code blocks, so that a viewer loads no image and runs no HTML from it."""
    parts = [f"# Session {_code(export['session'])}", f"Project: {_code(export['project'])}"]
    for record in export["turns"]:
        parts += _turn(record_report(record), record["entries"]["start"]["message"]["piped"])
    return printable("\n\n".join(parts))


def _turn(report: TurnReport, piped: str) -> list[str]:
    parts = [f"## Turn {report['turn']}", "**Question**", _block(report["question"])]
    if piped:
        parts += ["**Piped input**", _block(piped)]
    if calls := report["tool_calls"]:
        lines = [
            f"- {_code(call['tool'] + ' ' + json.dumps(call['args'], ensure_ascii=False))}"
            + ("" if call["ok"] else " (failed or not run)")
            for call in calls
        ]
        parts += ["**Calls**", "\n".join(lines)]
    parts += [f"**Answer** ({report['status']})", _block(report["answer"])]
    if sources := report["sources"]:
        places = [f"{source['path']}:{source['line']}" for source in sources]
        parts += ["**Sources**", "\n".join(f"- {_code(place)}" for place in places)]
    return parts


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def _block(text: str) -> str:
    text = printable(text).rstrip()
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def _code(text: str) -> str:
    text = " ".join(printable(text).split())
    padding = " " if "`" in text else ""
    return f"{_fence(text, 1)}{padding}{text}{padding}{_fence(text, 1)}"
