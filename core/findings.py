"""Findings as the user reads them."""

from collections.abc import Sequence

from .evidence import Finding, FinishedCall


def findings_of(calls: Sequence[FinishedCall]) -> list[Finding]:
    """In order, each once."""
    every = (found for done in calls for found in done["result"]["findings"])
    return list({tuple(found.values()): found for found in every}.values())


def describe_finding(found: Finding) -> str:
    """One finding on one line, such as `Missing dayjs: imported, not declared (src/a.js:3)`."""
    title = found["kind"].replace("_", " ").capitalize()
    place = ":".join(str(part) for part in (found["path"], found["line"]) if part)
    text = f"{title} `{found['name']}`" if found["name"] else title
    if found["detail"]:
        text += f": {found['detail']}"
    return f"{text} (`{place}`)" if place and place != found["name"] else text


def describe_findings(findings: Sequence[Finding]) -> str:
    """A Markdown list. A detail of several lines stays inside its item."""
    return "\n".join("- " + describe_finding(found).replace("\n", "\n  ") for found in findings)
