"""`python -m evals.selector`"""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import click

from handrail.models.client import StreamingModel

from ..answers.dataset import SEED
from ..journal import Journal
from ..options import (
    base_url_option,
    connect_model,
    minutes_option,
    model_option,
    names_option,
    plain_errors,
    results_option,
)
from ..tables import share, table
from .bfcl import Item, load_sample
from .choosers import CHOOSERS, Choice, open_chooser

HEADERS = [
    "Model",
    "System",
    "Right tool",
    "Right tool and arguments",
    "No call where none fits",
    "All",
    "Median tokens",
    "Median seconds",
]


class Row(Choice):
    version: int = 1
    model: str
    system: str
    item: str
    seconds: float


@click.command()
@model_option
@base_url_option
@names_option("--systems", CHOOSERS)
@click.option("--sample", type=click.IntRange(min=1), help="Only the first so many of the 50 items.")
@minutes_option
@results_option
@click.option("--again", is_flag=True, help="First drop this model's rows for the chosen systems.")
@click.option("--report", "report_only", is_flag=True, help="Only report the stored rows, of every model.")
@plain_errors()
def main(
    model: str | None,
    base_url: str | None,
    systems: list[str],
    sample: int | None,
    minutes: float,
    results: Path,
    again: bool,
    report_only: bool,
) -> None:
    """Score the choice of one call: 35 items with several tools, and 15 where none fits."""
    items = load_sample()[:sample]
    journal = Journal(results / "selector.jsonl", Row)
    if not report_only:
        connected = connect_model(model, base_url, SEED)
        if again:
            journal.drop(lambda row: row.model == connected.name and row.system in systems)
        _run(connected, systems, items, journal, time.monotonic() + minutes * 60)
    by_id = {item.id: item for item in items}
    groups: dict[tuple[str, str], list[tuple[Item, Row]]] = {}
    for row in journal.read():
        if row.item in by_id and row.system in systems:
            groups.setdefault((row.model, row.system), []).append((by_id[row.item], row))
    click.echo(table(HEADERS, ([*names, *_figures(pairs)] for names, pairs in sorted(groups.items()))))


def _run(
    model: StreamingModel,
    systems: Sequence[str],
    items: Sequence[Item],
    journal: Journal[Row],
    deadline: float,
) -> None:
    done = {(row.system, row.item) for row in journal.read() if row.model == model.name}
    model.warm()
    for system in systems:
        with open_chooser(system, model) as choose:
            for item in (item for item in items if (system, item.id) not in done):
                if (start := time.monotonic()) > deadline:
                    click.echo("Time is up. The same command goes on from here.", err=True)
                    return
                choice = choose(item)
                seconds = time.monotonic() - start
                journal.add(
                    Row(model=model.name, system=system, item=item.id, seconds=seconds, **dict(choice))
                )


def _figures(pairs: Sequence[tuple[Item, Row]]) -> list[str]:
    return [
        share(row.tool == item.tool for item, row in pairs if item.tool),
        share(item.is_right(row.tool, row.args) for item, row in pairs if item.tool),
        share(row.tool is None for item, row in pairs if not item.tool),
        share(item.is_right(row.tool, row.args) for item, row in pairs),
        f"{median(row.tokens for _, row in pairs):,.0f}",
        f"{median(row.seconds for _, row in pairs):.1f}",
    ]


if __name__ == "__main__":
    main()
