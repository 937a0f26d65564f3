"""Keeps the best attempt in the journal, and settles whether it is applied."""

from ..core.edits import Edit
from ..core.ports import Ports
from ..core.state import State, Update
from ..core.text import clip, printable
from ..edits.attempts import Attempts
from ..edits.summary import summarize
from ..edits.verdicts import BEST_FIRST

HINT_CHARS = 400
MAY_BE_A_QUESTION = "The message may be a question, so the edit waits for your word."


def offer(state: State, ports: Ports) -> Update:
    attempts = Attempts(state, ports)
    editing, best, policy = attempts.editing, attempts.best, ports.settings.edits
    candidates = [attempts.proposal_of(one)["staged"]["id"] for one in attempts.current]
    if best is None:
        editing["edit"] = None
        ports.bench.keep(None, "", candidates)
        return attempts.go("not applied")
    staged, proof = attempts.proposal_of(best)["staged"], BEST_FIRST[best["result"]]
    command = editing["check"]["command"] if editing["check"] else None
    edit: Edit = {
        "id": staged["id"],
        "diff": staged["diff"],
        "check": command,
        "proof": proof,
        "applied": False,
    }
    ports.bench.keep(edit, attempts.title(), candidates)
    editing["edit"], editing["remark"] = edit, ""
    is_sound = proof != "failed" and best["result"] != "flaky"
    if policy == "always" and is_sound and editing["is_certain"]:
        return attempts.go("apply")
    if policy == "never" or (policy == "always" and not is_sound):
        return attempts.go("not applied")
    answer = ports.bench.ask(
        {"edit": edit, "summary": summarize(attempts, best), "can_retry": not attempts.is_by_code}
    )
    if answer["choice"] == "retry":
        hint = clip(printable(answer.get("hint", "")).strip(), HINT_CHARS)
        editing["hints"] = [*editing["hints"], hint] if hint else editing["hints"]
        editing["since"], editing["edit"] = len(editing["attempts"]), None
        return attempts.go("again, with a hint")
    if policy == "always" and answer["choice"] == "keep":
        editing["remark"] = MAY_BE_A_QUESTION
    return attempts.go("apply" if answer["choice"] == "apply" else "not applied")
