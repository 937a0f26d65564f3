"""How much evidence the model is shown: the best piece or two, and more while they do not show the answer."""

from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall, text_evidence
from ..core.findings import findings_of
from ..core.ports import Ports
from ..core.state import Reading, State
from ..core.text import clip_middle, estimate_tokens
from ..models.odds import chance_of_yes
from .absence import absent_names
from .following import followed, is_followed
from .ledger import Ledger, candidates, extended, prompt, value_lines
from .memory import earlier_turns, told
from .pieces import tokens, wrapped
from .steps import is_terse, queries_of, reads_named_symbol
from .values import corrections, settling_lines

QUESTION_CHARS = 1200
# The share of the budget that is shown, and the model's chance that it shows the answer below which the next
# stage follows. Other kinds of message are shown their evidence at once.
ENOUGH = 0.9
STAGES = {
    "look_up": ((0.13, ENOUGH), (0.4, 0.7), (0.7, 0)),
    "explain": ((0.25, 0.97), (0.6, 0.8), (1.0, 0)),
    "general": ((0.15, 0),),
}
WHOLE_SHARE = 0.6
FURTHER_SHARE = 0.3
FOLLOWED_TOKENS = 160
# Of a look-up's stage. No piece fills it alone, since the best one often only leads to the value.
ONE_PIECE_SHARE = 0.7
OVERRUN = 1.5
PREMISE_SHARE = 0.3
# What the smallest models give any evidence, so they are not asked.
EVEN_ODDS = 0.45
PLAINLY_EXPLAIN = 0.55
THIN = 0.4
SHORT = 0.25
GAUGE = "Can the question be answered from the code above?"


def question_of(ports: Ports) -> str:
    """The message as prompts end with it. The whole of a long one is evidence."""
    return clip_middle(ports.message["question"], QUESTION_CHARS)


def gathered(
    ledger: Ledger, calls: Sequence[FinishedCall], state: State, ports: Ports, *, gauge: bool
) -> Ledger:
    """The ledger with the best of the calls that it has not drawn on yet."""
    reading, budget = state["reading"], ports.settings.context_tokens
    fresh = calls[ledger["calls"] :]
    # Where git has been asked, the code only said which lines to ask about.
    commits = [done for done in fresh if reading["kind"] == "history" and done["result"]["findings"]]
    found = candidates(commits or fresh, whole=reading["kind"] == "explain")
    own = [[piece] for piece in (*given(state, ports), *corrections(calls))]
    offered = [*own, *found]
    stages = STAGES.get(reading["kind"], ()) if gauge and not ports.message["piped"] else ()
    most = room(ledger, ports)
    ledger = {**ledger, "calls": len(calls)}

    def grown(enough: float, limit: float, each: float = most) -> Ledger:
        return extended(
            ledger, offered, reading["query"], enough=int(enough), most=int(min(limit, most)), each=int(each)
        )

    questions = 1 if reading["follows_up"] else len(queries_of(reading))

    def spread(size: float) -> Ledger:
        more = grown(size, size * OVERRUN, size * ONE_PIECE_SHARE / questions)
        return extended(more, value_lines(fresh), reading["query"], enough=most, most=most)

    if used := tokens(ledger["pieces"]):
        if fresh and all(map(is_followed, fresh)):
            limit = min(used + FOLLOWED_TOKENS, most)
            more = extended(ledger, followed(fresh), reading["query"], enough=limit, most=limit)
        else:
            more = grown(used + budget * FURTHER_SHARE, used + budget * WHOLE_SHARE)
        return _gauged(more, ports) if stages and more != ledger else more
    if reading["kind"] == "premise":
        # The gauge says "no" just where the code contradicts the question.
        return spread(budget * PREMISE_SHARE)
    if not stages:
        # Findings say most of it, and what the user brought in is to be seen whole.
        size = budget * (WHOLE_SHARE if findings_of(calls) and reading["kind"] != "diff" else 1)
        return grown(size, size)
    # What is worded as a wish for an explanation seldom wants just a value.
    is_lenient = reading["kind"] == "look_up" or reading["follows_up"]
    if (
        not own
        and _may_want_a_value(reading, ports)
        and (lines := settling_lines(reading, calls, is_lenient=is_lenient))
    ):
        # Among others like it, a small model takes the wrong line.
        alone = [[line] for line in lines]
        ledger = _gauged(extended(ledger, alone, reading["query"], enough=most, most=most), ports)
        if ports.settings.has_tiny_model or (ledger["shows"] or 0) >= stages[0][1]:
            return ledger
    if ports.settings.has_tiny_model and questions == 1 and not own and any(map(reads_named_symbol, calls)):
        # Other code would only hide it.
        return _gauged(grown(1, budget), ports)
    # A pinned file and the last answer's evidence come on top of what each question in the message needs.
    times = questions + len(state["pins"]) + reading["follows_up"] / 2
    # More code will not show a name that the project lacks.
    for share, bar in stages[:1] if absent_names(reading["query"], calls) else stages:
        size = budget * min(share * times, 1)
        # A value is read off a few lines, and an explanation needs its function whole.
        more = grown(size, max(size, budget * WHOLE_SHARE)) if reading["kind"] == "explain" else spread(size)
        if more != ledger or ledger["shows"] is None:
            ledger = _gauged(more, ports)
        if ledger["shows"] is None or ledger["shows"] >= bar:
            break
    return ledger


def _may_want_a_value(reading: Reading, ports: Ports) -> bool:
    if reading["kind"] != "explain":
        return True
    if reading["follows_up"] and is_terse(reading["own"]):
        return True
    scores = {one["name"]: one["score"] for one in ports.message_kinds(reading["own"])}
    return scores["explain"] < PLAINLY_EXPLAIN


def given(state: State, ports: Ports) -> list[Evidence]:
    """What the user supplied. A skill's steps have read the piped text already."""
    question, piped = ports.message["question"], ports.message["piped"]
    pieces = told(earlier_turns(state, ports), question)
    if state["skill"] is None and len(question) > QUESTION_CHARS:
        pieces.append(text_evidence("input", "The whole message", wrapped(question)))
    if piped and not (state["skill"] and state["calls"]):
        pieces.append(text_evidence("input", "The piped text", wrapped(piped.strip("\n"))))
    return pieces


def room(ledger: Ledger, ports: Ports) -> int:
    """The tokens that pieces may take, leaving the rest of the window for the question and the reply."""
    frame = sum(estimate_tokens(message["content"]) for message in ledger["history"])
    return ports.settings.window * 3 // 5 - frame - 2 * estimate_tokens(question_of(ports))


def _gauged(ledger: Ledger, ports: Ports) -> Ledger:
    if not ledger["pieces"]:
        return {**ledger, "shows": 0.0}
    if ports.settings.has_tiny_model:
        return {**ledger, "shows": EVEN_ODDS}
    if ports.out_of_time():
        return ledger
    asked = prompt(ledger, f"Question: {question_of(ports)}", GAUGE)
    return {**ledger, "shows": chance_of_yes(ports.complete, "gauge", asked)}
