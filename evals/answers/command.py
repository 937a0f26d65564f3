"""What the command lines of the look-ups and of the everyday questions share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from handrail.core.settings import load_settings
from handrail.models import embedding_files

from ..options import base_url_option, connect_model, minutes_option, model_option, results_option
from .asked import HALVES, SEED, Asked, Half, Labelled, stratified
from .corpus import project_texts
from .results import Row, answer_journal
from .runner import answer_all, jobs_of, unanswered
from .systems import SYSTEMS, handrail_settings


def _systems(context: click.Context, option: click.Parameter, text: str) -> dict[str, int | None]:
    return {
        click.Choice(SYSTEMS).convert(name.strip(), option, context): (
            click.IntRange(min=1).convert(sample, option, context) if sample else None
        )
        for name, _, sample in (entry.partition(":") for entry in text.split(","))
    }


def _settings(_context: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("Give it as NAME=VALUE.")
    return {name.replace("-", "_"): value for name, _, value in (pair.partition("=") for pair in pairs)}


only_option = click.option("--only", help="Only these ids or kinds, joined by commas.")
systems_option = click.option(
    "--systems",
    default=",".join(SYSTEMS),
    show_default=True,
    callback=_systems,
    help="`create-agent:8` gives that system only the first eight questions.",
)
calls_option = click.option("--calls", "with_calls", is_flag=True, help="Show each model call's reply too.")
_RUN_OPTIONS = [
    model_option,
    base_url_option,
    click.option("--run", default="latest", show_default=True, help="A name. The same name resumes the run."),
    click.option("--half", type=click.Choice(HALVES), default="test", show_default=True),
    systems_option,
    click.option(
        "--sample", type=click.IntRange(min=1), help="So many questions: seeded, and spread over kinds."
    ),
    only_option,
    click.option(
        "--set",
        "changes",
        multiple=True,
        callback=_settings,
        metavar="NAME=VALUE",
        help="A setting for Handrail.",
    ),
    minutes_option,
    results_option,
    click.option("--again", is_flag=True, help="First drop the chosen rows from the run."),
    click.option("--check-labels", is_flag=True, help="Only compare both halves' labels with the source."),
]


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declares the fields of `Run`."""
    for option in reversed(_RUN_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Run:
    model: str | None
    base_url: str | None
    run: str
    half: Half
    systems: dict[str, int | None]
    sample: int | None
    only: str | None
    changes: dict[str, str]
    minutes: float
    results: Path
    again: bool
    check_labels: bool

    @property
    def folder(self) -> Path:
        return self.results / self.run

    def choose(self, questions: Sequence[Labelled], kinds: Sequence[str]) -> list[Labelled]:
        return narrowed(stratified(questions, kinds), self.only)[: self.sample]

    def answer(self, questions: Sequence[Asked]) -> None:
        """Get the answers that the run lacks, with a line of progress for each."""
        settings = handrail_settings(self.folder, self.changes)
        load_settings(**settings)
        model = connect_model(self.model, self.base_url, SEED)
        jobs = jobs_of(self.systems, questions)
        if self.again:
            chosen = {(model.name, system, question.id) for system, question in jobs}
            answer_journal(self.folder).drop(lambda row: (row.model, row.system, row.question) in chosen)
        jobs = unanswered(model.name, jobs, self.folder)
        if not embedding_files.is_installed() and any(system == "handrail" for system, _ in jobs):
            click.echo(f"Handrail will search by words alone until you run: {embedding_files.PULL}", err=True)
        done = 0
        for done, row in enumerate(answer_all(model, jobs, self.folder, settings, self.minutes * 60), 1):
            click.echo(f"{done}/{len(jobs)} {_progress(row)}", err=True)
        click.echo(f"Answers still to get: {len(jobs) - done}. The run is in {self.folder}.", err=True)


def narrowed(questions: Sequence[Labelled], names: str | None) -> list[Labelled]:
    wanted = {name.strip() for name in names.split(",")} if names else set[str]()
    if unknown := wanted - {name for one in questions for name in (one.id, one.kind)}:
        raise click.UsageError(f"These are no ids or kinds of this half: {', '.join(sorted(unknown))}.")
    return [one for one in questions if not wanted or wanted & {one.id, one.kind}]


def stored_rows(run: Path) -> list[Row]:
    rows = answer_journal(run).read() if run.is_dir() else []
    if not rows:
        raise click.ClickException(f"{run} holds no answers yet.")
    return rows


def check_labels(
    load: Callable[[Half], list[Labelled]], problems: Callable[[Labelled, Mapping[str, str]], Iterator[str]]
) -> None:
    questions = [question for half in HALVES for question in load(half)]
    faults = [f"{one.id}: {fault}" for one in questions for fault in problems(one, project_texts(one.root))]
    if faults:
        raise click.ClickException("\n".join(faults))
    click.echo(f"The labels of all {len(questions)} questions agree with the source.")


def _progress(row: Row) -> str:
    parts: list[Any] = [
        row.status,
        f"{row.seconds:.1f} s",
        f"{len(row.calls)} calls",
        f"{row.read_tokens} tokens read",
        row.reread_tokens and f"{row.reread_tokens} of them again",
        f"{row.output_tokens} written",
        row.needed_shown is not None and f"{row.needed_shown:.0%} of the needed lines",
    ]
    return f"{row.question} {row.system}: {', '.join(filter(None, parts))}"
