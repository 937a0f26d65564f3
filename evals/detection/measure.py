"""Running labelled requests through the graph's own `detect_skill` node."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from handrail.core.model import ModelReply, ModelRequest
from handrail.core.ports import Message, Ports, SkillMatch
from handrail.core.state import new_turn
from handrail.nodes.detect_skill import NONE, detect_skill
from handrail.skills.catalog import Catalog, load_skill
from handrail.skills.detection import match_skills
from handrail.tools.outside.skill_folders import SKILL_FILE, SkillFolder, built_in_folders

Complete = Callable[[ModelRequest], ModelReply]


@dataclass(frozen=True)
class Detection:
    request: str
    wanted: str
    detected: str
    offered: list[str]
    prompt_tokens: int
    """As the server counted them. 0 when no call was made."""

    @property
    def right(self) -> bool:
        return self.detected == self.wanted


def read_requests(name: str) -> list[tuple[str, str]]:
    """Each request with the skill that it needs."""
    return [(request, skill) for skill, requests in _read(name).items() for request in requests]


def install_skills(place: Path) -> Catalog:
    """The hundred and the built-in ones. The user's own skills stay out of the measure."""
    folders = built_in_folders()
    for name, description in _read("skills").items():
        (place / name).mkdir()
        text = f"---\nname: {name}\ndescription: {json.dumps(description)}\n---\n"
        (place / name / SKILL_FILE).write_text(text, encoding="utf-8")
        folders.append(SkillFolder(place / name, "user"))
    return Catalog({folder.name: load_skill(folder) for folder in folders}, [])


def detect(catalog: Catalog, complete: Complete, request: str, wanted: str) -> Detection:
    ports = _DetectionPorts(catalog, complete, request)
    update = detect_skill(new_turn(1, memory=[], allowed=[], pins=[]), cast(Ports, ports))
    return Detection(request, wanted, update.get("skill") or NONE, ports.offered, ports.prompt_tokens)


class _DetectionPorts:
    """The part of the ports that the node uses."""

    def __init__(self, catalog: Catalog, complete: Complete, request: str) -> None:
        self._catalog, self._complete = catalog, complete
        self.message: Message = {"question": request, "piped": ""}
        self.offered: list[str] = []
        self.prompt_tokens = 0

    def match_skills(self, text: str) -> SkillMatch:
        match = match_skills(self._catalog, text)
        self.offered = [card["name"] for card in match["close"]]
        return match

    def complete(self, request: ModelRequest) -> ModelReply:
        reply = self._complete(request)
        self.prompt_tokens += reply["prompt_tokens"]
        return reply

    def keep(self, _value: object) -> str:
        return ""


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
