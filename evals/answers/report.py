"""A run's judged rows as Markdown tables."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from ..tables import share, table
from .asked import HALVES, SEED
from .dataset import load_questions
from .results import Row
from .scorer import score
from .systems import SYSTEMS

NAMED_KINDS = ("value", "location")
# No line of the project bears these out, so their right answers have other statuses.
UNGROUNDABLE_KINDS = ("absent", "general")
RESAMPLES = 1000
NOT_APPLICABLE = "-"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Judged:
    row: Row
    verdict: str | None
    """`right`, or what is wrong. None while nobody has graded it."""
    reason: str = ""

    @property
    def right(self) -> bool:
        return self.verdict == "right"


def by_pattern(rows: Iterable[Row]) -> list[Judged]:
    """The rows that answer look-up questions. They are scored here, so a mended label needs no new run."""
    questions = {one.id: one for half in HALVES for one in load_questions(half)}
    return [
        Judged(
            row, "right" if row.status != "failed" and score(questions[row.question], row.answer) else "wrong"
        )
        for row in rows
        if row.question in questions
    ]


def markdown(judged: Sequence[Judged]) -> str:
    suites = sorted({one.row.suite for one in judged})
    return "\n\n".join(
        part for suite in suites for part in _suite([one for one in judged if one.row.suite == suite])
    )


def _suite(judged: list[Judged]) -> Iterator[str]:
    systems = {name: ones for name in SYSTEMS if (ones := [one for one in judged if one.row.system == name])}
    graded = {name: [one for one in ones if one.verdict] for name, ones in systems.items()}
    yield f"## {judged[0].row.suite}, on {judged[0].row.model}"
    if waiting := sum(one.verdict is None for one in judged):
        yield f"**{waiting} of {len(judged)} answers have no grade.** They count only in the costs."
    yield "Ranges are 95% intervals."
    columns = [
        _accuracy(graded[name])
        | _price(graded[name], graded.get("bm25", []))
        | _cost([one.row for one in ones])
        for name, ones in systems.items()
    ]
    yield table(
        ["", *systems],
        (
            [measure, *(column[measure] for column in columns)]
            for measure in columns[0]
            if any(column[measure] != NOT_APPLICABLE for column in columns)
        ),
    )
    if any(graded.values()):
        yield table(["Right, by kind", *systems], _by_kind(list(graded.values())))
    if faults := sorted({one.verdict for one in judged if one.verdict and not one.right}):
        yield table(
            ["Not right, by verdict", *systems],
            (
                [fault, *(sum(one.verdict == fault for one in ones) for ones in systems.values())]
                for fault in faults
            ),
        )


def _accuracy(graded: list[Judged]) -> dict[str, str]:
    ours = [one for one in graded if one.row.system == "handrail"]
    right = [one.row for one in ours if one.right]
    return {
        "Right": _share(one.right for one in graded),
        "Wrong, yet `grounded`": _share(one.row.status == "grounded" and not one.right for one in ours),
        "Right answers that are `grounded`": _share(row.status == "grounded" for row in right),
        "The same, without absent and general": _share(
            row.status == "grounded" for row in right if row.kind not in UNGROUNDABLE_KINDS
        ),
        "Right, where the needed lines were in a prompt": _share(
            one.right for one in graded if one.row.needed_shown == 1
        ),
    }


def _price(graded: list[Judged], bm25: list[Judged]) -> dict[str, str]:
    theirs = {one.row.question: one for one in bm25}
    pairs = [(one, theirs[one.row.question]) for one in graded if one.row.question in theirs]

    def ratio(some: Sequence[tuple[Judged, Judged]]) -> float:
        return _divide(*(_seconds_per_right(side) for side in zip(*some, strict=True)))

    return {
        "Seconds per right answer": _resampled(graded, _seconds_per_right, ".1f"),
        "The same, against `bm25` on the same questions": _resampled(
            [] if graded is bm25 else pairs, ratio, ".2f"
        ),
    }


def _cost(rows: list[Row]) -> dict[str, str]:
    def reread(some: Sequence[Row]) -> float:
        return _divide(sum(row.reread_tokens or 0 for row in some), sum(row.read_tokens for row in some))

    named = [row for row in rows if row.kind in NAMED_KINDS]
    return {
        "Answers": str(len(rows)),
        "Needed lines in a prompt": _share(
            row.needed_shown == 1 for row in rows if row.needed_shown is not None
        ),
        "Prompt tokens read again within a turn, of those read": _resampled(
            [row for row in rows if row.reread_tokens is not None and row.read_tokens], reread, ".0%"
        ),
        "Median seconds": _median(row.seconds for row in rows),
        "Median model calls": _median(len(row.calls) for row in rows),
        "Median prompt tokens": _median(row.prompt_tokens for row in rows),
        "Median prompt tokens read, not cached": _median(row.read_tokens for row in rows),
        "Median output tokens": _median(row.output_tokens for row in rows),
        "Named look-ups with at most one draft": _share(
            sum(call.purpose == "draft" for call in row.calls) <= 1 for row in named
        ),
        "Named look-ups: median prompt tokens": _median(row.prompt_tokens for row in named),
        "Named look-ups: median tokens read and written": _median(
            row.read_tokens + row.output_tokens for row in named
        ),
    }


def _by_kind(systems: list[list[Judged]]) -> Iterator[list[str]]:
    for kind in sorted({one.row.kind for graded in systems for one in graded}):
        columns = [[one.right for one in graded if one.row.kind == kind] for graded in systems]
        yield [kind.replace("_", " "), *(f"{sum(column)}/{len(column)}" for column in columns)]


def _seconds_per_right(graded: Sequence[Judged]) -> float:
    return _divide(sum(one.row.seconds for one in graded), sum(one.right for one in graded))


def _divide(amount: float, by: float) -> float:
    return amount / by if by and math.isfinite(amount) else math.inf


def _share(outcomes: Iterable[bool]) -> str:
    """With Wilson's interval."""
    known = list(outcomes)
    if not known:
        return NOT_APPLICABLE
    z, count, hits = 1.96, len(known), sum(known)
    spread = z * math.sqrt(hits * (count - hits) / count + z**2 / 4)
    low, high = ((hits + z**2 / 2 + side) / (count + z**2) for side in (-spread, spread))
    return f"{share(known)}, {max(low, 0):.0%} to {high:.0%}"


def _resampled(items: Sequence[Item], figure: Callable[[Sequence[Item]], float], form: str) -> str:
    """With a bootstrap interval over the questions."""
    if not items:
        return NOT_APPLICABLE
    chance = random.Random(SEED)
    figures = sorted(figure(chance.choices(items, k=len(items))) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40
    return f"{figure(items):{form}}, {figures[tail]:{form}} to {figures[-tail - 1]:{form}}"


def _median(values: Iterable[float]) -> str:
    known = list(values)
    return f"{round(median(known), 1):,g}" if known else NOT_APPLICABLE
