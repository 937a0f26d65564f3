"""A labelled query's candidate lines, as arrays of the signals that the product itself computes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handrail.core.settings import Settings
from handrail.tools.search.fitted import EVERY_QUESTION
from handrail.tools.search.freshness import with_index
from handrail.tools.search.query import read_query
from handrail.tools.search.ranking import Ranker
from handrail.tools.search.weights import WeightedQuery
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from ..answers.scorer import holds
from ..downloads import fetch
from .queries import Labelled

Array = NDArray[np.float32]
# A line this near to a labelled one is shown with it.
NEAR = 2


@dataclass(frozen=True)
class Table:
    """A row for each concept or line, and a column for each name."""

    names: list[str]
    values: Array

    @classmethod
    def of(cls, rows: list[Mapping[str, float]]) -> "Table":
        names = sorted({name for row in rows for name, amount in row.items() if amount})
        return cls(names, np.array([[row.get(name, 0) for name in names] for row in rows], np.float32))


@dataclass(frozen=True)
class Example:
    labelled: Labelled
    wishes: list[str]
    concepts: Table
    traits: Table
    positions: list[str]
    held: Array
    """By line, concept and position."""
    lines: list[tuple[str, int]]
    right: NDArray[np.bool_]
    excused: NDArray[np.bool_]
    """Neither right nor wrong."""


def example_of(labelled: Labelled) -> Example | None:
    workspace = Workspace(fetch(labelled.package))
    return with_index(
        ToolContext(workspace, Settings()),
        ".",
        lambda index, _: _example(
            labelled, Ranker(workspace, WeightedQuery(read_query(labelled.query), index))
        ),
    )


def _example(labelled: Labelled, ranker: Ranker) -> Example | None:
    query = ranker.query
    rows = [
        (hit, at, shared, own)
        for hit in ranker.hits(query.candidates())
        for shared in [ranker.chunk_signals(hit)]
        for at, own in ranker.line_signals(hit)
    ]
    if not rows:
        return None
    positions = [*rows[0][2].held, *rows[0][3].held]
    held = np.zeros((len(rows), len(query.concepts), len(positions)), np.float32)
    for row, (_, _, shared, own) in enumerate(rows):
        for column, matches in enumerate([*shared.held.values(), *own.held.values()]):
            for concept, strength in matches.items():
                held[row, concept, column] = strength
    lines = [(hit.entry.path, hit.chunk.start + at + 1) for hit, at, _, _ in rows]
    right = np.array([line in labelled.lines for line in lines])
    may_be_right = [
        is_near(line, labelled.lines | labelled.later)
        or (bool(hit.matches[at]) and _holds_answer(hit.lines[at], labelled))
        for line, (hit, at, _, _) in zip(lines, rows, strict=True)
    ]
    return Example(
        labelled,
        wishes=[EVERY_QUESTION, *sorted(query.wording.wishes)],
        concepts=Table.of([*query.concept_traits]),
        traits=Table.of([shared.traits | own.traits for _, _, shared, own in rows]),
        positions=positions,
        held=held,
        lines=lines,
        right=right,
        excused=np.array(may_be_right) & ~right,
    )


def is_near(line: tuple[str, int], others: Iterable[tuple[str, int]]) -> bool:
    return any(path == line[0] and abs(number - line[1]) <= NEAR for path, number in others)


def _holds_answer(text: str, labelled: Labelled) -> bool:
    return bool(labelled.accept) and all(holds(text, pattern) for pattern in labelled.accept)
