"""Reading `workflow.toml`: a skill's triggers and its ordered tool calls."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

import regex
from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from ..core.ports import SkillStep
from ..tools.patterns import compile_pattern
from .skill import BrokenSkill, read_skill_text
from .steps import input_in_command

WORKFLOW_FILE = "workflow.toml"
MAX_TRIGGERS = 50
MAX_STEPS = 100


class _Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tool: str
    text: str = ""
    args: dict[str, JsonValue] = {}


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    triggers: list[str] = []
    examples: list[str] = []
    steps: list[_Step] = []


@dataclass(frozen=True)
class Workflow:
    triggers: list[regex.Pattern[str]]
    examples: list[str]
    steps: list[SkillStep]
    step_lines: list[int]


def read_workflow(path: Path) -> Workflow:
    text = read_skill_text(path)
    parsed = _parse(path, text)
    if len(parsed.triggers) > MAX_TRIGGERS or max(len(parsed.steps), len(parsed.examples)) > MAX_STEPS:
        fault = f"There are more than {MAX_TRIGGERS} triggers, or {MAX_STEPS} steps or examples."
        raise BrokenSkill(path, 1, fault, "Split the skill.")
    steps: list[SkillStep] = []
    lines = [_step_line(text, index) for index in range(len(parsed.steps))]
    for step, line in zip(parsed.steps, lines, strict=True):
        purpose = step.text or f"Call {step.tool}"
        steps.append({"text": purpose, "call": {"tool": step.tool, "args": step.args, "reason": purpose}})
        if input_in_command(steps[-1]["call"]):
            fix = "Write the command out in full, or pass {input} to a tool that takes it as data."
            raise BrokenSkill(
                path, _line_of(text, "{input}", line), "{input} cannot be part of a command.", fix
            )
    triggers = [_trigger(path, text, source) for source in parsed.triggers]
    return Workflow(triggers, parsed.examples, steps, lines)


def _parse(path: Path, text: str) -> _File:
    try:
        return _File.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        reason, _, place = str(error).partition(" (at ")
        line = int(found[0]) if (found := re.search(r"\d+", place)) else text.rstrip().count("\n") + 1
        fix = "Close each bracket and quote, and write patterns in single quotes."
        if "\xa0" in text:
            fix = "Replace the file's no-break spaces with plain ones."
        raise BrokenSkill(path, line, f"This is not valid TOML: {reason}.", fix) from None
    except ValidationError as error:
        # A misspelt key is also reported as a missing one, but only the first has a line.
        problem = min(error.errors(), key=lambda one: one["type"] == "missing")
        match problem["loc"]:
            case ("steps", int(index), str(key), *_):
                line = _step_line(text, index)
                fix = 'A step has `tool = "…"`, and may have `text = "…"` and `args = { … }`.'
            case place:
                key, line = str(place[0]), 1
                fix = "The file may have the lists `triggers` and `examples`, and then `[[steps]]` tables."
        if problem["type"] != "missing":
            line = _line_of(text, key, line)
        fault = (
            "is not a known key" if problem["type"] == "extra_forbidden" else f"is wrong: {problem['msg']}"
        )
        raise BrokenSkill(path, line, f"`{key}` {fault}.", fix) from None


def _trigger(path: Path, text: str, source: str) -> regex.Pattern[str]:
    line = _line_of(text, source if source in text else json.dumps(source), _line_of(text, "triggers"))
    if "\b" in source:
        fault = "In double quotes, TOML reads \\b as a backspace."
        raise BrokenSkill(path, line, fault, "Write the trigger in single quotes.")
    try:
        return compile_pattern(source, regex.IGNORECASE)
    except ValueError as error:
        fix = "Correct the regular expression."
        raise BrokenSkill(path, line, f"The trigger cannot be used: {error}.", fix) from None


def _step_line(text: str, index: int) -> int:
    headers = [number for number, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[ *steps", line)]
    return headers[index] if index < len(headers) else _line_of(text, "steps")


def _line_of(text: str, piece: str, first: int = 1) -> int:
    """The first line from `first` on that holds the piece and is not a comment."""
    lines = enumerate(text.split("\n")[first - 1 :], first)
    return next(
        (number for number, line in lines if piece in line and not line.lstrip().startswith("#")), first
    )
