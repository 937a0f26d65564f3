"""Ralph: checks in code, then the model where they cannot settle it. Gives `OK` or `RETRY`, with feedback."""

from typing import Annotated, Literal

from pydantic import Field

from ..core.events import Reviewed
from ..core.model import ChatMessage
from ..core.ports import Ports
from ..core.report import Review
from ..core.state import State, Update
from ..core.text import clip
from ..models.structured import Decision, Refused, decide
from .case import Case
from .checks.assess import Assessment, assess, sound_part
from .checks.claims import sentences
from .draft import Written, draft_prompt, read
from .excerpts import Excerpt
from .second_opinion import second_opinion
from .showing import shown_excerpts
from .steps import search_step, step

# The loop ends early when feedback repeats, or after this many retries that are no better than the best.
RETRIES_WITHOUT_PROGRESS = 2
LOOK_UP_RETRIES = 1
INSTRUCTIONS = """Now check your answer against what you were shown. Reply in JSON.
If that supports it: {"verdict": "OK", "sentence": 0, "feedback": ""}
If a sentence is wrong: {"verdict": "RETRY", "sentence": its number, "feedback": "what is true"}"""


class Verdict(Decision):
    verdict: Literal["OK", "RETRY"]
    sentence: int
    feedback: Annotated[str, Field(max_length=200)]


def review(state: State, ports: Ports) -> Update:
    mode = ports.settings.review
    written: Written = ports.kept(state["drafts"][-1]["key"])
    if mode == "off":
        return {"after_review": "finish"}
    case = Case.of(state, ports)
    reading = read(written, case)
    found = Assessment() if written["known"] else assess(reading, complete=written["complete"])
    verdict: Review = {
        "verdict": "RETRY" if found.faults else "OK",
        "by": "checks",
        "feedback": clip(" ".join(found.faults[:3]), 400),
    }
    is_doubted = False
    if mode != "checks" and not (found.faults or written["known"]):
        if reading.doubted_parts and (picked := second_opinion(reading, ports)):
            verdict, is_doubted = picked, picked["verdict"] == "RETRY"
        elif mode == "model" or not found.settled:
            excerpts = shown_excerpts(case, written["budgets"])
            verdict = _ask_model(written["text"], case, excerpts, ports) or verdict
    ports.emit(Reviewed(verdict))
    faults = max(len(found.faults), int(verdict["verdict"] == "RETRY"))
    drafts = [*state["drafts"][:-1], {**state["drafts"][-1], "faults": faults}]
    # A short answer with a sound start is not rewritten: a retry spoils more often than it mends.
    is_short = case.is_look_up or bool(case.findings)
    is_mended = found.faults and is_short and sound_part(reading, complete=written["complete"])
    # Nor is one that the model itself does not stand by: more tries would only draw lots.
    patience = LOOK_UP_RETRIES if any(case.likely) and case.is_look_up else RETRIES_WITHOUT_PROGRESS
    is_over = is_mended or is_doubted
    after: Update = (
        {"after_review": "finish"} if is_over else _go_on(state, ports, verdict, faults, found, patience)
    )
    if after["after_review"] == "rewrite" and case.may_be_general:
        after["topic"] = "general"
    return {"drafts": drafts, "reviews": [*state["reviews"], verdict], **after}


def _go_on(
    state: State, ports: Ports, verdict: Review, faults: int, found: Assessment, patience: int
) -> Update:
    if not faults:
        return {"after_review": "finish"}
    history = [*(draft["faults"] or 0 for draft in state["drafts"][:-1]), faults]
    if len(history) >= ports.settings.max_reviews:
        return _stop(state, f"Review stopped at its cap of {ports.settings.max_reviews}.")
    is_repeat = history[-2:-1] == [faults] and state["reviews"][-1]["feedback"] == verdict["feedback"]
    gathering = _gathering(state, ports, found.need)
    # A look-up's one retry does not count against asking for what it lacks.
    patience += bool(gathering and patience < RETRIES_WITHOUT_PROGRESS)
    if is_repeat or len(history) - 1 - history.index(min(history)) >= patience:
        return _stop(state, "Review stopped early, because rewriting brought no progress.")
    return gathering or {"after_review": "rewrite"}


def _gathering(state: State, ports: Ports, need: str | None) -> Update:
    """A new step for what the drafter lacks, if that has not been looked for."""
    if not need or len(state["calls"]) >= ports.settings.max_turn_calls:
        return {}
    need = clip(need, 200)
    extra = search_step(need, open_ended=True) if ports.settings.rules else step(need, open_ended=True)
    if any(extra["text"] == old["text"] and old["open_ended"] for old in state["steps"]):
        return {}
    return {"after_review": "gather", "steps": [*state["steps"], extra], "topic": "project"}


def _stop(state: State, note: str) -> Update:
    return {"after_review": "finish", "notes": [*state["notes"], note]}


def _ask_model(draft: str, case: Case, excerpts: list[Excerpt], ports: Ports) -> Review | None:
    """None when the model gives no usable verdict, which leaves that of the checks standing."""
    numbered = dict(enumerate(sentences(draft), 1))
    listing = "\n".join(f"{number}. {clip(sentence, 60)}" for number, sentence in numbered.items())
    # Going on from the draft's own prompt lets the server reuse the evidence that it has just read.
    messages: list[ChatMessage] = [
        *draft_prompt(case, ports, excerpts),
        {"role": "assistant", "content": draft},
        {"role": "user", "content": f"{INSTRUCTIONS}\n\nYour sentences:\n{listing}"},
    ]

    def objection(verdict: Verdict) -> str | None:
        is_vague = verdict.verdict == "RETRY" and verdict.sentence not in numbered
        return "a RETRY must give the number of a sentence" if is_vague else None

    try:
        verdict = decide(ports.complete, Verdict, "review", messages, max_tokens=120, objection=objection)
    except Refused:
        return None
    if verdict.verdict == "OK":
        return {"verdict": "OK", "by": "model", "feedback": ""}
    feedback = f'"{clip(numbered[verdict.sentence], 150)}" is not supported. {verdict.feedback}'
    return {"verdict": "RETRY", "by": "model", "feedback": feedback.strip()}
