"""Writes the answer from the ledger, unless code already knows it."""

from collections.abc import Sequence

from ..core.evidence import Finding, FinishedCall
from ..core.findings import describe_findings, findings_of
from ..core.model import ChatMessage, ModelRequest
from ..core.ports import Ports
from ..core.report import Status
from ..core.state import State, Update
from ..core.text import clip, fenced, printable
from ..evidence.absence import (
    ASK_FOR_A_NAME,
    absent_names,
    absent_words,
    has_named_subject,
    is_unshown,
    listed,
    not_found,
    refusal,
)
from ..evidence.gathering import ENOUGH, question_of
from ..evidence.ledger import Ledger, calls_of, ledger_of, prompt, shrunk
from ..evidence.memory import with_reminder
from ..evidence.sources import describe_definitions
from ..evidence.steps import is_shown_as_printed
from ..models.errors import PromptTooLong
from ..models.odds import chance_of_yes
from ..review.statements import Written
from ..skills.calls import skill_guidance

THINKING_TOKENS = 400
SHORT_REPLY_TOKENS = 100
# The budget for evidence follows the model, and so does the length of an explanation.
EVIDENCE_TOKENS_A_SENTENCE = 1000
# Room for two, since a small model writes them anyway. It is past those that it mostly invents.
REPLY_TOKENS_A_SENTENCE = 85

# Given a name of its own, a small model answers "What is my name?" with it.
CHAT = "You are a helpful assistant for programmers. Answer briefly and directly."
IS_GENERAL = (
    "Is this message small talk or general knowledge, and not about the user's software? Reply yes or no."
)
# Such an answer is not reviewed, so a question about the project would get an invented one.
SURELY_GENERAL = 0.8
EXPLAIN = "Answer in {length}, with the conditions that decide it."
BESIDE = "Answer this about it in one or two sentences, with the exact names and values shown: {question}"
INSTRUCTIONS = {
    "look_up": "Answer in one short sentence, with the exact name, value or file that is shown.",
    # Only asked, a small model agrees with the question, whatever the code says.
    "premise": (
        "The question may be mistaken about the code. In {length}, say what the code really shows, "
        "with its exact value or name."
    ),
    "impact": "In one sentence, say what would stop working, and in which case.",
    "history": "Answer in one sentence from the commit that fits best, with its id, date, author and reason.",
    "diff": (
        "Lines with - were removed and lines with + added. Name no file. In {length}, say what the code now "
        "does differently. Then say in one more what can go wrong at run time that could not before."
    ),
    "change": "Say in one sentence what to change and where, then give the new code in a block.",
    **dict.fromkeys(
        ("test", "build", "run"),
        "In {length}, say what the output shows, and if it failed, why.",
    ),
}
# Without an example the smallest models copy the code out.
EXAMPLE: list[ChatMessage] = [
    {
        "role": "user",
        "content": "db/pool.toml:1\n```\nsize = 8\nidle = 25\n```\n\n"
        "Question: How big is the pool, and where is that set?"
        f"\n\n{INSTRUCTIONS['look_up']}",
    },
    {"role": "assistant", "content": "The pool's `size` is 8, which is set in db/pool.toml."},
]


def draft(state: State, ports: Ports) -> Update:
    calls, ledger = calls_of(state, ports), ledger_of(state, ports)
    update: Update = {}
    if _is_not_about_the_project(state, ledger, calls, ports):
        asked: list[ChatMessage] = [
            {"role": "system", "content": CHAT},
            *ledger["history"],
            {"role": "user", "content": with_reminder(ledger["history"], question_of(ports))},
        ]
        written = _write(asked, [], state, ports, "general")
    elif known := _known(state, ledger, calls, ports):
        written = Written(text=known[0], complete=True, asked=[], thought=False, status=known[1])
    else:
        sections = _sections(state, calls, ports)
        feedback = state["reviews"][-1]["feedback"] if state["reviews"] else ""
        try:
            written = _write(prompt(ledger, *sections, feedback), sections, state, ports)
        except PromptTooLong:
            # Tokens are only estimated, and some text counts far higher.
            ledger = shrunk(ledger, state["reading"]["query"])
            update["ledger"] = ports.keep(ledger)
            written = _write(prompt(ledger, *sections, feedback), sections, state, ports)
    return {**update, "drafts": [*state["drafts"], {"key": ports.keep(written), "checked": None}]}


def _is_not_about_the_project(
    state: State, ledger: Ledger, calls: Sequence[FinishedCall], ports: Ports
) -> bool:
    reading, shows = state["reading"], ledger["shows"]
    if ports.message["piped"]:
        return False
    if reading["kind"] in ("chat", "general"):
        return (shows or 0) < ENOUGH
    if reading["follows_up"] or has_named_subject(calls):
        return False
    has_nothing = absent_names(reading["query"], calls) or not any(one["result"]["ok"] for one in calls)
    if not (is_unshown(reading, ledger, calls) or (reading["kind"] == "explain" and has_nothing)):
        return False
    asked: list[ChatMessage] = [{"role": "user", "content": f"Message: {question_of(ports)}\n\n{IS_GENERAL}"}]
    return (chance_of_yes(ports.complete, "read", asked) or 0) >= SURELY_GENERAL


def _known(
    state: State, ledger: Ledger, calls: Sequence[FinishedCall], ports: Ports
) -> tuple[str, Status] | None:
    """Above all that something is absent: a model that is shown other code makes an answer out of it."""
    reading, results = state["reading"], [done["result"] for done in calls]
    if is_shown_as_printed(reading, calls):
        if reading["kind"] == "definition":
            output = "\n\n".join(map(describe_definitions, calls))
        else:
            output = "" if findings_of(calls) else fenced("\n\n".join(result["output"] for result in results))
        return output, "grounded" if all(result["ok"] for result in results) else "unconfirmed"
    if ports.message["piped"] and not findings_of(calls):
        return None
    if refused := refusal(calls):
        return refused, "unconfirmed"
    if kinds := {found["kind"] for found in findings_of(calls)}:
        # Asked why something fails, with no failure or no code before it, a model invents a bug.
        is_guess = "reproduction" in kinds and not (
            "error" in kinds and any(one["path"] for one in ledger["pieces"])
        )
        return ("", "grounded") if is_guess or not (ledger["pieces"] or state["skill"]) else None
    names = absent_names(reading["query"], calls)
    if is_unshown(reading, ledger, calls) or (names and reading["kind"] in ASK_FOR_A_NAME):
        return not_found(names, calls, ledger)
    return None


def _sections(state: State, calls: Sequence[FinishedCall], ports: Ports) -> list[str]:
    """What follows the evidence."""
    question, absent = question_of(ports), absent_words(calls)
    notes = ports.project_guidance(question)
    findings = clip(describe_findings(_to_explain(findings_of(calls))), ports.settings.context_tokens)
    length = "one sentence" if _sentences(ports) == 1 else f"at most {_sentences(ports)} sentences"
    instruction = INSTRUCTIONS.get(state["reading"]["kind"], EXPLAIN).format(length=length)
    sections = [
        notes and f"From AGENTS.md:\n{notes}",
        findings and f"Findings:\n{findings}",
        f"Question: {question}",
        f"The project never mentions {listed(absent)}."
        if absent_names(state["reading"]["query"], calls)
        else "",
        BESIDE.format(question=beside)
        if (beside := state["reading"].get("beside"))
        else skill_guidance(state, ports) or instruction,
    ]
    return [section for section in sections if section]


def _to_explain(findings: Sequence[Finding]) -> list[Finding]:
    """Lists are in the evidence already, and a small model garbles the counts of a nameless inventory."""
    listed_kinds = ("command", "commit", "reference", "possible_reference", "import", "part")
    rest = [found for found in findings if found["kind"] not in listed_kinds]
    return [found for found in rest if found["name"]] or rest


def _sentences(ports: Ports) -> int:
    return max(ports.settings.context_tokens // EVIDENCE_TOKENS_A_SENTENCE, 1)


def _write(
    messages: list[ChatMessage], asked: list[str], state: State, ports: Ports, status: Status | None = None
) -> Written:
    settings, kind = ports.settings, state["reading"]["kind"]
    if ports.out_of_time():
        return Written(text="", complete=False, asked=asked, thought=False, status=status)
    length = SHORT_REPLY_TOKENS if kind == "look_up" else REPLY_TOKENS_A_SENTENCE * _sentences(ports)
    if status or (kind in ("change", "task") and "beside" not in state["reading"]):
        length *= 3
    elif kind == "diff":
        length += REPLY_TOKENS_A_SENTENCE // 2
    if asked and kind == "look_up" and settings.has_tiny_model:
        messages = [messages[0], *EXAMPLE, *messages[1:]]
    request: ModelRequest = {
        "purpose": "draft",
        "messages": messages,
        "schema": None,
        "temperature": settings.temperature,
        "max_tokens": min(length, settings.window // 4),
    }
    thinks = settings.can_think and (settings.think == "on" or state["after_review"] == "RETRY: think")
    if thinks:
        request["think"] = THINKING_TOKENS
    reply = ports.complete(request)
    text = printable(reply["text"]).strip()
    return Written(text=text, complete=reply["complete"], asked=asked, thought=thinks, status=status)
