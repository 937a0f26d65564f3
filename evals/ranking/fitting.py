"""Weights that make the labelled lines likely, where a line's chance is the softmax of the scores.

A score is the sum over concepts of `exp(concept weights) * position weights`, plus the weights of its traits.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from handrail.tools.search.fitted import EVERY_QUESTION

from ..answers.dataset import SEED
from .examples import Array, Example

Weights = dict[str, dict[str, float]]

FOLDS = 4
EPOCHS = 12
BATCH = 16
STEP = 0.08
# How hard a weight is pulled towards its start. One that serves a single wish has few examples.
PULL = {"concept": 3.0, "position": 3.0, EVERY_QUESTION: 0.5}
WISH_PULL = 2.0
START = {"position": 0.15}
SMALLEST_KEPT = 0.1


class _Model:
    def __init__(self, examples: Sequence[Example]) -> None:
        numbers: dict[tuple[str, str], int] = defaultdict(lambda: len(numbers))
        self.slots = [
            (
                np.array([numbers["concept", name] for name in one.concepts.names]),
                np.array([numbers["position", name] for name in one.positions]),
                np.array([[numbers[wish, name] for name in one.traits.names] for wish in one.wishes]),
            )
            for one in examples
        ]
        self.names = list(numbers)
        self.start = np.array([START.get(table, 0) for table, _ in self.names], np.float32)
        self.pull = np.array([PULL.get(table, WISH_PULL) for table, _ in self.names]) / len(examples)
        self.weights = self.start.copy()
        self._examples = examples

    def gradient(self, number: int) -> Array:
        one, (concept, position, trait) = self._examples[number], self.slots[number]
        of_concepts = np.exp(one.concepts.values @ self.weights[concept])
        flat = one.held.reshape(len(one.held), -1)
        scores = flat @ np.outer(of_concepts, self.weights[position]).ravel()
        scores += one.traits.values @ self.weights[trait].sum(0)
        error = chances(np.where(one.excused, -np.inf, scores)) - chances(
            np.where(one.right, scores, -np.inf)
        )
        by_position = (error @ flat).reshape(len(of_concepts), -1)
        gradient = np.zeros_like(self.weights)
        gradient[concept] = one.concepts.values.T @ (of_concepts * (by_position @ self.weights[position]))
        gradient[position] = of_concepts @ by_position
        gradient[trait] = error @ one.traits.values
        return gradient


def fit(examples: Sequence[Example]) -> Weights:
    """By Adam. A query whose labelled lines are not among the candidates teaches nothing."""
    usable = [one for one in examples if one.right.any()]
    model, chance = _Model(usable), np.random.default_rng(SEED)
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(chance.permutation(len(usable)), -(-len(usable) // BATCH))
    ]
    mean = square = np.zeros_like(model.weights)
    for step, batch in enumerate(batches, 1):
        gradient = np.mean([model.gradient(number) for number in batch], 0)
        gradient += model.pull * (model.weights - model.start)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-3)
        model.weights -= STEP * (1 - step / len(batches)) * direction
    weights: Weights = {}
    for (table, name), weight in sorted(zip(model.names, model.weights.tolist(), strict=True)):
        if table in PULL or abs(weight) >= SMALLEST_KEPT:
            weights.setdefault(table, {})[name] = round(weight, 2)
    return weights


def scores_of(one: Example, weights: Weights) -> Array:
    def column(table: str, names: list[str]) -> Array:
        return np.array([weights.get(table, {}).get(name, 0) for name in names], np.float32)

    of_concepts = np.exp(one.concepts.values @ column("concept", one.concepts.names))
    of_traits = np.sum([column(wish, one.traits.names) for wish in one.wishes], 0)
    return one.held @ column("position", one.positions) @ of_concepts + one.traits.values @ of_traits


def chances(scores: Array) -> Array:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def as_toml(weights: Weights, command: str) -> str:
    return f"# Written by `python -m {command} --write`.\n" + "".join(
        f"\n[{name}]\n" + "".join(f"{key} = {weight + 0}\n" for key, weight in entries.items())
        for name, entries in weights.items()
    )
