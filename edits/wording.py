"""Runs and attempts in words. Passing tests do not make a change right, and nothing here says so."""

from collections.abc import Sequence

from ..core.edits import CheckRun, Edit, Proof, Target
from ..core.state import Attempt
from ..core.text import clip, fence_for
from ..tools.commands.visible import with_hidden_spelled_out
from .runners import name_of_test

MAX_LISTED = 4
CONFINED = "It runs in the sandbox: no network, and writes are thrown away."
NO_PLACE = "I found no place in the project that this is about. Name the file or the function to change."
PROOFS: dict[Proof, str] = {
    "proved": "the check failed before and passes after, and no test was changed",
    "passes": "the check passes with it, but does not show that it was needed",
    "failed": "the check does not pass with it",
    "unchecked": "no check could run",
}


def code(text: str) -> str:
    text = " ".join(text.split())
    fence, padding = fence_for(text, 1), " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def describe_place(target: Target) -> str:
    if target["shape"] in ("end", "file"):
        return target["path"]
    last = f"-{target['last']}" if target["last"] > target["first"] else ""
    return f"{target['path']}:{target['first']}{last} {target['name']}".strip()


def describe_run(run: CheckRun) -> str:
    tally = run["tally"]
    counts = (
        [f"{tally[name]} {name}" for name in ("failed", "passed", "skipped") if tally[name]] if tally else []
    )
    if not counts or not tally or not (run["passed"] or tally["failed"]):
        return run["outcome"]
    return f"{'passed' if run['passed'] else 'failed'} ({', '.join(counts)})"


def describe_attempt(attempt: Attempt, run: CheckRun | None) -> str:
    if attempt["result"] == "unchecked":
        return f"not checked: {attempt['note']}"
    if run is None:
        return attempt["note"].rstrip(".")
    said = f"the check {describe_run(run)}"
    return f"{said}{', but' if run['passed'] else ':'} {attempt['note']}" if attempt["note"] else said


def describe_fate(edit: Edit) -> str:
    """The sentence that ends an edit's answer."""
    if edit["applied"]:
        return f"Applied. `handrail edits undo {edit['id']}` takes it back."
    return f"Not applied. `handrail edits apply {edit['id']}` applies it."


def diff_lines(diff: str) -> list[str]:
    """For the eye, so that nothing in a line can hide."""
    text = diff.replace("\r\n", "\n").replace("\ufeff", "").removesuffix("\n")
    return list(map(with_hidden_spelled_out, text.split("\n")))


def list_tests(tests: Sequence[str]) -> str:
    more = f" and {len(tests) - MAX_LISTED} more" if len(tests) > MAX_LISTED else ""
    return ", ".join(code(clip(name_of_test(test), 100)) for test in tests[:MAX_LISTED]) + more
