"""`python -m evals.ralph`"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from ..answers.dataset import HALVES, Half
from ..options import names_option, plain_errors
from ..tables import share, table
from .cases import FAULTS, RIGHT, load_cases
from .trial import Trial, try_draft


@click.command()
@click.option("--half", type=click.Choice(HALVES), default="test", show_default=True)
@names_option("--kinds", (*FAULTS, *RIGHT))
@click.option("--failures", is_flag=True, help="Also list each wrong verdict.")
@plain_errors()
def main(half: Half, kinds: list[str], failures: bool) -> None:
    """Count the first verdict of Ralph's checks on faulty and on right drafts. It needs no model."""
    if failures and half == "test":
        raise click.UsageError("Reading the test half's failures would spoil it. Add --half tuning.")
    cases = [case for case in load_cases(half) if case.kind in kinds]
    with tempfile.TemporaryDirectory() as scratch:
        trials = [try_draft(case, case.question.root, Path(scratch)) for case in cases]
    judged = [trial for trial in trials if trial.review]
    if failures:
        for trial in judged:
            if trial.rejected != trial.case.faulty:
                click.echo(_failure(trial))
    click.echo(_table("Planted fault", "Caught", FAULTS, judged) + "\n")
    click.echo(_table("Right draft", "Rejected", RIGHT, judged) + "\n")
    click.echo(f"Left out: {len(trials) - len(judged)} of {len(trials)}, whose turn needed no draft.")


def _table(title: str, outcome: str, kinds: Sequence[str], trials: Sequence[Trial]) -> str:
    groups = {kind.replace("_", " "): [one for one in trials if one.case.kind == kind] for kind in kinds}
    groups["all"] = [one for one in trials if one.case.kind in kinds]
    return table(
        [title, outcome, f"{outcome}, where the evidence held the answer"],
        (
            [name, share(one.rejected for one in group), share(o.rejected for o in group if o.had_evidence)]
            for name, group in groups.items()
        ),
    )


def _failure(trial: Trial) -> str:
    case, verdict = trial.case, "Rejected" if trial.rejected else "Passed"
    lacking = "" if trial.had_evidence else ", with the answer missing from the evidence"
    feedback = f"Feedback: {trial.review['feedback']}\n" if trial.review and trial.rejected else ""
    heading = f"## {verdict}: {case.kind} on {case.question.id}{lacking}"
    return f"{heading}\nAsked: {case.question.question}\nDraft: {case.text}\n{feedback}"


if __name__ == "__main__":
    main()
