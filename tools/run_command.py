"""The only tool that starts a project's command. The policy has already allowed it."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

from ..core.evidence import Call, ToolResult, finding, not_run, text_evidence, tool_result
from ..core.findings import describe_finding
from ..core.masking import mask
from ..core.masking.known import in_settings
from ..core.text import clip
from .commands.environment import command_environment
from .commands.excerpt import excerpt
from .commands.missing_programs import missing_programs
from .commands.private_files import MAX_READ_DEPTH, PrivateFiles, private_files, with_files_masked
from .commands.process import SHELL, Run, run_program, why_it_cannot_run
from .commands.sandbox import SandboxFault, find_sandbox
from .commands.visible import spell_out
from .tool import ToolContext
from .traces.reading import read_failures, with_failures

MAX_COMMAND_CHARS = 4000
EVIDENCE_CHARS = 2500
SUMMARY_CHARS = 600


def _runnable(command: str) -> str:
    if not command.strip() or "\0" in command:
        raise ValueError("a command cannot be empty or hold a NUL character")
    if len(command) > MAX_COMMAND_CHARS:
        raise ValueError(f"a command may have {MAX_COMMAND_CHARS:,} characters; put a longer one in a script")
    return command


def run_command(context: ToolContext, command: Annotated[str, AfterValidator(_runnable)]) -> ToolResult:
    """Run a shell command in the project's folder."""
    call: Call = {"tool": "run_command", "args": {"command": spell_out(command)}, "reason": ""}
    if cause := why_it_cannot_run(command):
        return not_run(call, cause)
    try:
        run = _run(context, command)
    except SandboxFault as fault:
        return not_run(call, f"the sandbox failed before the command started ({fault})")
    name = spell_out(command)
    outcome = describe_outcome(run, context.settings.command_timeout) + (
        " (sandboxed)" if context.sandboxed else ""
    )
    failures = [] if run.exit_code == 0 else read_failures(run.output)
    # A trace is long, and says little that its error's own line and the closing summary do not.
    has_trace = any(failure.frames for failure in failures)
    shown = excerpt(run, SUMMARY_CHARS if has_trace else EVIDENCE_CHARS)
    headlines = [clip(failure.headline, 200) for failure in failures[:3]]
    causes = [] if run.exit_code == 0 else missing_programs(run, context)
    errors = [headline for headline in headlines if has_trace or headline.partition(": ")[2] not in shown]
    cut_out = [describe_finding(cause) for cause in causes if cause["name"] not in shown]
    result = tool_result(
        f"$ {name}\n{excerpt(run, context.settings.max_file_chars)}\n[{outcome}]",
        ok=run.exit_code == 0,
        evidence=[text_evidence("command", name, "\n".join([f"[{outcome}]", *cut_out, *errors, shown]))],
        findings=[finding("command", name, outcome), *causes],
    )
    return with_failures(result, failures)


def _run(context: ToolContext, command: str) -> Run:
    root, timeout = context.workspace.root, context.settings.command_timeout
    environment = command_environment(root, context.settings)
    if context.sandboxed:
        sandbox = find_sandbox(root)
        private = private_files(root)
        run = sandbox.run(command, private, environment, timeout, context.stop)
    else:
        private = private_files(root, MAX_READ_DEPTH if context.workspace.is_project else 1)
        run = run_program([SHELL, "-c", command], root, environment, timeout, context.stop)
    return masked_run(run, command, private, context)


def masked_run(run: Run, command: str, private: PrivateFiles, context: ToolContext) -> Run:
    """Output is masked before it is cut, since half a secret is not recognised."""
    output = with_files_masked(run.output, context.workspace.root, command)
    known = [*private.values(), *in_settings(context.settings)]
    return replace(run, output=mask(output, known=known))


def describe_outcome(run: Run, timeout: float) -> str:
    if run.exit_code is None:
        return f"timed out after {timeout:g} s (--command-timeout)"
    if run.exit_code < 0:
        return f"failed, ended by signal {-run.exit_code}"
    return f"failed with exit code {run.exit_code}" if run.exit_code else "passed with exit code 0"
