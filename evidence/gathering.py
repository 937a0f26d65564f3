"""How much evidence the model is shown: the best piece or two, and more while they do not show the answer."""

from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall, text_evidence
from ..core.ports import Ports
from ..core.state import State
from ..core.text import clip_middle, estimate_tokens
from ..models.odds import chance_of_yes
from .ledger import Ledger, candidates, extended, prompt
from .memory import earlier_turns, told
from .pieces import tokens

QUESTION_CHARS = 1200
# The share of the budget that is shown first. Other kinds of message get all of it at once.
FIRST_SHARE = {"look_up": 0.2, "general": 0.2, "explain": 0.45}
FURTHER_SHARE = 0.5
# The model's chance that the evidence shows the answer.
ENOUGH = 0.9
THIN = 0.4
SHORT = 0.25
ABSENT = 0.1
GAUGE = "Can the question be answered from the code above?"


def question_of(ports: Ports) -> str:
    """The message as prompts end with it. The whole of a long one is evidence."""
    return clip_middle(ports.message["question"], QUESTION_CHARS)


def gathered(
    ledger: Ledger, calls: Sequence[FinishedCall], state: State, ports: Ports, *, gauge: bool
) -> Ledger:
    """The ledger with the best of the calls that it has not drawn on yet."""
    reading, budget = state["reading"], ports.settings.context_tokens
    offered = [*([piece] for piece in given(state, ports)), *candidates(calls[ledger["calls"] :])]
    if ledger["pieces"]:
        budget = tokens(ledger["pieces"]) + int(budget * FURTHER_SHARE)
    budget = min(budget, room(ledger, ports))
    gauge = gauge and reading["kind"] in FIRST_SHARE and not ports.message["piped"]
    ledger = {**ledger, "calls": len(calls)}
    if gauge and not ledger["pieces"]:
        first = int(budget * FIRST_SHARE[reading["kind"]])
        # A value is read off a few lines, and an explanation needs its function whole.
        most = budget if reading["kind"] == "explain" else first + first // 4
        must_see = len(state["pins"]) + reading["follows_up"]
        ledger = _gauged(
            extended(
                ledger,
                offered,
                reading["query"],
                enough=first * (1 + must_see),
                most=min(budget, most * (1 + must_see)),
            ),
            ports,
        )
        if (ledger["shows"] or 0) >= ENOUGH or reading["kind"] == "general":
            return ledger
    more = extended(ledger, offered, reading["query"], enough=budget, most=budget)
    return _gauged(more, ports) if gauge and more["pieces"] != ledger["pieces"] else more


def given(state: State, ports: Ports) -> list[Evidence]:
    """What the user supplied. A skill's steps have read the piped text already."""
    question, piped = ports.message["question"], ports.message["piped"]
    pieces = told(earlier_turns(state, ports), question)
    if state["skill"] is None and len(question) > QUESTION_CHARS:
        pieces.append(text_evidence("input", "The whole message", question))
    if piped and not (state["skill"] and state["calls"]):
        pieces.append(text_evidence("input", "The piped text", piped.strip("\n")))
    return pieces


def room(ledger: Ledger, ports: Ports) -> int:
    """The tokens that pieces may take, leaving the rest of the window for the question and the reply."""
    frame = sum(estimate_tokens(message["content"]) for message in ledger["history"])
    return ports.settings.window * 3 // 5 - frame - estimate_tokens(question_of(ports))


def _gauged(ledger: Ledger, ports: Ports) -> Ledger:
    if not ledger["pieces"]:
        return {**ledger, "shows": 0.0}
    if ports.out_of_time():
        return ledger
    asked = prompt(ledger, f"Question: {question_of(ports)}", GAUGE)
    return {**ledger, "shows": chance_of_yes(ports.complete, "gauge", asked)}
