"""What the user is told of an edit: at the question, and as the turn's answer."""

from ..core.edits import CheckRun, Proof
from ..core.evidence import Source
from ..core.findings import describe_findings
from ..core.ports import Ports
from ..core.report import Outcome, Status
from ..core.state import Attempt, State
from ..core.text import fenced
from .attempts import Attempts
from .wording import code, describe_attempt, describe_fate, describe_place, describe_run, list_tests

MAX_SUSPECTS = 3
STATUSES: dict[Proof, Status] = {
    "proved": "grounded",
    "passes": "grounded",
    "failed": "unconfirmed",
    "unchecked": "unchecked",
}
UNCONFINED = "There is no sandbox here, so the check ran in a temporary copy and was not confined."
NOT_RIGHT_YET = "A passing check does not make a change right, so read it."
OUT_OF_TIME = "The turn reached its time cap (--max-seconds)."


def summarize(attempts: Attempts, best: Attempt) -> str:
    proposal, before, after = attempts.proposal_of(best), attempts.before, attempts.run_of(best)
    speaker = "The model says: " if best["maker"] == "model" else ""
    parts = [proposal["cause"] and speaker + proposal["cause"], *proposal["staged"]["notes"]]
    check = attempts.editing["check"]
    if not (check and before and after) or best["result"] == "unchecked":
        return _joined([*parts, f"This edit was not checked: {best['note'].rstrip('.')}."])
    parts.append(
        f"Check {code(check['command'])}{' (sandboxed)' if after['confined'] else ''}:\n"
        f"- before: {describe_run(before)}\n"
        f"- after: {describe_attempt(best, after).removeprefix('the check ')}"
    )
    if best["result"] in ("proved", "passes", "flaky"):
        is_test_changed = proposal["staged"]["changes_tests"] and attempts.editing["kind"] != "write_test"
        parts.append(("It changes tests or their settings. " if is_test_changed else "") + NOT_RIGHT_YET)
    else:
        parts = [_verdict(attempts, best), *parts, *_comparison(attempts, before, after), *_tried(attempts)]
    return _joined([*parts, "" if after["confined"] else UNCONFINED])


def edit_outcome(state: State, ports: Ports) -> Outcome:
    attempts = Attempts(state, ports)
    editing, best, before = attempts.editing, attempts.best, attempts.before
    edit, located = editing["edit"], attempts.located if editing["located"] else None
    findings = located["findings"] if located else []
    if edit and best:
        status, targets = (
            STATUSES[edit["proof"]],
            [one["target"] for one in attempts.proposal_of(best)["rewrites"]],
        )
        parts = [summarize(attempts, best), f"{editing['remark']} {describe_fate(edit)}".strip()]
    else:
        status = "grounded" if editing["kind"] == "fix" and before and before["passed"] else "unconfirmed"
        targets = located["targets"][:MAX_SUSPECTS] if located else []
        is_unread = editing["kind"] == "fix" and located and not (findings or targets)
        parts = [
            editing["remark"],
            fenced(located["failure"]) if located and is_unread else "",
            *_tried(attempts),
            "No file was changed.",
        ]
    is_late = not (edit and edit["proof"] != "failed") and attempts.current and ports.out_of_time()
    sources = [
        Source(path=one["path"], line=one["first"], text=one["text"].partition("\n")[0].strip())
        for one in targets
        if one["text"] and not (edit and edit["applied"])
    ]
    answer = _joined([describe_findings(findings), *parts, OUT_OF_TIME if is_late else ""])
    return {"answer": answer, "status": status, "findings": findings, "sources": sources, "claims": []}


def _verdict(attempts: Attempts, best: Attempt) -> str:
    if best["result"] == "as before":
        return "The check does not pass, and did not before this edit."
    if best["result"] == "fails" and attempts.is_as_asked(best):
        return "The edit only sets the value. Tests fail with it, and may expect the old one."
    return "No attempt made the check pass." + (
        " This one came closest." if len(attempts.current) > 1 else ""
    )


def _comparison(attempts: Attempts, before: CheckRun, after: CheckRun) -> list[str]:
    old, new = before["failing"], after["failing"]
    has_finished = new and not after["timed_out"]
    mended = [test for test in old if test not in new] if has_finished and attempts.base else []
    groups = {
        "Pass now": mended,
        "Failed before, and still do": [test for test in new if test in old],
        "Fail now, and were not reported before": [test for test in new if test not in old],
    }
    lines = [f"{title}: {list_tests(tests)}." for title, tests in groups.items() if tests]
    return [*lines, fenced(after["failure"]) if after["failure"] != before["failure"] else ""]


def _tried(attempts: Attempts) -> list[str]:
    if attempts.is_by_code or not attempts.current:
        return []
    suspects = ", ".join(code(describe_place(one)) for one in attempts.located["targets"][:MAX_SUSPECTS])
    tried = [
        f"{number}. {code(one['place'])}: {describe_attempt(one, attempts.run_of(one))}"
        for number, one in enumerate(attempts.current, attempts.editing["since"] + 1)
    ]
    where = f"The fault seems to be in {suspects}." if attempts.editing["kind"] == "fix" else ""
    return [where, "\n".join(["Tried:", *tried])]


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts))
