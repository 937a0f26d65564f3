"""Picks the best draft, sets the status and the sources, and updates the session's memory."""

from collections.abc import Sequence

from ..core.evidence import Finding, FinishedCall
from ..core.findings import describe_findings, findings_of
from ..core.ports import Ports
from ..core.report import Outcome, Status
from ..core.state import State, Update
from ..core.text import clip_middle, fenced
from ..edits.summary import edit_outcome
from ..evidence.absence import absent_names, found_none, listed, not_found, unsearched
from ..evidence.constants import describe_constants, untold_constants
from ..evidence.focus import focus_of
from ..evidence.gathering import given
from ..evidence.ledger import Ledger, calls_of, is_whole, ledger_of
from ..evidence.memory import TOLD, remember
from ..evidence.sources import defining_lines, first_sources, sources_of_findings, uncited_places
from ..evidence.steps import ASKED, FURTHER
from ..evidence.values import WITH_VALUES, describe_lines
from ..review.explanation import NOTHING, Explanation, explanation
from ..review.judging import changes_a_test
from ..review.overlooking import overlooked
from ..review.statements import Statement, Written, keeping, split_draft, worth

# Real names do not make an answer right. Below these chances a small model passes a wrong one as readily.
CONFIRMED = {
    "look_up": 0.75,
    **dict.fromkeys(("explain", "premise", "impact", "history", "diff", "task", "change"), 0.9),
}
OUTPUT_CHARS = 2000
PLACES_TO_CHECK = 3
NO_ANSWER = "I could not write an answer that the code bears out. The closest lines are below."
NO_EXPLANATION = "The model's explanation did not pass review, so it is left out."
LEFT_OUT = "I left out what I could not confirm."
TOO_LONG = "The answer ran past its length, so its end is left out."
OUT_OF_TIME = "The turn reached its time cap (--max-seconds). This is what was found by then."
PROPOSAL = "The model's explanation and proposed fix (not applied or tested):"
WEAKENS = (
    "This advice changes the test. That weakens it, and is right only if the test expects the wrong thing."
)


def finish(state: State, ports: Ports) -> Update:
    if state["editing"]:
        outcome = edit_outcome(state, ports)
        memory = remember(state, ports.message["question"], outcome["answer"], outcome["sources"], [])
        return {"outcome": ports.keep(outcome), "memory": memory}
    calls, ledger = calls_of(state, ports), ledger_of(state, ports)
    findings = findings_of(calls)
    written, statements = _best_draft(state, ports)
    if status := written["status"]:
        said = Explanation(_unchecked_text(written, statements, state, calls), [], [], False, 0)
        notes = unsearched(calls) if status == "unconfirmed" else []
        notes += [] if written["complete"] else [TOO_LONG]
    else:
        said, status, notes = _reviewed(written, statements, findings, ledger, state, ports)
        notes += _cuts(calls, ledger, state, ports)
        if lines := overlooked(said, status, ledger, state["reading"], calls, ports):
            said = NOTHING._replace(text=describe_lines(lines), sources=first_sources(lines, len(lines)))
            status, notes = "unconfirmed", []
        elif state["reading"]["kind"] in WITH_VALUES and (
            constants := untold_constants(said.text, ledger, ports)
        ):
            notes.insert(0, describe_constants(constants))
        is_users_own = findings or any(piece["kind"] == "input" for piece in ledger["pieces"])
        # A model that is told so still speaks of them as if they were there.
        if said.text and not is_users_own and (names := absent_names(state["reading"]["own"], calls)):
            if said.is_doubted:
                lack, status = not_found(names, calls, ledger)
                said, notes = NOTHING._replace(text=lack), []
            else:
                said = said._replace(text=f"{found_none(names)}\n\n{said.text}")
    if state["after_review"] == "review cap":
        notes.append(f"Review stopped at its cap of {ports.settings.max_reviews}.")
    if state["after_review"] == "time cap" or (not written["complete"] and ports.out_of_time()):
        notes = [OUT_OF_TIME]
    undone = [
        f"Not done: {step['text']} ({step['note'].rstrip('.')})."
        for step in state["steps"]
        if step["note"] and step["text"] != FURTHER and step["note"][:80] not in said.text
        if written["status"] != "general"
    ]
    sources = [*said.sources, *(one for one in sources_of_findings(calls) if one not in said.sources)]
    if state["reading"]["kind"] == "definition":
        sources = [one for done in calls for one in defining_lines(done["result"]["evidence"])]
    elif not (sources or written["status"] or status in ("general", "not_found")):
        sources = first_sources(ledger["pieces"], 1 if said.text else PLACES_TO_CHECK)
    if status == "unconfirmed" and said.text and not (written["status"] or findings):
        sources += uncited_places(ledger["pieces"], sources, PLACES_TO_CHECK)
    parts = [describe_findings(findings), *_asked_output(calls), said.text, *undone, *notes]
    answer = "\n\n".join(filter(None, parts))
    outcome: Outcome = {
        "answer": answer,
        "status": status,
        "findings": findings,
        "sources": sources,
        "claims": said.claims,
    }
    memory = remember(state, ports.message["question"], said.text or answer, sources, ledger["pieces"])
    return {"outcome": ports.keep(outcome), "memory": memory}


def _best_draft(state: State, ports: Ports) -> tuple[Written, list[Statement]]:
    """Of equals the later, which was written with feedback or more evidence."""
    drafts = [
        (written, ports.kept(one["checked"]) if one["checked"] else split_draft(written))
        for one in reversed(state["drafts"])
        for written in [ports.kept(one["key"])]
    ]
    return max(drafts, key=lambda draft: 1 if draft[0]["status"] else worth(draft[1]))


def _unchecked_text(
    written: Written, statements: list[Statement], state: State, calls: Sequence[FinishedCall]
) -> str:
    text = written["text"] if written["complete"] else keeping(written["text"], statements, statements)
    if written["status"] != "general" or not calls or not text:
        return text
    if names := absent_names(state["reading"]["query"], calls):
        return f"This project does not mention {listed(names)}. From general knowledge:\n\n{text}"
    return text


def _reviewed(
    written: Written,
    statements: list[Statement],
    findings: Sequence[Finding],
    ledger: Ledger,
    state: State,
    ports: Ports,
) -> tuple[Explanation, Status, list[str]]:
    focus = None if findings else focus_of(ledger["pieces"], state["reading"], ports)
    said = explanation(written, statements, ledger, focus, ports)
    is_failure = any(found["kind"] == "error" for found in findings)
    # Where the findings are the answer, a doubted explanation would only take from it.
    if findings and (not said.text or (said.is_doubted and not is_failure)):
        # A list of the changes is not yet a review of them.
        return NOTHING, "unconfirmed" if state["reading"]["kind"] == "diff" else "grounded", [NO_EXPLANATION]
    if not said.text:
        return said, "unconfirmed", [NO_ANSWER]
    notes = [LEFT_OUT] if said.left_out else []
    if is_failure:
        notes += [WEAKENS] if changes_a_test(said.text, written, ledger, ports) else []
        if "beside" not in state["reading"]:
            said = said._replace(text=f"{PROPOSAL}\n\n{said.text}")
    if ports.settings.review == "off":
        return said, "unchecked", notes
    # With time run out, the model may not have judged it.
    if said.is_doubted or (statements[0]["chance"] is None and ports.out_of_time()):
        return said, "unconfirmed", notes
    is_hearsay = any(piece["label"] == TOLD for piece in ledger["pieces"]) and not said.sources
    chance = statements[0]["chance"]
    # A follow-up's judge also sees the earlier answer, which may be wrong, and agrees with it.
    kind = "explain" if state["reading"]["follows_up"] else state["reading"]["kind"]
    # What a skill says of its findings rests on them, but a diagnosis is the model's own reasoning.
    least = CONFIRMED.get(kind, 0) if is_failure or not state["skill"] else 0
    if not is_hearsay and chance is not None and chance < least:
        return said, "unconfirmed", notes
    return said, "general" if is_hearsay or not (ledger["pieces"] or findings) else "grounded", notes


def _asked_output(calls: Sequence[FinishedCall]) -> list[str]:
    """Someone who asks to run a command wants to see what it printed, whatever the model makes of it."""
    return [
        fenced(clip_middle(evidence["text"].strip(), OUTPUT_CHARS))
        for done in calls
        if done["call"]["tool"] == "run_command" and calls[0]["call"]["reason"] == ASKED
        for evidence in done["result"]["evidence"]
        if evidence["kind"] == "command"
    ]


def _cuts(calls: Sequence[FinishedCall], ledger: Ledger, state: State, ports: Ports) -> list[str]:
    """Say so where what the user brought in was too long to show the model."""
    brought = [
        done["result"]["evidence"] for done in calls if done["call"]["tool"] in ("read_file", "git_diff")
    ]
    if state["reading"]["kind"] == "look_up" or state["reading"]["follows_up"]:
        brought = []
    pieces = [*(piece for evidence in brought for piece in evidence), *given(state, ports)]
    names = [
        piece["path"] or piece["label"].lower()
        for piece in pieces
        if piece["kind"] != "note" and not is_whole(piece, ledger)
    ]
    return (
        [f"Cut to fit: I used only the most relevant lines of {', '.join(dict.fromkeys(names))}."]
        if names
        else []
    )
