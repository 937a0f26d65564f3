"""What a check's runs say about an attempt. Code alone decides this."""

import re
from collections.abc import Sequence

from ..core.edits import CheckRun, EditKind, Proof
from ..core.state import AttemptResult
from .runners import name_of_test

BEST_FIRST: dict[AttemptResult, Proof] = {
    "proved": "proved",
    "passes": "passes",
    "flaky": "passes",
    "unchecked": "unchecked",
    "better": "failed",
    "as before": "failed",
    "fails": "failed",
    "cut short": "failed",
}
SPARE_SECONDS = 10
SLOWER = 3
"""A run that takes this many times as long as the whole check did is taken to loop."""
ENDED_EARLY = "the run ended early, or skipped tests that it ran before"
TEST_NOT_RUN = "the check did not run the new test"


def judge(
    kind: EditKind, before: CheckRun, so_far: CheckRun, after: CheckRun, changes_tests: bool
) -> tuple[AttemptResult, str]:
    """`so_far` is the run of the attempt that this one builds on, or else `before`."""
    if after["why_not"]:
        return "unchecked", after["why_not"]
    if after["timed_out"]:
        return "cut short", "it may loop for ever"
    has_new_test = not (before["tally"] and after["tally"]) or _passed(after) > _passed(before)
    if after["passed"]:
        if kind == "write_test" and not has_new_test:
            return "fails", TEST_NOT_RUN
        if not changes_tests and _ended_early(before, after):
            return "cut short", ENDED_EARLY
        return ("passes" if before["passed"] or changes_tests else "proved"), ""
    if kind == "fix":
        return ("better" if _is_progress(so_far, after) else "fails"), ""
    is_no_worse = after["failing"] and set(after["failing"]) <= set(before["failing"])
    is_same = not before["passed"] and not after["failing"] and after["failure"] == before["failure"]
    return (
        "as before" if (is_no_worse or is_same) and (has_new_test or kind != "write_test") else "fails"
    ), ""


def unrun(why: str) -> CheckRun:
    return {
        "why_not": why,
        "passed": False,
        "timed_out": False,
        "outcome": f"not run: {why}",
        "seconds": 0,
        "output": "",
        "tally": None,
        "failing": [],
        "can_narrow": False,
        "failure": "",
        "confined": True,
    }


def named_tests(tests: Sequence[str], words: str) -> list[str]:
    said = set(re.findall(r"\w+", words))
    return [
        test
        for test in tests
        if said.intersection(re.findall(r"\btest_\w+|\b[Tt]est[A-Z]\w*", name_of_test(test))[-1:])
    ]


def _passed(run: CheckRun) -> int:
    return run["tally"]["passed"] if run["tally"] else 0


def _ended_early(before: CheckRun, after: CheckRun) -> bool:
    then, now = before["tally"], after["tally"]
    if then is None or now is None:
        return then is not None
    mended = min(then["failed"], len(before["failing"]))
    skips_more = now["skipped"] > then["skipped"] and now["passed"] <= then["passed"]
    return now["passed"] < max(then["passed"] + mended, 1) or skips_more


def _is_progress(before: CheckRun, after: CheckRun) -> bool:
    then, now = before["tally"], after["tally"]
    if then is None or now is None:
        return then is now and bool(after["failing"]) and set(after["failing"]) < set(before["failing"])
    # A run that stops at its first failure, or at an import, says nothing of the tests beyond it.
    got_further = now["passed"] + now["failed"] > then["passed"] + then["failed"]
    return now["passed"] > then["passed"] and (got_further or set(after["failing"]) <= set(before["failing"]))
