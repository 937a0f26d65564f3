"""The places where skills are kept, by Handrail and by other agents."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from ...core.folders import config_folder

Origin = Literal["built-in", "user", "project"]

SKILL_FILE = "SKILL.md"
SHARED_PLACES = (".agents", ".claude", ".codex", ".cursor", ".gemini")
PROJECT_PLACES = (*SHARED_PLACES, ".github", ".opencode")
HOME_PLACES = (*SHARED_PLACES, ".copilot", ".config/agents", ".config/opencode")
MAX_DEPTH = 3
MAX_FOLDERS = 2000


@dataclass(frozen=True)
class SkillFolder:
    path: Path
    origin: Origin

    @property
    def name(self) -> str:
        return skill_name(self.path.name)


def skill_name(typed: str) -> str:
    """A name as it is compared: `_` may be typed for `-`."""
    return "-".join(typed.lower().replace("_", " ").split())


def user_skills_folder() -> Path:
    return config_folder() / "skills"


def built_in_folders() -> list[SkillFolder]:
    return [SkillFolder(folder, "built-in") for folder in folders_in(Path(__file__).parents[2] / "skills")]


def skill_folders(root: Path) -> list[SkillFolder]:
    """The project's skills and then the user's. Of two with one name, the earlier is used."""
    places = [user_skills_folder(), *(Path.home() / place / "skills" for place in HOME_PLACES)]
    own = [SkillFolder(folder, "user") for place in places for folder in folders_in(place)]
    projects = [
        SkillFolder(folder, "project")
        for level in _up_to_repository(root)
        for place in PROJECT_PLACES
        if level / place / "skills" not in places
        for folder in folders_in(level / place / "skills", inside=level)
    ]
    # Installers link one folder into the places of several agents.
    distinct: dict[str, SkillFolder] = {}
    for folder in projects + own:
        distinct.setdefault(os.path.realpath(folder.path), folder)
    return list(distinct.values())


def folders_in(place: Path, inside: Path | None = None) -> list[Path]:
    """The skill folders under a place. Links are followed, but not out of `inside`."""

    def visit(folder: Path, depth: int) -> Iterator[tuple[Path, bool]]:
        try:
            names = sorted(entry.name for entry in folder.iterdir())
        except OSError:
            return
        if inside and not Path(os.path.realpath(folder)).is_relative_to(inside):
            return
        is_skill = depth > 0 and SKILL_FILE in names
        yield folder, is_skill
        if not is_skill and depth < MAX_DEPTH:
            for name in names:
                if not name.startswith(".") and name != "node_modules":
                    yield from visit(folder / name, depth + 1)

    return [folder for folder, is_skill in islice(visit(place, 0), MAX_FOLDERS) if is_skill]


def _up_to_repository(root: Path) -> list[Path]:
    """The workspace and, when it is part of a git repository, the folders above it there."""
    levels = [root, *root.parents]
    top = next((index for index, level in enumerate(levels) if os.path.lexists(level / ".git")), 0)
    return levels[: top + 1]
