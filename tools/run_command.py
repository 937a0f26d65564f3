"""The only tool that starts a project's command. The policy has already allowed it."""

from typing import Annotated

from pydantic import AfterValidator

from ..core.evidence import ToolResult, finding, text_evidence, tool_result
from ..core.text import clip
from .commands.environment import command_environment
from .commands.excerpt import excerpt
from .commands.process import SHELL, Run, run_program
from .commands.sandbox import find_sandbox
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
    root, timeout = context.workspace.root, context.settings.command_timeout
    environment = command_environment(root, context.settings)
    if context.sandboxed:
        run = find_sandbox(root).run(command, environment, timeout, context.stop)
    else:
        run = run_program([SHELL, "-c", command], root, environment, timeout, context.stop)
    name = spell_out(command)
    outcome = _outcome(run, timeout) + (" (sandboxed)" if context.sandboxed else "")
    failures = [] if run.exit_code == 0 else read_failures(run.output)
    # A trace is long, and says little that its error's own line and the closing summary do not.
    errors = "".join(f"{clip(failure.headline, 200)}\n" for failure in failures[:3])
    has_trace = any(failure.frames for failure in failures)
    shown = errors + excerpt(run, SUMMARY_CHARS) if has_trace else excerpt(run, EVIDENCE_CHARS)
    result = tool_result(
        f"$ {name}\n{excerpt(run, context.settings.max_file_chars)}\n[{outcome}]",
        ok=run.exit_code == 0,
        evidence=[text_evidence("command", name, f"[{outcome}]\n{shown}")],
        findings=[finding("command", name, outcome)],
    )
    return with_failures(result, failures)


def _outcome(run: Run, timeout: float) -> str:
    if run.exit_code is None:
        return f"timed out after {timeout:g} s (--command-timeout)"
    if run.exit_code < 0:
        return f"failed, ended by signal {-run.exit_code}"
    return f"failed with exit code {run.exit_code}" if run.exit_code else "passed with exit code 0"
