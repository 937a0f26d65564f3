"""Picks the best draft, sets the status and the sources, and updates the session's memory."""

from ..core.evidence import Source
from ..core.findings import describe_findings
from ..core.ports import Ports
from ..core.report import Outcome, Status
from ..core.state import State, Update
from .case import Case
from .checks.assess import assess
from .conversation import remember
from .draft import Written, shown_excerpts


def finish(state: State, ports: Ports) -> Update:
    case = Case.of(state, ports)
    best = min(state["drafts"], key=lambda draft: draft["faults"] or 0)
    written: Written = ports.kept(best["key"])
    excerpts = shown_excerpts(case, written["budget"])
    text = written["text"]
    sources: list[Source] = [] if written["by_code"] else assess(text, True, case, excerpts).sources
    status: Status
    if written["by_code"]:
        status = "not_found"
    elif best["faults"] is None:
        status = "unchecked"
    elif best["faults"]:
        status, text = (
            ("grounded", "") if case.findings else ("unconfirmed", "I could not confirm an answer.")
        )
    else:
        status = "grounded" if case.is_about_project else "general"
    notes = [f"Not done: {step['text']} ({step['note']})." for step in state["steps"] if step["note"]]
    answer = "\n\n".join(filter(None, [describe_findings(case.findings), text, *notes, *state["notes"]]))
    outcome: Outcome = {"answer": answer, "status": status, "findings": case.findings, "sources": sources}
    return {
        "outcome": ports.keep(outcome),
        "memory": remember(state, ports.message["question"], answer, [source["path"] for source in sources]),
    }
