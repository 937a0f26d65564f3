"""`python -m evals.fixes SET`: run a set of fixes or requests, and print its figures."""

import random
import shutil
import time
from pathlib import Path
from statistics import median

import click

from ..journal import Journal
from ..options import base_url_option, minutes_option, model_option, plain_errors, results_option
from ..tables import share, table
from ..traces.planting import install_runners
from .case import Case, build_committed, prepare_programs
from .editors import EDITORS, Result
from .humaneval import humaneval_cases
from .published import planted_cases, real_cases, request_cases

SETS = {"planted": planted_cases, "real": real_cases, "requests": request_cases}
TRIED_PLACES = 4
"""With the default cap, a fix gets to this many places."""


@click.command()
@click.argument("name", type=click.Choice(["humaneval", *SETS]))
@click.option(
    "--editor", type=click.Choice(list(EDITORS)), default="handrail", help="locating needs no model."
)
@click.option("--half", type=click.Choice(["tuning", "test"]), default="tuning", show_default=True)
@click.option(
    "--octopack", type=click.Path(exists=True, path_type=Path), help="A clone of bigcode-project/octopack."
)
@click.option("--sample", type=int, help="Only this many cases, chosen by a fixed seed.")
@click.option("--only", default="", help="Only the cases whose name holds this.")
@click.option("--run", default="run", help="A name for the results. The same name goes on where it stopped.")
@click.option("--set", "changes", multiple=True, metavar="SETTING=VALUE")
@click.option("--show", is_flag=True, help="Print each answer and diff.")
@model_option
@base_url_option
@minutes_option
@results_option
def main(
    name: str,
    editor: str,
    half: str,
    octopack: Path | None,
    sample: int | None,
    only: str,
    run: str,
    changes: tuple[str, ...],
    show: bool,
    model: str | None,
    base_url: str | None,
    minutes: float,
    results: Path,
) -> None:
    if name == "humaneval" and octopack is None:
        raise click.UsageError("humaneval needs --octopack FOLDER.")
    folder, deadline = prepare_programs(), time.monotonic() + 60 * minutes
    journal = Journal(results / f"fixes-{name}-{half}-{editor}-{run}.jsonl", Result)
    settings = {"model": model, "base_url": base_url, "seed": 1, "commands": "always", "edits": "never"}
    settings |= {"command_timeout": 30, **dict(change.split("=", 1) for change in changes)}
    with plain_errors():
        install_runners()
        cases: list[Case] = list(
            humaneval_cases(octopack) if name == "humaneval" and octopack else SETS[name](half)
        )
        cases = [case for case in cases if only in case.name]
        cases = random.Random(0).sample(cases, min(sample, len(cases))) if sample else cases
        done = {result.case for result in journal.read()}
        for case in (case for case in cases if case.name not in done):
            if time.monotonic() > deadline:
                break
            build_committed(case, root := folder / case.name)
            journal.add(result := EDITORS[editor](case, root, settings))
            shutil.rmtree(root)
            click.echo(result.model_dump_json(exclude={"answer", "diff"}, exclude_defaults=True), err=True)
    found = [result for result in journal.read() if result.case in {case.name for case in cases}]
    for result in found if show else []:
        click.echo(
            f"## {result.case}: {'right' if result.is_right else 'wrong'}\n{result.answer}\n{result.diff}"
        )
    click.echo(_locating(found) if editor == "locating" else _fixing(found))


def _locating(results: list[Result]) -> str:
    known = [one for one in results if one.rank is not None]
    ranks = {"Handrail": [one.rank for one in known], "Without tracing": [one.untraced_rank for one in known]}
    rows = [
        [
            title,
            *(
                share(0 < rank <= within for rank in found if rank is not None)
                for within in (1, TRIED_PLACES)
            ),
        ]
        for title, found in ranks.items()
    ]
    return table(["Locating", "First", f"Among the first {TRIED_PLACES}"], rows)


def _fixing(results: list[Result]) -> str:
    figures = {
        "Right": share(one.is_right for one in results),
        "Of those, with no model call": sum(one.is_right and not one.model_calls for one in results),
        "Pass and are wrong": sum(one.passes and not one.is_right for one in results),
        "Proved, and fail in the real folder": sum(
            one.proof == "proved" and not one.passes for one in results
        ),
        "Wrong undos": sum(not one.is_undone for one in results),
        "Median seconds": round(median(one.seconds for one in results)) if results else "not run",
        "Seconds in all": round(sum(one.seconds for one in results)),
    }
    return table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
