"""`python -m evals.answers`"""

from typing import Any

import click

from ..options import plain_errors
from .command import Run, calls_option, check_labels, run_options, stored_rows
from .dataset import KINDS, load_questions
from .labels import label_problems
from .report import by_pattern, markdown
from .showing import shown


@click.command()
@run_options
@click.option("--report", "report_only", is_flag=True, help="Only report the run's stored rows.")
@click.option("--failures", is_flag=True, help="Only list the run's wrong answers.")
@calls_option
@plain_errors()
def main(report_only: bool, failures: bool, with_calls: bool, **options: Any) -> None:
    """Put look-up questions on published projects to Handrail and its peers, and score them by pattern."""
    run = Run(**options)
    if run.check_labels:
        check_labels(load_questions, label_problems)
        return
    if failures and run.half == "test":
        raise click.UsageError("Reading the test half's failures would spoil it. Add --half tuning.")
    questions = run.choose(load_questions(run.half), KINDS)
    if not (report_only or failures):
        run.answer(questions)
    ids = {question.id for question in questions}
    judged = by_pattern(
        row for row in stored_rows(run.folder) if row.question in ids and row.system in run.systems
    )
    if not judged:
        raise click.ClickException(f"{run.folder} holds no answers to these questions yet.")
    wrong = [one for one in judged if not one.right]
    click.echo(shown(questions, wrong, with_calls) if failures else markdown(judged))


if __name__ == "__main__":
    main()
