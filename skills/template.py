"""`skills new`: a small skill that works as it is."""

import os
from pathlib import Path

from ..core.errors import UsageError
from ..tools.outside.skill_folders import SKILL_FILE, built_in_folders, skill_name
from .front_matter import NAME_RULE, is_valid_name
from .workflow import WORKFLOW_FILE

_SKILL = """\
---
name: {name}
description: Lists the TODO and FIXME notes in the code. Use when asked what work is left unfinished.
---

Say which notes there are, each with its file. Put FIXME before TODO.
"""

_WORKFLOW = r"""# Regular expressions, in single quotes. A message that matches one starts the skill.
triggers = ['\b(run|use) (the )?{words}\b']

# Steps run in order. `handrail tools list` shows the tools and their arguments.
# In an argument, {{input}} stands for the user's text.
[[steps]]
text = "Find the notes"
tool = "search_in_file"
args = {{ path = ".", pattern = '\b(TODO|FIXME)\b' }}
"""


def write_template(place: Path, typed: str) -> Path:
    """Gives the new skill's folder."""
    name = skill_name(typed)
    if not is_valid_name(name):
        raise UsageError(f"`{typed}` is not a valid name. {NAME_RULE}")
    if any(folder.name == name for folder in built_in_folders()):
        raise UsageError(f"{name} is a built-in skill. Choose another name.")
    folder = place / name
    if os.path.lexists(folder):
        raise UsageError(f"{folder} already exists. Edit it, or choose another name.")
    folder.mkdir(parents=True)
    (folder / SKILL_FILE).write_text(_SKILL.format(name=name), encoding="utf-8")
    (folder / WORKFLOW_FILE).write_text(_WORKFLOW.format(words=name.replace("-", "[-_ ]")), encoding="utf-8")
    return folder
