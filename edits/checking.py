"""Running the check on a throw-away view of the project, with or without a candidate."""

import json
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ..core.approvals import Permission
from ..core.edits import Check, CheckRun, Steadiness, TracedLines, Trial
from ..core.errors import ToolError
from ..core.findings import describe_finding
from ..core.text import clip_middle
from ..index.symbols.languages import language_of
from ..tools.commands.environment import command_environment
from ..tools.commands.missing_programs import missing_programs
from ..tools.commands.private_files import private_files
from ..tools.commands.process import Run, why_it_cannot_run
from ..tools.commands.sandbox import NoSandbox, Sandbox, SandboxFault, find_sandbox
from ..tools.commands.scripts import what_it_runs
from ..tools.commands.visible import spell_out, warnings_about
from ..tools.project.commands import command_of
from ..tools.project.layout import Project
from ..tools.run_command import describe_outcome, masked_run
from ..tools.tool import ToolContext
from ..tools.toolbox import POLICY_DENIAL
from ..tools.traces.places import ProjectSources
from ..tools.traces.reading import read_failures
from .applying import write_as
from .copying import run_in_copy
from .diffs import FileChange
from .failures import describe_failure
from .guard import writable_place
from .injecting import INJECTED, injected
from .journal import Journal
from .runners import Command, failing_tests, narrowed, read_tally, reports_failures, traceable_names
from .verdicts import unrun
from .wording import CONFINED

OUTPUT_CHARS = 40_000
MAX_REPEATS = 4
REPEAT_SECONDS = 6
"""No further round of repeats starts after this long."""
RUNNER_OPTIONS = "PYTEST_ADDOPTS"
TRACED_TESTS = "CHECK_TRACED_TESTS"
NOT_FOUND = (126, 127)
RUNS_MODEL_CODE = (
    "It runs on each of this turn's attempts, failing tests first, so it runs code that the model wrote."
)
UNCONFINED = "It runs in a temporary copy of the project, with your rights, and is not confined."


class Probe(NamedTuple):
    passed: bool
    failing: list[str]


class Checker:
    def __init__(self, context: ToolContext, journal: Journal) -> None:
        self._context, self._journal, self._root = context, journal, context.workspace.root

    @cached_property
    def _project(self) -> Project:
        return Project(self._context.workspace, self._context.stop)

    @cached_property
    def _sandbox(self) -> Sandbox | NoSandbox:
        try:
            return find_sandbox(self._root)
        except NoSandbox as error:
            return error

    def find(self, command: str) -> Check | None:
        try:
            found = command or command_of(self._project, "test")
        except ToolError:
            return None
        return {"command": found, "permission": self._permission(found)} if found else None

    def run(self, trial: Trial) -> CheckRun:
        return self._run(trial, self._changes(trial))

    def repeat(self, trial: Trial) -> Steadiness:
        deadline = time.monotonic() + REPEAT_SECONDS
        for repeat in range(MAX_REPEATS):
            passes = self._run(trial, [])["passed"]
            if passes and trial["only"] and not repeat:
                # Some tests fail only after others have run.
                return self.repeat({**trial, "only": []})
            if passes:
                return "passes without"
            if not self.run(trial)["passed"]:
                return "fails with"
            if time.monotonic() > deadline:
                break
        return "steady"

    def reaches(self, trial: Trial) -> bool:
        """With the candidate's code made unreadable, a check that still passes does not read it."""
        code = [one for one in self._changes(trial) if language_of(one.path)]
        return not code or not self._run(trial, [one._replace(after=b")]}\n") for one in code])["passed"]

    def probe(self, trial: Trial, changes: Sequence[FileChange]) -> Probe | None:
        """A run of code that nobody has read, so never outside the sandbox. None unless it finishes."""
        if not isinstance(self._sandbox, Sandbox) or self._why_not(trial["check"]):
            return None
        timeout = min(trial["seconds"], self._context.settings.command_timeout)
        try:
            run = self._start(changes, self._command(trial), timeout)
        except SandboxFault:
            return None
        tally = read_tally(run.output)
        if run.exit_code is None or tally is None:
            return None
        return Probe(_has_passed(run) and tally["passed"] > 0, failing_tests(run.output))

    def trace(self, trial: Trial, tests: Sequence[str]) -> TracedLines:
        """Nothing, unless the runner is one that can be traced."""
        names = traceable_names(tests)
        if not names or self._why_not(trial["check"]):
            return {}
        command = self._command(trial)
        variables = {TRACED_TESTS: json.dumps(names)}
        if tests[0].startswith(("node:", "jest:", "vitest:")):
            variables["NODE_OPTIONS"] = (
                f"--require {json.dumps(str(INJECTED / 'check_tracing.cjs'), ensure_ascii=False)}"
            )
        command = Command(command.line, command.variables | variables)
        try:
            run = self._start([], command, min(trial["seconds"], self._context.settings.command_timeout))
            reports = re.findall(r"(?m)^(?:# )?traced-lines (.*)$", run.output)
            # Node runs each test file in a process of its own. The first that fails is the one in the prompt.
            return TypeAdapter(TracedLines).validate_json(reports[0]) if reports else {}
        except (SandboxFault, ValidationError):
            return {}

    def _permission(self, command: str) -> Permission:
        policy, sandbox = self._context.settings.commands, self._sandbox
        where = CONFINED if isinstance(sandbox, Sandbox) else f"{spell_out(str(sandbox))} {UNCONFINED}"
        details = [*warnings_about(command), *what_it_runs(self._context.workspace, command)]
        is_granted = policy == "always" or (policy == "sandbox" and isinstance(sandbox, Sandbox))
        return {
            "decision": "run" if is_granted else "deny" if policy == "never" else "ask",
            "side_effect": True,
            "request": {
                "tool": "run_command",
                "action": spell_out(command),
                "details": [*details, RUNS_MODEL_CODE, where],
                "can_sandbox": False,
            },
        }

    def _changes(self, trial: Trial) -> list[FileChange]:
        return self._journal.changes(self._journal.entry(trial["edit"])) if trial["edit"] else []

    def _run(self, trial: Trial, changes: Sequence[FileChange]) -> CheckRun:
        command, limit = trial["check"]["command"], self._context.settings.command_timeout
        timeout = min(trial["seconds"] or limit, limit)
        if why_not := self._why_not(trial["check"]):
            return unrun(why_not)
        began = time.monotonic()
        try:
            run = self._start(changes, self._command(trial), timeout)
        except SandboxFault as fault:
            return unrun(f"it could not be started ({fault})")
        seconds = round(time.monotonic() - began, 2)
        tally = read_tally(run.output)
        passed = _has_passed(run)
        failing = [] if passed else failing_tests(run.output)
        if run.exit_code and not (changes or tally or failing):
            causes = [describe_finding(one) for one in missing_programs(run, self._context)]
            if causes or run.exit_code in NOT_FOUND:
                return unrun(" ".join(causes).removeprefix("- ") or clip_middle(run.output, 200))
        outcome = describe_outcome(run, timeout) if passed or run.exit_code != 0 else "reported failures"
        return {
            "why_not": "",
            "passed": passed,
            "timed_out": run.exit_code is None,
            "outcome": outcome if timeout == limit else outcome.removesuffix(" (--command-timeout)"),
            "seconds": seconds,
            "output": clip_middle(run.output, OUTPUT_CHARS),
            "tally": tally,
            "failing": failing,
            "can_narrow": self._narrowed(command, failing) is not None,
            "failure": "" if passed else self._failure(run, changes),
            "confined": isinstance(self._sandbox, Sandbox),
        }

    def _start(self, changes: Sequence[FileChange], command: Command, timeout: float) -> Run:
        root, stop, private = self._root, self._context.stop, private_files(self._root)
        environment = command_environment(root, self._context.settings)
        if TRACED_TESTS in command.variables or not isinstance(self._sandbox, Sandbox):
            command = injected(command, environment)
        # The user's own options for the runner hold in every run.
        options = [one.get(RUNNER_OPTIONS, "") for one in (environment, command.variables)]
        variables = {**command.variables, RUNNER_OPTIONS: " ".join(options).strip()}
        with tempfile.TemporaryDirectory(prefix="handrail-") as scratch:
            staged = Path(scratch)
            for change in changes:
                (staged / change.path).parent.mkdir(parents=True, exist_ok=True)
                write_as(staged / change.path, change.after, like=writable_place(root, change.path))
            if isinstance(self._sandbox, Sandbox):
                sandbox = replace(self._sandbox, staged=staged, variables=variables, shown=(INJECTED,))
                run = sandbox.run(command.line, private, environment, timeout, stop)
            else:
                run = run_in_copy(root, staged, command.line, private, environment | variables, timeout, stop)
        return masked_run(run, command.line, private, self._context)

    def _failure(self, run: Run, changes: Sequence[FileChange]) -> str:
        if run.exit_code is None:
            return "It never ends."
        staged = [change.path for change in changes]
        return describe_failure(read_failures(run.output), run.output, ProjectSources(self._context), staged)

    def _why_not(self, check: Check) -> str | None:
        now = self._permission(check["command"])
        if now["decision"] == "deny":
            return POLICY_DENIAL
        # A turn may go on under another policy, and a script may change while it runs.
        if now["decision"] == "ask" and now != check["permission"]:
            return "what was approved no longer holds"
        return why_it_cannot_run(check["command"])

    def _command(self, trial: Trial) -> Command:
        line = trial["check"]["command"]
        return self._narrowed(line, trial["only"]) or Command(line, {})

    def _narrowed(self, command: str, tests: Sequence[str]) -> Command | None:
        if not tests:
            return None
        at_root = [one for one in self._project.packages if one.ecosystem == "npm" and not one.folder]
        return narrowed(command, tests, at_root[0].scripts if at_root else {})


def _has_passed(run: Run) -> bool:
    # A pipe, as in `pytest | tail`, swallows the exit code.
    return run.exit_code == 0 and not reports_failures(run.output)
