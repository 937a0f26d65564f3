"""A skill as it is loaded, and what can be wrong with one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

from ..core.errors import HandrailError, ToolError
from ..core.ports import SkillStep
from ..tools.outside.skill_folders import SkillFolder
from ..tools.workspace import Workspace

MAX_FILE_CHARS = 500_000


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int
    fault: str
    fix: str
    level: Literal["error", "warning", "note"] = "warning"
    """An error keeps the skill from being used. A note is no fault."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.level}: {self.fault} {self.fix}"


class BrokenSkill(HandrailError):
    def __init__(self, path: Path, line: int, fault: str, fix: str) -> None:
        self.problem = Problem(path, line, fault, fix, "error")
        super().__init__(str(self.problem))


@dataclass(frozen=True)
class Skill:
    folder: SkillFolder
    declared_name: str
    """The front matter's name, which should be the folder's but is not always."""
    description: str
    body: str
    automatic: bool
    """False for a skill that is only used when it is named."""
    triggers: list[regex.Pattern[str]]
    examples: list[str]
    steps: list[SkillStep]
    step_lines: list[int]
    warnings: list[Problem]

    @property
    def name(self) -> str:
        return self.folder.name


def read_skill_text(path: Path) -> str:
    """A file at the top of a skill's folder, under the same guard as a project's files."""
    try:
        text = Workspace(path.parent).read_text(path.name)
    except ToolError as error:
        fix = "Make it an ordinary text file inside the skill's folder."
        raise BrokenSkill(path, 1, str(error).replace("workspace", "skill's folder"), fix) from None
    if len(text) > MAX_FILE_CHARS:
        fault = f"It has {len(text):,} characters, over the limit of {MAX_FILE_CHARS:,}."
        raise BrokenSkill(path, 1, fault, "Move the details to other files.")
    return text
