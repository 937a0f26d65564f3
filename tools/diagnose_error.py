"""Reads an error, finds its place in the project, and proposes to reproduce it."""

import re

from ..core.errors import ToolError
from ..core.evidence import Call, ToolResult
from ..core.masking import mask
from ..core.text import clip
from .project.commands import Purpose, project_command
from .tool import ToolContext
from .traces.diagnosis import Diagnosis, diagnose_all, named_test
from .traces.failure import Failure
from .traces.places import ProjectSources
from .traces.reading import read_failures, with_failures
from .traces.report import report

MAX_TEXT_CHARS = 1_000_000
MAX_QUERY_CHARS = 300

_LOG_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.(?:log|out|err|txt)\b")
_PICK_TEST = {r"\b(?:pytest|unittest)\b": " -k {}", r"\bgo test\b": " -run '^{}$'", r"\bcargo test$": " {}"}
_BUILDING = re.compile(r"\b(?:build\w*|compil\w+|tsc|type ?check\w*)\b", re.IGNORECASE)
_TESTING = re.compile(r"\b(?:tests?|pytest|jest|vitest|suite|ci)\b", re.IGNORECASE)


def diagnose_error(context: ToolContext, text: str = "") -> ToolResult:
    """Find the place and cause of an error from its trace or message."""
    if len(text) > MAX_TEXT_CHARS:
        raise ToolError(
            f"The text is over the limit of {MAX_TEXT_CHARS:,} characters. Give the first error alone."
        )
    # Messages are cut to a size, and half a token would not be known for one.
    text = mask(text)
    project = ProjectSources(context)
    failures = read_failures(text) or _from_named_log(text, project)
    diagnoses = diagnose_all(failures, project)
    test = None if failures else named_test(text, project)
    result = report(diagnoses, project, "No trace came with the message.", test=test)
    if test:
        result["follow_ups"] = _one_test(context, test.frame.function)
    else:
        result["follow_ups"] = [*_search(text, diagnoses), *_reproduction(context, text, failures)]
    return with_failures(result, failures)


def _from_named_log(text: str, project: ProjectSources) -> list[Failure]:
    logs = filter(None, map(project.open, _LOG_NAME.findall(text)[:3]))
    return [failure for log in logs for failure in read_failures(log.text[-MAX_TEXT_CHARS:])]


def _search(text: str, diagnoses: list[Diagnosis]) -> list[Call]:
    """Words may lead to a place. Once there is a place or a cause, they only find unrelated code."""
    if any(one.origin.places or one.origin.cause for one in diagnoses):
        return []
    if not diagnoses and (not text.strip() or _TESTING.search(text) or _BUILDING.search(text)):
        return []
    query = clip(diagnoses[0].failure.headline if diagnoses else text.strip(), MAX_QUERY_CHARS)
    return [
        {"tool": "search_project", "args": {"query": query}, "reason": "Find the code that this is about"}
    ]


def _reproduction(context: ToolContext, text: str, failures: list[Failure]) -> list[Call]:
    """The command always comes from the project's manifests, and never from the text."""
    if failures and failures[0].stage == "check":
        return []
    if failures:
        is_build = failures[0].stage == "build" and not _TESTING.search(text)
    else:
        is_build = bool(_BUILDING.search(text)) and not _TESTING.search(text)
    purposes: list[Purpose] = ["build", "test"] if is_build else ["test"]
    for purpose in purposes:
        if command := project_command(context.workspace, purpose):
            reason = f"Reproduce the error with the project's {purpose} command"
            return [{"tool": "run_command", "args": {"command": command}, "reason": reason}]
    return []


def _one_test(context: ToolContext, name: str) -> list[Call]:
    """The name is that of a function in the project. A runner that cannot pick one test runs them all."""
    command = project_command(context.workspace, "test")
    if command is None:
        return []
    option = next((option for runner, option in _PICK_TEST.items() if re.search(runner, command)), "")
    command += option.format(name)
    return [{"tool": "run_command", "args": {"command": command}, "reason": f"Run {name}"}]
