"""The weights of ranking, as `python -m evals.ranking --write` fitted them to labelled questions."""

from collections.abc import Mapping
from pathlib import Path

from ..project.documents import read_facts

FILE = Path(__file__).with_name("fitted.toml")
EVERY_QUESTION = "any"


def fitted() -> dict[str, dict[str, float]]:
    """`concept` and `position` weigh a question's words. Each other table weighs traits for one wish."""
    return read_facts(__file__, FILE.name)


def weighed(traits: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(trait, 0) * amount for trait, amount in traits.items())
