"""Ralph: the checks in code, then the model's odds. Gives `OK` or `RETRY`, with feedback."""

from ..core.events import Reviewed
from ..core.ports import Ports
from ..core.report import Review
from ..core.state import AfterReview, State, Update
from ..core.text import clip
from ..evidence.absence import listed
from ..evidence.gathering import ENOUGH, THIN
from ..evidence.ledger import Ledger, ledger_of
from ..evidence.steps import FURTHER, step
from ..evidence.values import lone_lines, tells_values
from ..review.judging import checked, judge
from ..review.statements import TRUSTED, Written, worth

# In evidence tokens, which follow the model and the machine. A 3B model on a processor thinks for half a
# minute, and seldom mends its answer.
THINKING_PAYS_FROM = 2000
SURELY_SHOWN = 0.995
UNFINISHED = "Finish the answer within the length."
DOUBTED = "Check each condition in the code before you answer."


def review(state: State, ports: Ports) -> Update:
    written: Written = ports.kept(state["drafts"][-1]["key"])
    if ports.settings.review == "off":
        return {"after_review": "OK"}
    verdict: Review = {"verdict": "OK", "by": "checks", "feedback": ""}
    update: Update = {"after_review": "OK"}
    if written["status"] is None:
        ledger = ledger_of(state, ports)
        statements = checked(written, ledger, ports)
        if worth(statements) < 0:
            invented = statements[0]["faults"] if statements else []
            feedback = (
                f"Do not mention {listed(invented)}: the code does not show it." if invented else UNFINISHED
            )
            verdict = {"verdict": "RETRY", "by": "checks", "feedback": clip(feedback, 300)}
        elif (
            _needs_judging(state, written, ledger, ports)
            and (chance := judge(statements, written, ledger, ports)) is not None
        ):
            is_trusted = worth(statements) >= TRUSTED
            verdict = {
                "verdict": "OK" if is_trusted else "RETRY",
                "by": "model",
                "feedback": "" if is_trusted else DOUBTED,
                "chance": chance,
            }
        update["drafts"] = [*state["drafts"][:-1], {**state["drafts"][-1], "checked": ports.keep(statements)}]
        if verdict["verdict"] == "RETRY":
            update["after_review"] = _remedy(verdict, ledger, state, ports)
        if update["after_review"] == "RETRY: evidence missing":
            update["steps"] = [*state["steps"], step(FURTHER, choices=1)]
    ports.emit(Reviewed(verdict))
    return {**update, "reviews": [*state["reviews"], verdict]}


def _needs_judging(state: State, written: Written, ledger: Ledger, ports: Ports) -> bool:
    """A value that was read off evidence which surely shows it is settled by the checks."""
    lines = lone_lines(ledger)
    least = ENOUGH if lines and tells_values(written["text"], lines) else SURELY_SHOWN
    is_settled = state["reading"]["kind"] == "look_up" and (ledger["shows"] or 0) >= least
    return ports.settings.review == "model" or (ports.settings.review == "auto" and not is_settled)


def _remedy(verdict: Review, ledger: Ledger, state: State, ports: Ports) -> AfterReview:
    """Each is tried once: drawing the same lot again mends nothing."""
    settings = ports.settings
    if len(state["drafts"]) >= settings.max_reviews:
        return "review cap"
    if ports.out_of_time():
        return "time cap"
    is_thin = ledger["shows"] is not None and ledger["shows"] < THIN
    if is_thin and settings.max_tool_calls and all(one["text"] != FURTHER for one in state["steps"]):
        return "RETRY: evidence missing"
    if verdict["by"] == "checks":
        has_rewritten = any(one["verdict"] == "RETRY" and one["by"] == "checks" for one in state["reviews"])
        return "gave up" if has_rewritten else "RETRY: rewrite"
    has_thought = any(ports.kept(one["key"])["thought"] for one in state["drafts"])
    is_worth_it = settings.think == "auto" and settings.context_tokens >= THINKING_PAYS_FROM
    may_think = settings.can_think and is_worth_it and not (has_thought or is_thin)
    return "RETRY: think" if may_think else "gave up"
