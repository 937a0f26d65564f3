"""Reading `SKILL.md`. A departure from the specification is only a warning where the meaning is plain."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import yaml

from ..core.text import printable
from .skill import BrokenSkill, Problem, read_skill_text

MAX_FRONT_MATTER_CHARS = 20_000
FIELD_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}
NAME_RULE = "Use up to 64 lower-case letters and digits, with single hyphens between them."

_PARTS = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_UNQUOTED_COLON = re.compile(r"""^([\w-]+): +(?![ "'|>{])(.*:(?: .*)?)$""", re.MULTILINE)
_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")


@dataclass(frozen=True)
class SkillText:
    fields: dict[str, str]
    """The front matter's plain values."""
    body: str
    warnings: list[Problem]


def is_valid_name(name: str) -> bool:
    return len(name) <= FIELD_LIMITS["name"] and name == name.lower() and bool(_NAME.fullmatch(name))


def read_skill_file(path: Path) -> SkillText:
    # Text that was copied from a web page has no-break spaces, which YAML does not take for spaces.
    parts = _PARTS.match(printable(read_skill_text(path)).replace("\xa0", " "))
    if not parts:
        fix = "Start the file with `name:` and `description:` between two lines of `---`."
        raise BrokenSkill(path, 1, "There is no front matter.", fix)
    if len(parts[1]) > MAX_FRONT_MATTER_CHARS:
        fault = f"The front matter is longer than {MAX_FRONT_MATTER_CHARS:,} characters."
        raise BrokenSkill(path, 1, fault, "Move the instructions below it.")
    try:
        entries, warnings = _entries(parts[1]), []
    except (yaml.YAMLError, RecursionError) as error:
        entries, warnings = _entries_with_quotes(path, parts[1], error)
    fields = {key: " ".join(printable(value).split()) for key, (value, _) in entries.items()}
    lines = {key: line for key, (_, line) in entries.items()}
    if not fields.get("description"):
        fix = "Add `description:` with what the skill does and when to use it."
        raise BrokenSkill(path, lines.get("description", 1), "There is no description.", fix)
    for field, fault, fix in _departures(fields, path.parent.name):
        warnings.append(Problem(path, lines.get(field, 1), fault, fix))
    return SkillText(fields, parts[2].strip(), warnings)


def _entries(source: str) -> dict[str, tuple[str, int]]:
    """Each plain value with its line. No objects are built, so tags and aliases do nothing."""
    root = cast(yaml.Node | None, yaml.compose(source, Loader=yaml.BaseLoader))  # pyright: ignore[reportUnknownMemberType]
    pairs: list[tuple[yaml.Node, yaml.Node]] = root.value if isinstance(root, yaml.MappingNode) else []
    return {
        key.value: (value.value, key.start_mark.line + 1)
        for key, value in pairs
        if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)
    }


def _entries_with_quotes(
    path: Path, source: str, error: Exception
) -> tuple[dict[str, tuple[str, int]], list[Problem]]:
    """Other agents accept `description: Use when: …`, which is not YAML."""
    mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
    line = mark.line + 1 if mark else 1
    fault = f"The front matter is not valid YAML: {getattr(error, 'problem', 'it cannot be read')}."
    fix = "Put the value in quotes, and indent with spaces."
    quoted = _UNQUOTED_COLON.sub(
        lambda found: "{}: '{}'".format(found[1], found[2].replace("'", "''")), source
    )
    try:
        return _entries(quoted), [Problem(path, line, fault, fix)]
    except (yaml.YAMLError, RecursionError):
        raise BrokenSkill(path, line, fault, fix) from None


def _departures(fields: dict[str, str], folder: str) -> list[tuple[str, str, str]]:
    """The field, fault and fix of each departure from the specification."""
    found = [
        (field, f"The {field} has {len(fields[field])} characters.", f"Shorten it to {limit}.")
        for field, limit in FIELD_LIMITS.items()
        if len(fields.get(field, "")) > limit
    ]
    name = fields.get("name")
    if not name:
        found.append(("name", "There is no name.", f"Add `name: {folder}`."))
    elif not is_valid_name(name):
        found.append(("name", f"`{name}` is not a valid name.", NAME_RULE))
    elif name != folder:
        found.append(("name", f"The name is `{name}`, but the folder is `{folder}`.", "Rename one of them."))
    return found
