"""The last step of debug-error: what the project's own command showed."""

import re

from ..core.evidence import ToolResult, finding
from .tool import ToolContext
from .traces.diagnosis import Diagnosis, diagnose_all
from .traces.places import ProjectSources
from .traces.reading import failures_of
from .traces.report import report

# Addresses, folders and counts differ from one run or machine to the next.
_VARYING = re.compile(r"0x[0-9a-f]+|\S*[/\\]|\d+|\. Did you mean.*|\W")


def compare_runs(context: ToolContext) -> ToolResult:
    """Say whether the command that was run gave the error that the user reported."""
    results = {done["call"]["tool"]: done["result"] for done in context.earlier}
    project = ProjectSources(context)
    told, run = results.get("diagnose_error"), results.get("run_command")
    reported = diagnose_all((told and failures_of(told)) or [], project)
    failures = run and failures_of(run)
    seen = diagnose_all(failures or [], project)
    same = [new for new in seen if any(_is_same(old, new) for old in reported)]
    if run is None and any(one.failure.stage == "check" for one in reported):
        verdict = "not tried: the error is from a linter or type checker, and only tests and builds are run"
    elif run is None:
        verdict = "not tried: no test or build command was found in the project"
    elif failures is None:
        # The command's own finding already says why it was not run.
        verdict = "" if reported else "not tried: the command was not run"
    elif same:
        verdict = "the same error came back"
    elif run["ok"]:
        verdict = "the error did not come back: the command passed" if reported else "nothing failed"
    elif seen:
        verdict = "the error did not come back: the command gave a different one" if reported else ""
    else:
        verdict = "unknown: the command did not pass, but its output holds no error that could be read"
    if failures is None and not reported:
        verdict += ". Paste or pipe the error's output to have it read"
    # The same error is reported again only if the run shows where it is and the user's text did not.
    is_placed = any(old.origin.places and not old.failure.test_path for old in reported)
    verdicts = [finding("reproduction", "", verdict)] if verdict else []
    return report(
        [] if same and is_placed else same or seen, project, "There was no run to compare.", verdicts
    )


def _is_same(old: Diagnosis, new: Diagnosis) -> bool:
    old, new = old.origin, new.origin
    before, after = (one.places[0] if one.places else None for one in (old, new))
    # pytest's summary names the test, and not the line.
    is_summary = not old.failure.frames and bool(old.failure.test_path)
    if is_summary and old.failure.test.replace("::", ".") != new.failure.test.replace("::", "."):
        return False
    if (
        before
        and after
        and not is_summary
        and (before.source is not after.source or (before.line != after.line and before.code))
    ):
        return False
    # A trace that was cut short has a place, but no name or message.
    names = {one.failure.name.rpartition(".")[2] for one in (old, new)}
    if len(names) > 1 and old.failure.name.lower() != "error":
        return False
    told, seen = (_VARYING.sub("", one.failure.message.partition("\n")[0]) for one in (old, new))
    is_alike = told.startswith(seen) or seen.startswith(told)
    return is_alike or (old.failure.name == "error" and bool(before and after))
