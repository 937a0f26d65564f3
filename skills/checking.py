"""`skills check`: what is wrong with a skill beyond what loading it shows."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from ..core.errors import UsageError
from ..tools.outside.skill_folders import SKILL_FILE, SkillFolder, folders_in, skill_name
from ..tools.toolbox import Toolbox
from .catalog import load_skill, load_skills
from .skill import BrokenSkill, Problem, Skill, read_skill_text
from .steps import fill_input
from .workflow import WORKFLOW_FILE

_LINK = re.compile(r"\]\((?![a-z]+:|[#/])([^)\s#]{1,200})")
_INLINE_CODE = re.compile(r"`[^`]*`")


def check_skills(targets: Sequence[str], toolbox: Toolbox) -> tuple[int, list[Problem]]:
    """How many skills were checked, and their problems. A target is a name or a path. None means all."""
    catalog = load_skills(toolbox.context.workspace)
    skills = [] if targets else list(catalog.skills.values())
    problems = [] if targets else list(catalog.problems)
    for target in targets:
        if catalog.find(target) or catalog.broken(target) or not Path(target).exists():
            problems += [
                one for one in catalog.problems if skill_name(one.path.parent.name) == skill_name(target)
            ]
            if catalog.find(target) or not catalog.broken(target):
                skills.append(catalog.require(target))
            continue
        for folder in _folders_at(Path(target)):
            try:
                skills.append(load_skill(SkillFolder(folder, "user")))
            except BrokenSkill as error:
                problems.append(error.problem)
    count = len(skills) + sum(problem.level == "error" for problem in problems)
    for skill in skills:
        problems += [*skill.warnings, *_dead_links(skill), *_bad_steps(skill, toolbox)]
    return count, problems


def _folders_at(path: Path) -> list[Path]:
    folder = path.resolve() if path.is_dir() else path.absolute().parent.resolve()
    if found := [folder] if (folder / SKILL_FILE).exists() else folders_in(folder):
        return found
    raise UsageError(f"There is no {SKILL_FILE} in {folder} or below it. The name is in capitals.")


def _dead_links(skill: Skill) -> Iterator[Problem]:
    path, fenced = skill.folder.path / SKILL_FILE, False
    for number, line in enumerate(read_skill_text(path).split("\n"), 1):
        fenced ^= line.lstrip().startswith("```")
        for link in [] if fenced else _LINK.findall(_INLINE_CODE.sub("", line)):
            if not (skill.folder.path / unquote(link)).exists():
                yield Problem(
                    path, number, f"The link to {link} leads nowhere.", "Add the file or correct the link."
                )


def _bad_steps(skill: Skill, toolbox: Toolbox) -> Iterator[Problem]:
    for step, line in zip(skill.steps, skill.step_lines, strict=True):
        if fault := toolbox.check(fill_input(step["call"], "text")):
            yield Problem(skill.folder.path / WORKFLOW_FILE, line, fault, "See `handrail tools list`.")
