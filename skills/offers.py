"""The skills that a repository offers, and what each would do."""

import json
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..core.errors import UsageError
from ..core.text import clip
from ..tools.commands.visible import spell_out
from ..tools.outside.skill_folders import SKILL_FILE, SkillFolder, built_in_folders, skill_name
from .catalog import load_skill
from .front_matter import NAME_RULE, is_valid_name
from .repository import Entry, Snapshot
from .skill import BrokenSkill, Skill
from .workflow import WORKFLOW_FILE

MAX_OFFERS = 5000
MAX_SKILL_FILES = 2000
MAX_SKILL_BYTES = 50_000_000
MAX_DEFINITION_BYTES = 2_000_000
LISTED_FILES = 12


@dataclass(frozen=True)
class Offer:
    name: str
    path: PurePosixPath
    """Its folder in the repository."""
    entries: list[Entry]
    """With paths from its folder."""
    skill: Skill | None = None
    refusal: str | None = None
    """Why it cannot be installed."""

    @property
    def files(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.ordinary]


def find_offers(snapshot: Snapshot) -> dict[str, Offer]:
    """Of several with one name, a usable one nearest the top counts."""
    folders: dict[PurePosixPath, list[Entry]] = {
        entry.path.parent: []
        for entry in snapshot.entries
        if entry.path.name == SKILL_FILE and entry.ordinary
    }
    if not 0 < len(folders) <= MAX_OFFERS:
        found = f"more than {MAX_OFFERS} skills" if folders else f"no skill: no folder has a {SKILL_FILE}"
        raise UsageError(f"{snapshot.url} offers {found}.")
    for entry in snapshot.entries:
        if folder := next((parent for parent in entry.path.parents if parent in folders), None):
            folders[folder].append(replace(entry, path=entry.path.relative_to(folder)))
    copies = {folder: snapshot.scratch / str(index) for index, folder in enumerate(folders)}
    snapshot.write(
        [
            (entry, copies[folder] / entry.path)
            for folder, entries in folders.items()
            for entry in _definition(entries)
            if entry.ordinary and entry.size <= MAX_DEFINITION_BYTES
        ]
    )
    repository = PurePosixPath(snapshot.url).name.removesuffix(".git")
    every = [
        _examine(Offer(skill_name(folder.name or repository), folder, entries), copies[folder])
        for folder, entries in folders.items()
    ]
    offers: dict[str, Offer] = {}
    for offer in sorted(every, key=lambda offer: (bool(offer.refusal), len(offer.path.parts))):
        offers.setdefault(offer.name, offer)
    return dict(sorted(offers.items()))


def preview(offer: Offer) -> list[str]:
    """What the user agrees to. Hidden characters are spelled out."""
    if offer.refusal or not offer.skill:
        return [spell_out(f"{offer.name}: cannot be installed. {offer.refusal}")]
    lines = [f"{offer.name}: {clip(offer.skill.description, 300)}"]
    lines += [f"  Starts on: {trigger.pattern}" for trigger in offer.skill.triggers]
    lines += [f"  Starts on messages like: {example}" for example in offer.skill.examples]
    for call in (step["call"] for step in offer.skill.steps):
        lines.append(f"  Would run: {call['tool']} {json.dumps(call['args'], ensure_ascii=False)}")
    if not offer.skill.steps:
        lines.append("  Has no steps of its own. Its text guides the model.")
    others = [str(entry.path) for entry in offer.files if not _definition([entry])]
    left_out = [str(entry.path) for entry in offer.entries if not entry.ordinary]
    for title, paths in (("Other files", others), ("Left out (links, submodules, odd names)", left_out)):
        more = f" and {len(paths) - LISTED_FILES} more" if len(paths) > LISTED_FILES else ""
        lines += [f"  {title}: {', '.join(paths[:LISTED_FILES])}{more}"] if paths else []
    return [spell_out(line) for line in lines]


def _definition(entries: list[Entry]) -> list[Entry]:
    """On some file systems, a name in other capitals is the same file."""
    return [
        entry for entry in entries if str(entry.path).casefold() in (SKILL_FILE.casefold(), WORKFLOW_FILE)
    ]


def _examine(offer: Offer, copy: Path) -> Offer:
    if any(entry.size > MAX_DEFINITION_BYTES for entry in _definition(offer.entries)):
        return replace(
            offer, refusal=f"Its {SKILL_FILE} or {WORKFLOW_FILE} is over {MAX_DEFINITION_BYTES:,} bytes."
        )
    try:
        skill = load_skill(SkillFolder(copy, "user"))
    except BrokenSkill as error:
        return replace(
            offer, refusal=str(replace(error.problem, path=Path(offer.path, error.problem.path.name)))
        )
    declared = skill_name(skill.declared_name)
    name = declared if is_valid_name(declared) else offer.name
    refusal = None
    if not is_valid_name(name):
        refusal = f"It has no valid name. {NAME_RULE}"
    elif any(folder.name == name for folder in built_in_folders()):
        refusal = "It has the name of a built-in skill."
    elif len(offer.files) > MAX_SKILL_FILES or sum(entry.size for entry in offer.files) > MAX_SKILL_BYTES:
        refusal = f"It has more than {MAX_SKILL_FILES:,} files or {MAX_SKILL_BYTES:,} bytes."
    return replace(offer, name=name, skill=skill, refusal=refusal)
