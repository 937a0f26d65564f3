"""Loading every skill that a workspace can use."""

import difflib
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..core.errors import UsageError
from ..tools.outside.skill_folders import SKILL_FILE, SkillFolder, built_in_folders, skill_folders, skill_name
from ..tools.workspace import Workspace
from .front_matter import read_skill_file
from .skill import BrokenSkill, Problem, Skill
from .workflow import WORKFLOW_FILE, Workflow, read_workflow


@dataclass(frozen=True)
class Catalog:
    skills: dict[str, Skill]
    """The project's, then the user's, then the built-in ones."""
    problems: list[Problem]
    """Why a skill that was found is not among them, or takes another's place."""

    def find(self, typed: str) -> Skill | None:
        name = skill_name(typed)
        declared = (skill for skill in self.skills.values() if skill_name(skill.declared_name) == name)
        return self.skills.get(name) or (next(declared, None) if name else None)

    def broken(self, typed: str) -> Problem | None:
        """Why the skill of that name cannot be used."""
        name = skill_name(typed)
        return next(
            (
                one
                for one in self.problems
                if one.level == "error" and skill_name(one.path.parent.name) == name
            ),
            None,
        )

    def require(self, typed: str) -> Skill:
        if skill := self.find(typed):
            return skill
        if problem := self.broken(typed):
            raise UsageError(f"The skill {typed} cannot be used. {problem}")
        close = difflib.get_close_matches(skill_name(typed), self.skills, n=1)
        advice = f"Did you mean {close[0]}?" if close else "See `handrail skills list`."
        raise UsageError(f"There is no skill named {typed}. {advice}")


def load_skills(workspace: Workspace) -> Catalog:
    built_in = built_in_folders()
    reserved = {folder.name for folder in built_in}
    skills: dict[str, Skill] = {}
    problems: list[Problem] = []
    for folder in skill_folders(workspace.root) + built_in:
        try:
            if folder.origin == "project" and folder.name in reserved:
                fault = f"A project's skill cannot replace the built-in {folder.name}, so it is not used."
                raise BrokenSkill(folder.path / SKILL_FILE, 1, fault, "Give it another name.")
            skill = load_skill(folder)
        except BrokenSkill as error:
            problems.append(error.problem)
            continue
        used = skills.setdefault(skill.name, skill)
        # Installers copy one skill into the places of several agents, which is no conflict.
        if (used.body, used.description, used.steps) != (skill.body, skill.description, skill.steps):
            fault = f"It is used in place of the {folder.origin} skill at {folder.path}."
            problems.append(
                Problem(used.folder.path / SKILL_FILE, 1, fault, "Rename it to have both.", "note")
            )
    return Catalog(skills, problems)


def load_skill(folder: SkillFolder) -> Skill:
    """Raises `BrokenSkill`. The files are parsed again only once they have changed."""
    return _load(folder, _version(folder.path / SKILL_FILE), _version(folder.path / WORKFLOW_FILE))


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=2000)
def _load(folder: SkillFolder, *_versions: tuple[int, ...] | None) -> Skill:
    text = read_skill_file(folder.path / SKILL_FILE)
    workflow_path = folder.path / WORKFLOW_FILE
    workflow = read_workflow(workflow_path) if os.path.lexists(workflow_path) else Workflow([], [], [], [])
    return Skill(
        folder=folder,
        declared_name=text.fields.get("name", ""),
        description=text.fields["description"],
        body=text.body,
        automatic=text.fields.get("disable-model-invocation", "").lower() != "true",
        triggers=workflow.triggers,
        examples=workflow.examples,
        steps=workflow.steps,
        step_lines=workflow.step_lines,
        warnings=text.warnings,
    )
