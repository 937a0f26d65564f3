"""A turn's report: the one that was stored at its end, or else what its record shows so far."""

from collections.abc import Iterable

from ..core.evidence import Call
from ..core.report import Outcome, ReportedCall, TurnReport, Usage
from .entries import End, Entries, LastingState, ModelCall, Start, Stop, entry_key, entry_position, of_kind

CUT_OFF: Stop = {"status": "cancelled", "reason": "This turn did not finish."}
STOPPED = "Started, then stopped. It may have had some effect."


def turn_report(session: str, state: LastingState, entries: Entries) -> TurnReport:
    """A turn has no stored report while it runs, after a crash, and in format 1."""
    if "report" in entries:
        # A fork's turns were answered under its parent's name.
        stored: TurnReport = entries["report"]
        return {**stored, "session": session, "tool_calls": _calls(state, entries, running=False)}
    return build_report(session, state, entries)


def to_store(report: TurnReport) -> TurnReport:
    """The calls' outputs are bulky, and are in the record already."""
    return {**report, "tool_calls": []}


def build_report(session: str, state: LastingState, entries: Entries) -> TurnReport:
    start: Start = entries["start"]
    end: End | None = entries.get("end")
    usage = model_usage(of_kind(entries, "model").values())
    if end:
        usage["seconds"] = end["seconds"]
    stop = (end and end["stop"]) or CUT_OFF
    outcome: Outcome = entries[state["outcome"]] if state["outcome"] else _found_so_far(stop, entries)
    return {
        "session": session,
        "turn": start["turn"],
        "question": start["message"]["question"],
        "answer": outcome["answer"],
        "status": outcome["status"],
        "skill": state["skill"],
        "plan": state["plan"],
        "tool_calls": _calls(state, entries, running=outcome["status"] == "running"),
        "findings": outcome["findings"],
        "sources": outcome["sources"],
        "claims": outcome.get("claims", []),
        "reviews": state["reviews"],
        "edit": editing["edit"] if (editing := state.get("editing")) else None,
        "nodes": state["nodes"],
        "usage": usage,
    }


def model_usage(calls: Iterable[ModelCall]) -> Usage:
    """A call that was stopped or failed counts, though its tokens are not known."""
    made = list(calls)
    replies = [call["reply"] for call in made if call["reply"]]
    return {
        "model_calls": len(made),
        "prompt_tokens": sum(reply["prompt_tokens"] for reply in replies),
        "cached_tokens": sum(reply.get("cached_tokens", 0) for reply in replies),
        "output_tokens": sum(reply["output_tokens"] for reply in replies),
        "seconds": round(sum(reply["seconds"] for reply in replies), 3),
    }


def _found_so_far(stop: Stop, entries: Entries) -> Outcome:
    found = of_kind(entries, "found").values()
    findings = {tuple(one.values()): one for batch in found for one in batch["findings"]}
    sources = {(one["path"], one["line"]): one for batch in found for one in batch["sources"]}
    return {
        "answer": stop["reason"],
        "status": stop["status"],
        "findings": list(findings.values()),
        "sources": list(sources.values()),
        "claims": [],
    }


def _calls(state: LastingState, entries: Entries, *, running: bool) -> list[ReportedCall]:
    """The state knows only the calls that got a result. The entries also know those that were cut off."""
    placed: list[tuple[int, ReportedCall]] = []
    for made in state["calls"]:
        result = entries[made["result"]]
        call = _reported(made, made["ok"], result["output"])
        if not result.get("ran", True):
            call["unfinished"] = "not_run"
        placed.append((entry_position(made["result"]), call))
    counted = {made["result"] for made in state["calls"]}
    for key, started in of_kind(entries, "call").items():
        position = entry_position(key)
        if entry_key(position, "result") in counted or entry_key(position, "held_back") in entries:
            continue
        if result := entries.get(entry_key(position, "result")):
            call = _reported(started, result["ok"], result["output"])
        elif running and position == len(state["nodes"]):
            call = _reported(started, False, "")
            call["unfinished"] = "running"
        else:
            call = _reported(started, False, STOPPED)
            call["unfinished"] = "stopped"
        placed.append((position, call))
    return [call for _, call in sorted(placed, key=lambda pair: pair[0])]


def _reported(call: Call, ok: bool, output: str) -> ReportedCall:
    return {"tool": call["tool"], "args": call["args"], "reason": call["reason"], "ok": ok, "output": output}
