"""Runs the check on the staged attempt: the failing tests first, and the whole check last."""

from ..core.edits import CheckRun, Staged
from ..core.ports import Ports
from ..core.state import AttemptResult, EditRoute, State, Update
from ..edits.attempts import Attempts
from ..edits.runners import MAX_NARROWED
from ..edits.verdicts import SLOWER, SPARE_SECONDS, judge, named_tests

PASSES_WITHOUT = "it is flaky: it also passed without the edit"
FAILS_WITH = "it is flaky: it failed when it was run again"
NOT_REACHED = "the check does not read the changed files in the temporary copy"


def check(state: State, ports: Ports) -> Update:
    attempts = Attempts(state, ports)
    made, before = attempts.editing["attempts"], attempts.before
    assert before is not None
    if before["why_not"]:
        made[-1] = {**made[-1], "note": before["why_not"]}
    else:
        result, note, after = _try(attempts.proposal_of(made[-1])["staged"], before, attempts, ports)
        made[-1] = {**made[-1], "result": result, "note": note, "run": ports.keep(after)}
    attempts.announce_last()
    return attempts.go(_route(before, attempts))


def _try(
    staged: Staged, before: CheckRun, attempts: Attempts, ports: Ports
) -> tuple[AttemptResult, str, CheckRun]:
    kind, edit, so_far = attempts.editing["kind"], staged["id"], attempts.so_far or before
    number = len(attempts.editing["attempts"])
    only = so_far["failing"][:MAX_NARROWED] if kind == "fix" and so_far["can_narrow"] else []
    if only:
        trial = attempts.trial(edit, only, SLOWER * so_far["seconds"] + SPARE_SECONDS)
        after = attempts.run_check(trial, f"Run the failing tests on attempt {number}")
        if after["timed_out"] or set(only) <= set(after["failing"]):
            return (
                ("cut short", "it may loop for ever", after) if after["timed_out"] else ("fails", "", after)
            )
    after = attempts.run_check(attempts.trial(edit), f"Run the whole check on attempt {number}")
    result, note = judge(kind, before, so_far, after, staged["changes_tests"])
    if result == "proved":
        only = before["failing"][:MAX_NARROWED] if before["can_narrow"] else []
        slowest = max(after["seconds"], 0 if before["timed_out"] else before["seconds"])
        steadiness = ports.bench.repeat_check(attempts.trial(edit, only, SLOWER * slowest + SPARE_SECONDS))
        if steadiness != "steady":
            return (
                ("flaky", PASSES_WITHOUT, after)
                if steadiness == "passes without"
                else ("fails", FAILS_WITH, after)
            )
    # Nothing else shows that the copy's files were read, or that a new test was.
    is_unsure = not after["confined"] or (kind == "write_test" and not after["tally"])
    if result == "passes" and is_unsure and not ports.bench.check_reaches(attempts.trial(edit)):
        return (
            "unchecked",
            NOT_REACHED if not after["confined"] else "the check does not run the new test",
            after,
        )
    return result, note, after


def _route(before: CheckRun, attempts: Attempts) -> EditRoute:
    last = attempts.editing["attempts"][-1]
    if last["result"] not in ("better", "fails", "cut short") or not attempts.may_go_on():
        return "passes, or cap"
    if last["result"] == "fails" and attempts.is_as_asked(last):
        return "passes, or cap"
    if last["result"] != "better":
        return "RETRY: still fails"
    after, wanted = attempts.run_of(last), named_tests(before["failing"], attempts.request)
    is_done = wanted and after and set(wanted).isdisjoint(after["failing"])
    return "passes, or cap" if is_done else "some tests mended"
