"""A session as Markdown, for people to read."""

import json

from ..core.report import TurnReport
from ..core.text import fence_for, printable
from .exporting import Export
from .record import record_report

_NOT_OK = {
    None: "failed or not run",
    "not_run": "not run",
    "stopped": "started, then stopped",
    "running": "running",
}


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
            + ("" if call["ok"] else f" ({_NOT_OK[call.get('unfinished')]})")
            for call in calls
        ]
        parts += ["**Calls**", "\n".join(lines)]
    parts += [f"**Answer** ({report['status']})", _block(report["answer"])]
    if edit := report["edit"]:
        fate = "applied" if edit["applied"] else "not applied"
        parts += [
            f"**Edit** {_code(edit['id'])} ({_code(edit['proof'])}, {fate})",
            _block(edit["diff"], "diff"),
        ]
    if sources := report["sources"]:
        places = [f"{source['path']}:{source['line']}" for source in sources]
        parts += ["**Sources**", "\n".join(f"- {_code(place)}" for place in places)]
    return parts


def _block(text: str, language: str = "text") -> str:
    text = printable(text).rstrip()
    return f"{fence_for(text, 3)}{language}\n{text}\n{fence_for(text, 3)}"


def _code(text: str) -> str:
    text = " ".join(printable(text).split())
    padding = " " if "`" in text else ""
    return f"{fence_for(text, 1)}{padding}{text}{padding}{fence_for(text, 1)}"
