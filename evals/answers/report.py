"""The stored rows as Markdown tables. They are scored here, so a mended label needs no new run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from ..tables import share, table
from .dataset import KINDS, Question
from .results import Row
from .scorer import score
from .systems import SYSTEMS, VARIANTS

LOOK_UP_KINDS = ("value", "location")


@dataclass(frozen=True)
class Scored:
    question: Question
    row: Row
    right: bool


BySystem = dict[str, list[Scored]]


def score_rows(rows: Sequence[Row], questions: Sequence[Question]) -> dict[str, BySystem]:
    """The rows that answer these questions, by model and then by system."""
    by_id = {question.id: question for question in questions}
    latest = {(row.model, row.system, row.question): row for row in rows if row.question in by_id}
    models: dict[str, BySystem] = {}
    for row in sorted(latest.values(), key=lambda row: (row.model, SYSTEMS.index(row.system))):
        question = by_id[row.question]
        scored = Scored(question, row, row.status != "failed" and score(question, row.answer))
        models.setdefault(row.model, {}).setdefault(row.system, []).append(scored)
    return models


def markdown(models: dict[str, BySystem]) -> str:
    return "\n\n".join(part for model, systems in models.items() for part in _sections(model, systems))


def failures(models: dict[str, BySystem]) -> str:
    return "\n\n".join(
        _failure(one)
        for systems in models.values()
        for ones in systems.values()
        for one in ones
        if not one.right
    )


def seconds_per_right(scored: Sequence[Scored]) -> float:
    right = sum(one.right for one in scored)
    return sum(one.row.seconds for one in scored) / right if right else math.inf


def interval(scored: Sequence[Scored]) -> tuple[float, float]:
    """Wilson's 95% interval for the share of right answers."""
    z, count, right = 1.96, len(scored), sum(one.right for one in scored)
    spread = z * math.sqrt(right * (count - right) / count + z**2 / 4)
    return max((right + z**2 / 2 - spread) / (count + z**2), 0), (right + z**2 / 2 + spread) / (count + z**2)


def _sections(model: str, systems: BySystem) -> Iterator[str]:
    yield f"## {model}"
    yield table(
        [
            "System",
            "Right",
            "95% interval",
            "Right, but `unconfirmed`",
            "Wrong, yet `grounded`",
            "Absent, reported as absent",
        ],
        (_accuracy(name, scored) for name, scored in systems.items()),
    )
    yield "### Cost"
    yield "All but the last column are medians. A look-up is a value in a named file, or a location."
    yield table(
        [
            "System",
            "Calls",
            "Prompt tokens",
            "Look-up: calls",
            "Look-up: prompt tokens",
            "Seconds to first word",
            "Seconds",
            "Seconds per right answer",
        ],
        (_cost(name, scored) for name, scored in systems.items()),
    )
    if "handrail" in systems and len(systems) > 1:
        yield "### Beside Handrail, on the questions that both answered"
        yield table(
            ["System", "Questions", "Its errors", "Handrail's", "Its seconds per right answer", "Handrail's"],
            (_paired(name, systems[name], systems["handrail"]) for name in systems if name != "handrail"),
        )
    yield "### Right answers by kind"
    yield table(["Kind", *systems], _by_kind(systems))
    if reviewed := [name for name in systems if name in VARIANTS and name != "review-off"]:
        yield "### Turns whose first draft Ralph sent back"
        yield table(
            ["System", "Sent back", "Wrong, then right", "Right, then wrong", "Still right", "Still wrong"],
            (_retries(name, systems[name]) for name in reviewed),
        )


def _accuracy(name: str, scored: list[Scored]) -> list[str]:
    misleading = share(one.row.status == "grounded" and not one.right for one in scored)
    # Without this, calling everything unconfirmed would look like a gain.
    hesitant = share(one.row.status == "unconfirmed" and one.right for one in scored)
    return [
        name,
        share(one.right for one in scored),
        "{:.0%} to {:.0%}".format(*interval(scored)),
        *((hesitant, misleading) if name in VARIANTS else ("gives no status",) * 2),
        share(one.right for one in scored if one.question.kind == "absent"),
    ]


def _cost(name: str, scored: list[Scored]) -> list[str]:
    rows = [one.row for one in scored]
    look_ups = [one.row for one in scored if one.question.kind in LOOK_UP_KINDS]
    return [
        name,
        _median([row.model_calls for row in rows]),
        _median([row.prompt_tokens for row in rows]),
        _median([row.model_calls for row in look_ups]),
        _median([row.prompt_tokens for row in look_ups]),
        _median([row.first_word_seconds for row in rows]),
        _median([row.seconds for row in rows]),
        _price(scored),
    ]


def _paired(name: str, theirs: list[Scored], ours: list[Scored]) -> list[object]:
    shared = {one.question.id for one in theirs} & {one.question.id for one in ours}
    pair = [[one for one in side if one.question.id in shared] for side in (theirs, ours)]
    return [name, len(shared), *(sum(not one.right for one in side) for side in pair), *map(_price, pair)]


def _by_kind(systems: BySystem) -> Iterator[list[str]]:
    for kind in KINDS:
        columns = [[one.right for one in scored if one.question.kind == kind] for scored in systems.values()]
        if any(columns):
            yield [kind.replace("_", " "), *(f"{sum(column)}/{len(column)}" for column in columns)]


def _retries(name: str, scored: list[Scored]) -> list[object]:
    changes = [
        (score(one.question, one.row.drafts[0].text), one.right)
        for one in scored
        if one.row.drafts and one.row.drafts[0].verdict == "RETRY"
    ]
    outcomes = [(False, True), (True, False), (True, True), (False, False)]
    return [name, len(changes), *(changes.count(outcome) for outcome in outcomes)]


def _median(values: Sequence[float]) -> str:
    return f"{round(median(values), 1):,g}" if values else "not run"


def _price(scored: Sequence[Scored]) -> str:
    seconds = seconds_per_right(scored)
    return f"{seconds:.1f}" if math.isfinite(seconds) else "none right"


def _failure(one: Scored) -> str:
    row, question = one.row, one.question
    return "\n".join(
        [
            f"## {question.id}: {row.system} on {row.model}, {row.status or 'no status'}",
            *(f"Asked: {turn}" for turn in (*question.earlier, question.question)),
            f"Wanted: {question.answer} " + " ".join(f"{at.path}:{at.line}" for at in question.gold),
            *(f"Call: {call}" for call in row.tool_calls),
            *(f"Draft: {draft.text!r} {draft.verdict or ''} {draft.feedback}" for draft in row.drafts),
            f"Answer: {row.answer}",
        ]
    )
