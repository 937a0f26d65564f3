"""Putting the user's text into a skill's calls, always as data."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from ..core.evidence import Call
from ..core.ports import SkillStep
from ..tools.outside.skill_folders import skill_name

INPUT = "{input}"
# The names under which tools, outside ones too, take something to execute.
COMMAND_ARGUMENTS = frozenset({"command", "commands", "cmd", "script", "shell"})
SLASH_NAME = re.compile(r"\s*/([\w-]+)(?:\s+|$)")


def input_in_command(call: Call) -> bool:
    return any(
        name in COMMAND_ARGUMENTS and INPUT in json.dumps(value) for name, value in call["args"].items()
    )


def takes_input(steps: Sequence[SkillStep]) -> bool:
    return any(INPUT in json.dumps(step["call"]["args"]) for step in steps)


def skill_input(name: str, text: str) -> str:
    """The user's text without the `/name` that chose the skill."""
    slash = SLASH_NAME.match(text)
    return text[slash.end() :] if slash and skill_name(slash[1]) == name else text


def fill_input(call: Call, text: str) -> Call:
    """A command is left as it is, and in a search pattern the text stands for itself."""
    args: dict[str, Any] = {}
    for name, value in call["args"].items():
        literal = re.escape(text) if (call["tool"], name) == ("search_in_file", "pattern") else text
        args[name] = value if name in COMMAND_ARGUMENTS else _fill(value, literal)
    return {**call, "args": args}


def _fill(value: JsonValue, text: str) -> JsonValue:
    match value:
        case str():
            return value.replace(INPUT, text)
        case list():
            return [_fill(item, text) for item in value]
        case dict():
            return {key: _fill(item, text) for key, item in value.items()}
        case _:
            return value
