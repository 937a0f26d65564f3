"""Model names, and the models that Handrail suggests."""

import os
import re
from dataclasses import dataclass

from ..core.errors import UsageError

STARTER = "starter"
STARTER_REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
REFERENCE = "hf:HuggingFaceTB/SmolLM3-3B"
RECOMMENDED = "qwen3.5:9b"

_SOURCE = re.compile(r"hf:(\w[\w.-]{0,79}/\w[\w.-]{0,79})(?::(\w[\w.-]{0,39}))?", re.ASCII)
# Hugging Face allows no double dash in an owner's name.
_BEFORE_LEVEL = "--"
_TAG = re.compile(r"\w[\w.:/-]{0,300}", re.ASCII)
_IMPORTED = re.compile(r"hf/(?P<name>[^/:]+):(?P<owner>[^/:]+)")


@dataclass(frozen=True)
class Source:
    repository: str
    level: str | None = None
    """Which of the repository's GGUF files is meant, such as Q4_K_M."""


@dataclass(frozen=True)
class Offer:
    name: str
    download: str
    memory_gb: int
    """What the machine should have, with room left for other programs."""
    note: str


# The best comes first.
SUGGESTIONS = (
    Offer(RECOMMENDED, "6.6 GB", 12, "recommended"),
    Offer("qwen3.5:4b", "3.4 GB", 7, "for less memory"),
    Offer("qwen2.5-coder:7b", "4.7 GB", 8, "trained on code"),
    Offer("deepseek-coder:6.7b", "3.8 GB", 8, "older, trained on code"),
    Offer("codellama:7b", "3.8 GB", 8, "older, trained on code"),
    Offer("qwen3.5:2b", "2.7 GB", 5, "for little memory"),
    Offer("llama3.2:3b", "2.0 GB", 5, "small and general"),
    Offer(REFERENCE, "6.2 GB", 5, "small, can think; 1.9 GB once imported"),
    Offer(STARTER, "0.7 GB", 2, "for trying things out"),
)


def offers(memory_gb: float | None) -> list[Offer]:
    """The largest model of the recommended family that fits, then the starter."""
    family = RECOMMENDED.partition(":")[0]
    fitting = [
        offer
        for offer in SUGGESTIONS
        if offer.name.startswith(f"{family}:") and (memory_gb is None or offer.memory_gb <= memory_gb)
    ]
    return [*fitting[:1], SUGGESTIONS[-1]]


def memory_gb() -> float | None:
    """This machine's memory, where the system tells."""
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    except (AttributeError, ValueError, OSError):
        return None


def source(name: str) -> Source | None:
    """What the name stands for on Hugging Face, or None for an Ollama tag."""
    if name.lower() == STARTER:
        return Source(STARTER_REPOSITORY)
    if not name.startswith("hf:"):
        return None
    if not (parts := _SOURCE.fullmatch(name)):
        raise UsageError(f"{name!r} is not a model name. Write it as hf:OWNER/REPO or hf:OWNER/REPO:QUANT.")
    return Source(parts[1], parts[2])


def ollama_tag(name: str) -> str:
    """The full name under which Ollama keeps the model."""
    if named := source(name):
        owner, _, model = named.repository.partition("/")
        return f"hf/{model}:{owner}" + (_BEFORE_LEVEL + named.level if named.level else "")
    if not _TAG.fullmatch(name):
        raise UsageError(f"{name!r} is not a model name. Give a tag such as {RECOMMENDED}, or {STARTER}.")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def short_name(tag: str) -> str:
    """The name that a user would type."""
    if imported := _IMPORTED.fullmatch(tag):
        owner, _, level = imported["owner"].partition(_BEFORE_LEVEL)
        named = f"{owner}/{imported['name']}" + (f":{level}" if level else "")
        return STARTER if named.lower() == STARTER_REPOSITORY.lower() else f"hf:{named}"
    return tag.removesuffix(":latest")
