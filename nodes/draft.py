"""Writes the answer from the conversation and the best evidence that fits the budget."""

from typing import TypedDict

from ..core.evidence import Finding
from ..core.findings import describe_findings
from ..core.model import ChatMessage, ModelReply
from ..core.ports import Ports
from ..core.report import Status
from ..core.state import State, Update
from ..core.text import clip, estimate_tokens, own_questions, printable
from ..core.words import key_words
from ..models.errors import PromptTooLong
from .case import Case
from .checks.pointers import pointers
from .checks.reading import Reading
from .checks.support import lines_of
from .conversation import as_messages
from .excerpts import SMALLEST_EXCERPT, Excerpt, render
from .known import known_answer
from .prompting import prompt, skill_guidance
from .showing import Budgets, is_mistaken, judged_excerpts, shown_excerpts, wanted_budgets

SHORT_REPLY_TOKENS = 80
FINDINGS_REPLY_TOKENS = 300
LONG_REPLY_TOKENS = 900

CHAT = "You are Handrail, a helpful assistant for programmers. Answer the user briefly and directly."
LOOK_UP = (
    "Answer the question from the project's files, in one short sentence. Copy names and values exactly."
)
# One worked example makes a small model answer in a sentence. Without it, it copies the files out.
EXAMPLE: list[ChatMessage] = [
    {
        "role": "user",
        "content": "In the settings:\n```\nsize = 8\nidle = 25\n```\n\nQuestion: How big is the pool?",
    },
    {"role": "assistant", "content": "The pool's `size` is 8."},
]
# Now and then it copies the example instead, so a retry is told in words.
BRIEFLY = "Answer in one short sentence, with the exact name or value from the code."
EXPLAIN = (
    "Answer the question from the project's files, starting with the direct answer. State only what they "
    'show, and copy names and values exactly. If something is missing, reply only "NEED:" and what to find.'
)
DOUBT = "The question may be mistaken. Say what the files really show."
FINDINGS = "The user already sees the findings. Explain them in a few sentences. State only what is shown."


class Written(TypedDict):
    """A draft as the record keeps it."""

    text: str
    complete: bool
    budgets: list[int]
    """From these Ralph rebuilds what the drafter was shown."""
    known: Status | None
    """The status of an answer that code wrote without the model."""


def draft(state: State, ports: Ports) -> Update:
    case = Case.of(state, ports)
    written: Written
    if known := known_answer(case):
        written = {"text": known.text, "complete": True, "budgets": [], "known": known.status}
    else:
        budgets = list(wanted_budgets(case, _room(case, ports)))
        try:
            reply = _write(case, ports, budgets)
        except PromptTooLong:
            # Tokens are only estimated, and some text counts far higher.
            budgets = [sum(budgets) // 3]
            reply = _write(case, ports, budgets)
        text = printable(reply["text"]).strip()
        written = {"text": text, "complete": reply["complete"], "budgets": budgets, "known": None}
    return {"drafts": [*state["drafts"], {"key": ports.keep(written), "faults": None}]}


def read(written: Written, case: Case) -> Reading:
    return Reading(written["text"], case, judged_excerpts(case, written["budgets"]))


def draft_prompt(case: Case, ports: Ports, excerpts: list[Excerpt]) -> list[ChatMessage]:
    state, question = case.state, case.question.text
    history = as_messages(case.earlier)
    feedback = f"Take care: {state['reviews'][-1]['feedback']}" if state["reviews"] else ""
    guidance = skill_guidance(state, ports)
    if not (case.is_about_project or case.given):
        # Feedback on a draft from the files means nothing without them.
        return prompt(CHAT, guidance, "" if case.calls else feedback, question, history=history)
    if any(found["kind"] == "error" for found in case.findings) and (asked := own_questions(question)):
        question = " ".join(asked)  # The findings carry the trace.
    notes = ports.project_guidance(question)
    findings = clip(describe_findings(_findings_to_explain(case)), ports.settings.context_tokens)
    pointed = " ".join(pointer.text for pointer in pointers(case, lines_of(excerpts)))
    planned = [step["text"] for step in state["steps"] if step["open_ended"]]
    is_short = _is_short(case)
    return prompt(
        LOOK_UP if is_short else FINDINGS if case.findings else EXPLAIN,
        notes and f"From AGENTS.md:\n{notes}",
        render(excerpts),
        findings and f"Findings:\n{findings}",
        f"Plan: {'; '.join(planned)}" if planned else "",
        f"Note: {pointed}" if pointed else DOUBT if case.question.presumes and not case.findings else "",
        "" if case.beside_trace else guidance,
        feedback,
        f"Question: {question}\n{BRIEFLY}" if is_short and feedback else f"Question: {question}",
        history=[*EXAMPLE, *history] if is_short and case.question.is_english and not feedback else history,
    )


def _is_short(case: Case) -> bool:
    return case.is_look_up or is_mistaken(case)


def _findings_to_explain(case: Case) -> list[Finding]:
    """Findings with no name are inventories. A small model garbles their counts, so it gets only those
    that the question asks about, or all of them when there is nothing else to go on."""
    if case.beside_trace:
        return [found for found in case.findings if found["kind"] in ("error", "cause")]
    asked = set(case.question.words)
    if not (case.state["skill"] and case.evidence_by_call):
        return case.findings
    # A command that ran is in the evidence, and one that did not leaves nothing to explain.
    told = [found for found in case.findings if found["kind"] != "command"]
    return [found for found in told if found["name"] or asked & set(key_words(found["kind"]))]


def _write(case: Case, ports: Ports, budgets: Budgets) -> ModelReply:
    return ports.complete(
        {
            "purpose": "draft",
            "messages": draft_prompt(case, ports, shown_excerpts(case, budgets)),
            "schema": None,
            "temperature": ports.settings.temperature,
            "max_tokens": _reply_tokens(case, ports),
        }
    )


def _reply_tokens(case: Case, ports: Ports) -> int:
    wanted = LONG_REPLY_TOKENS
    if _is_short(case):
        wanted = SHORT_REPLY_TOKENS * len(case.parts)
    elif case.findings:
        wanted = FINDINGS_REPLY_TOKENS
    return min(wanted, ports.settings.window // 4)


def _room(case: Case, ports: Ports) -> int:
    """The tokens left for evidence once the question, the instructions and the reply have theirs."""
    frame = sum(estimate_tokens(message["content"]) + 5 for message in draft_prompt(case, ports, []))
    room = ports.settings.window - _reply_tokens(case, ports) - frame
    return max(min(ports.settings.context_tokens, room * 9 // 10), SMALLEST_EXCERPT)
