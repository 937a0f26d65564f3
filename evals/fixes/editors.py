"""Who works on a case: Handrail, its locating alone, or aider."""

import os
import shlex
import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from handrail.core.edits import keep_edit
from handrail.core.settings import load_settings
from handrail.edits.history import Edits
from handrail.edits.workbench import Workbench
from handrail.graph.agent import Agent
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .case import Case, passes, run

AIDER_SECONDS = 200
"""About what a fix by Handrail may take, with its checks."""


class Result(BaseModel):
    case: str
    seconds: float = 0
    proof: str = ""
    passes: bool = False
    """The shown check, in the real folder, with the edit."""
    is_right: bool = False
    is_undone: bool = True
    model_calls: int = 0
    rank: int | None = None
    """Of the first suspect that holds the fault, from 1. 0 when none does."""
    untraced_rank: int | None = None
    session: str = ""
    answer: str = ""
    diff: str = ""


def by_handrail(case: Case, root: Path, settings: dict[str, Any]) -> Result:
    began = time.monotonic()
    with Agent(root, **settings) as agent:
        report = agent.ask(case.request) if case.request else agent.fix(check=case.check)
    result = Result(
        case=case.name, seconds=time.monotonic() - began, session=report["session"], answer=report["answer"]
    )
    result.model_calls = report["usage"]["model_calls"]
    if report["status"] == "failed":
        raise SystemExit(report["answer"])
    if edit := report["edit"]:
        edits = Edits(root)
        result.proof, result.diff = edit["proof"], edit["diff"]
        edits.apply(edit["id"])
        edits.undo()
        result.is_undone = not run("git status --porcelain", root).stdout
        edits.apply(edit["id"])
        result.passes = passes(case.check, root)
        result.is_right = result.passes and case.judge(root)
    return result


def by_locating(case: Case, root: Path, settings: dict[str, Any]) -> Result:
    """No model is asked. For a request, the rank is among the places that the model would pick from."""
    bench = Workbench(ToolContext(Workspace(root), load_settings(**settings)), keep_edit)
    result = Result(case=case.name)
    if case.fault is None:
        return result
    path, line = case.fault

    def rank(located: Any) -> int:
        holds = [one["path"] == path and one["first"] <= line <= one["last"] for one in located["targets"]]
        return holds.index(True) + 1 if any(holds) else 0

    began = time.monotonic()
    if case.request:
        result.rank = rank(bench.locate_request(case.request, "change"))
    else:
        check = bench.find_check(case.check)
        assert check is not None
        before = bench.run_check({"check": check, "edit": "", "only": [], "seconds": 0})
        failing: Any = {
            "output": before["output"],
            "tests": before["failing"],
            "words": "",
            "check": case.check,
        }
        trace = {"check": check, "edit": "", "only": [], "seconds": 60 + 3 * before["seconds"]}
        result.rank = rank(bench.locate_failure({**failing, "trace": trace}))
        result.untraced_rank = rank(bench.locate_failure({**failing, "trace": None}))
    result.seconds = time.monotonic() - began
    return result


def by_aider(case: Case, root: Path, settings: dict[str, Any]) -> Result:
    """With its own test loop and whole-file edits. It is not confined."""
    message = (
        case.request or f"Fix the source so that the tests pass.\n\n{run(case.check, root).stdout[-3000:]}"
    )
    server = ["--openai-api-base", f"{settings['base_url']}/v1", "--openai-api-key", "none"]
    command = [
        *(os.environ.get("AIDER", "aider"), "--model", f"openai/{settings['model']}", *server),
        *("--test-cmd", case.check, "--auto-test", "--edit-format", "whole", "--message", message),
        *("--yes-always", "--no-auto-commits", "--no-check-update", "--no-analytics", "--no-detect-urls"),
        *("--no-suggest-shell-commands", "--no-show-model-warnings", "--no-gitignore", "--no-pretty"),
    ]
    began = time.monotonic()
    done = run(shlex.join(command), root, AIDER_SECONDS)
    if done.returncode == 127:
        raise SystemExit("aider is not on PATH. Install it with: uv tool install aider-chat")
    result = Result(case=case.name, seconds=time.monotonic() - began, answer=done.stdout[-4000:])
    result.diff, result.passes = run("git diff", root).stdout, passes(case.check, root)
    result.is_right = result.passes and case.judge(root)
    return result


EDITORS = {"handrail": by_handrail, "locating": by_locating, "aider": by_aider}
