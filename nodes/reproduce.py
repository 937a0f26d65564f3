"""Settles the check and its approval, once for the turn, and runs it on the project as it is."""

from ..core.edits import CheckRun
from ..core.ports import Ports
from ..core.state import State, Update
from ..edits.attempts import Attempts, check_call
from ..edits.verdicts import unrun
from ..edits.wording import CONFINED, code, describe_run
from ..tools.permitting import approval_key, in_this_turn
from ..tools.toolbox import POLICY_DENIAL, USER_DENIAL
from .execute import MAX_ALLOWED

REASON = "Run the check on the project as it is"
NO_CHECK = "the project has no tests that I can find"
NO_SANDBOX = "it was approved only for the sandbox, and there is none"
REMEDIES = {
    NO_CHECK: "Name a command with `handrail fix --check COMMAND`, or pipe in the failure.",
    USER_DENIAL: "Allow it, or pass `--commands sandbox` where there is no terminal to ask on.",
}


def reproduce(state: State, ports: Ports) -> Update:
    attempts = Attempts(state, ports)
    editing, answer = attempts.editing, state["pending"] and state["pending"]["answer"]
    check = editing["check"] = editing["check"] or ports.bench.find_check(ports.message.get("check", ""))
    if check is None and editing["located"] and attempts.located["check"]:
        check = editing["check"] = ports.bench.find_check(attempts.located["check"])
    if check is None:
        return _after(unrun(NO_CHECK), attempts, ports)
    call = check_call(check["command"], REASON)
    permission = in_this_turn(check["permission"], state["allowed"], is_planted=False)
    if permission["decision"] == "ask" and answer is None:
        pending = {"call": call, "step": 0, "permission": permission, "answer": None}
        return {**attempts.go("needs approval"), "pending": pending}
    if permission["decision"] == "deny" or answer == "no":
        return _after(
            attempts.note_run(call, unrun(USER_DENIAL if answer else POLICY_DENIAL)), attempts, ports
        )
    if answer == "sandbox" and permission["request"] and CONFINED not in permission["request"]["details"]:
        return _after(attempts.note_run(call, unrun(NO_SANDBOX)), attempts, ports)
    update = _after(attempts.run_check(attempts.trial(), REASON), attempts, ports)
    if answer == "session" and permission["request"]:
        update["allowed"] = [*state["allowed"], approval_key(permission["request"])][-MAX_ALLOWED:]
    return update


def _after(before: CheckRun, attempts: Attempts, ports: Ports) -> Update:
    editing, message = attempts.editing, ports.message
    editing["before"] = ports.keep(before)
    if editing["kind"] != "fix":
        return attempts.go("a change to check")
    name = code(editing["check"]["command"]) if editing["check"] else "The check"
    if before["passed"]:
        where = " in the sandbox" if before["confined"] else " in a copy of the project"
        editing["remark"] = f"{name} {describe_run(before)}{where}, so there is no failure to fix. " + (
            "If the failure comes from another command, name it with `handrail fix --check COMMAND`."
            if message["piped"] or "\n" in message["question"]
            else "To change something anyway, say what it should do."
        )
        return attempts.go("nothing to fix")
    # A failure that the user brought can still be worked on, though nothing will check the result.
    if before["why_not"]:
        why = before["why_not"]
        editing["remark"] = f"{name} was not run: {why.rstrip('.')}. {REMEDIES.get(why, '')}".strip()
        return attempts.go("fails" if message["piped"] or "\n" in message["question"] else "nothing to fix")
    return attempts.go("fails")
