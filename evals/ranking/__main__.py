"""`python -m evals.ranking`"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import click
import numpy as np

from handrail.tools.search.fitted import FILE

from ..options import plain_errors
from ..tables import share, table
from .examples import Example, example_of, is_near
from .fitting import FOLDS, Weights, as_toml, chances, fit, scores_of
from .queries import labelled_queries

RANKS = (1, 3, 6)
CHANCE_BOUNDS = (0, 0.2, 0.4, 0.6, 0.8, 1)


class Outcome(NamedTuple):
    kind: str
    rank: int
    chance: float


@click.command()
@click.option("--write", is_flag=True, help="Also fit on every project, and store the weights for search.")
@plain_errors()
def main(write: bool) -> None:
    """Rank each project's lines with weights that were fitted on other projects. It needs no model."""
    with ProcessPoolExecutor() as pool:
        examples = [one for one in pool.map(example_of, labelled_queries(), chunksize=20) if one]
    click.echo(report(list(left_out(examples))))
    if write:
        FILE.write_text(as_toml(fit(examples), "evals.ranking"), encoding="utf-8")


def left_out(examples: Sequence[Example]) -> Iterator[Outcome]:
    packages = sorted({one.labelled.package for one in examples})
    for fold in range(FOLDS):
        held_back = packages[fold::FOLDS]
        weights = fit([one for one in examples if one.labelled.package not in held_back])
        yield from (_outcome(one, weights) for one in examples if one.labelled.package in held_back)


def _outcome(one: Example, weights: Weights) -> Outcome:
    """Lines that would be shown together take one rank."""
    scores, passed = scores_of(one, weights), list[tuple[str, int]]()
    for line in (one.lines[row] for row in np.argsort(-scores)):
        if is_near(line, one.labelled.lines) or len(passed) == RANKS[-1]:
            break
        passed += [] if is_near(line, passed) else [line]
    else:
        passed += one.lines[:1] * RANKS[-1]
    return Outcome(one.labelled.kind, len(passed) + 1, float(chances(scores).max()))


def report(outcomes: Sequence[Outcome]) -> str:
    kinds = {kind: [one for one in outcomes if one.kind == kind] for kind, _, _ in outcomes} | {
        "all": outcomes
    }
    by_kind = (
        [kind.replace("_", " "), *(share(one.rank <= rank for one in group) for rank in RANKS)]
        for kind, group in kinds.items()
    )
    by_chance = (
        [f"{low:.0%} to {high:.0%}", share(one.rank == 1 for one in outcomes if low < one.chance <= high)]
        for low, high in pairwise(CHANCE_BOUNDS)
    )
    return "\n\n".join(
        [
            table(["Kind", *(f"In the first {rank}" for rank in RANKS)], by_kind),
            table(["The first line's stated chance", "It was right"], by_chance),
        ]
    )


if __name__ == "__main__":
    main()
