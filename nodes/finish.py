"""Picks the best draft, sets the status and the sources, and updates the session's memory."""

from ..core.evidence import Source
from ..core.findings import describe_findings
from ..core.ports import Ports
from ..core.report import Outcome, Status
from ..core.state import State, Update
from ..core.text import clip_middle, estimate_tokens
from .case import Case
from .checks.assess import sound_part
from .checks.reading import Reading
from .closest import completion
from .conversation import remember
from .draft import Written, read
from .instead import found_instead
from .known import fenced, known_answer, listed
from .sources import sources_of_findings, unique
from .steps import ASKED

OUTPUT_CHARS = 2000
UNFINISHED = {"done": "Stopped early", "not_done": "Not done"}
NO_EXPLANATION = "The model's explanation did not pass review, so it is left out."
LEFT_OUT = "I left out what I could not confirm."
PROPOSAL = "The model's explanation and proposed fix (not applied or tested):"


def finish(state: State, ports: Ports) -> Update:
    case = Case.of(state, ports)
    best = min(state["drafts"], key=lambda draft: draft["faults"] or 0)
    written: Written = ports.kept(best["key"])
    if written["known"]:
        known = known_answer(case)
        text, status, sources, notes = (
            written["text"],
            written["known"],
            list(known.sources if known else ()),
            [],
        )
    elif best["faults"] and (shorter := _mended(case, ports)):
        text, status, sources = _passed(shorter, "grounded")
        notes = [LEFT_OUT]
    else:
        reading = read(written, case)
        # Even with review off, neither a blank nor half an answer is given.
        if best["faults"] or not (written["complete"] and written["text"]):
            readings = [read(ports.kept(draft["key"]), case) for draft in state["drafts"]]
            text, status, sources = found_instead(readings)
        else:
            text, status, sources = _passed(reading, "unchecked" if best["faults"] is None else "grounded")
        # Lines that code pointed at were picked from the whole file, so nothing was lost to a cut.
        cuts = _cuts(reading, ports) if written["budgets"] else []
        notes = [*cuts, *state["notes"]] if text else [NO_EXPLANATION]
    if status != "not_found":
        text = "\n".join([*case.missing_files.values(), text])
    undone = [
        f"{UNFINISHED[step['status']]}: {step['text']} ({step['note'].rstrip('.')})."
        for step in state["steps"]
        if step["note"] and step["note"][:80] not in text
    ]
    answer = "\n\n".join(
        filter(None, [describe_findings(case.findings), *_asked_output(case), text, *undone, *notes])
    )
    outcome: Outcome = {"answer": answer, "status": status, "findings": case.findings, "sources": sources}
    paths = [source["path"] for source in sources]
    return {
        "outcome": ports.keep(outcome),
        "memory": remember(state, ports.message["question"], text or answer, paths),
    }


def _mended(case: Case, ports: Ports) -> Reading | None:
    """The sound part of the latest draft that has one. Code can mend only what code found fault with."""
    for draft, review in reversed(list(zip(case.state["drafts"], case.state["reviews"], strict=True))):
        written: Written = ports.kept(draft["key"])
        if review["by"] == "checks" and (
            part := sound_part(read(written, case), complete=written["complete"])
        ):
            return part
    return None


def _passed(reading: Reading, status: Status) -> tuple[str, Status, list[Source]]:
    case, text, sources = reading.case, reading.draft, reading.sources
    makes_claims = reading.claims and not case.question.wants_proposal
    has_evidence = case.findings or (reading.lines and (any(reading.support.values()) or makes_claims))
    if status == "grounded" and not has_evidence:
        status = "general"
    if status == "grounded" and (added := completion(reading)):
        text, sources = f"{text}\n\n{added.text}", [*sources, *(line.source() for line in added.lines)]
    if status == "general" and _may_mean_the_project(case):
        text = (
            f"This project does not mention {listed(case.absent_subjects)}. From general knowledge:\n\n{text}"
        )
    elif status == "general" and case.state["topic"] == "general" and case.calls and case.state["drafts"][1:]:
        text = f"From general knowledge, since the project's files did not settle it:\n\n{text}"
    if any(found["kind"] == "error" for found in case.findings) and not case.beside_trace:
        text = f"{PROPOSAL}\n\n{text}"
    return text, status, unique([*sources_of_findings(case), *sources])


def _asked_output(case: Case) -> list[str]:
    """Someone who asks to run a command wants to see what it printed, whatever the model makes of it."""
    return [
        fenced(clip_middle(evidence["text"].strip(), OUTPUT_CHARS))
        for done in case.calls
        for evidence in done["result"]["evidence"]
        if evidence["kind"] == "command" and done["call"]["reason"] == ASKED
    ]


def _may_mean_the_project(case: Case) -> bool:
    """Whether a question was answered in general only because the project lacks its subject."""
    question = case.question
    is_plain = question.asks and not (question.sounds_general or question.wants_proposal)
    return bool(case.absent_subjects) and is_plain and not case.is_about_project


def _cuts(reading: Reading, ports: Ports) -> list[str]:
    """Say so where a file that was read, or the user's own text, was too long to show the model."""
    case = reading.case
    room = min(ports.settings.context_tokens, ports.settings.window // 2)
    whole = [excerpt.evidence for excerpt in reading.excerpts if excerpt.whole]
    reads = [done["result"]["evidence"] for done in case.calls if done["call"]["tool"] == "read_file"]
    names = [
        evidence["path"] or evidence["label"].lower()
        for evidence, *cut_notes in [*filter(None, reads), *([given] for given in case.given)]
        if cut_notes or (evidence not in whole and estimate_tokens(evidence["text"]) > room)
    ]
    if not names:
        return []
    return [f"Cut to fit: I used only the most relevant lines of {', '.join(dict.fromkeys(names))}."]
