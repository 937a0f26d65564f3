"""`python -m evals.everyday`"""

from pathlib import Path
from typing import Any

import click

from ..answers.asked import HALVES
from ..answers.command import (
    Run,
    calls_option,
    check_labels,
    narrowed,
    only_option,
    run_options,
    stored_rows,
    systems_option,
)
from ..answers.report import by_pattern, markdown
from ..answers.showing import shown
from ..options import plain_errors, results_option
from .dataset import KINDS, load_questions
from .grading import judged, read_grades, write_sheets
from .labels import label_problems
from .swe_qa import PROJECTS, SUITE, load_swe_qa

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
swe_qa_option = click.option("--swe-qa", type=FOLDER, help="A clone of peng-weihan/SWE-QA-Bench.")
grades_option = click.option("--grades", type=FOLDER, help="The folder that `pack` wrote, once it is graded.")


@click.group(invoke_without_command=True)
@run_options
@swe_qa_option
@click.pass_context
@plain_errors()
def main(context: click.Context, swe_qa: Path | None, **options: Any) -> None:
    """Put everyday questions to Handrail and its peers. Then `pack` the answers for grading, and `report`.

    With --swe-qa, 24 questions of SWE-QA take the half's place.
    """
    if context.invoked_subcommand:
        return
    run = Run(**options)
    if run.check_labels:
        check_labels(load_questions, label_problems)
    elif swe_qa:
        run.answer(run.choose(load_swe_qa(swe_qa), list(PROJECTS)))
    else:
        run.answer(run.choose(load_questions(run.half), KINDS))


@main.command()
@click.argument("run")
@only_option
@systems_option
@grades_option
@click.option("--wrong", is_flag=True, help="Leave out the answers that were graded right.")
@calls_option
@results_option
@plain_errors()
def show(
    run: str,
    only: str | None,
    systems: dict[str, int | None],
    grades: Path | None,
    wrong: bool,
    with_calls: bool,
    results: Path,
) -> None:
    """Print a run's answers beside their labels. Only the tuning half is shown: reading spoils the others."""
    known = read_grades(grades)
    answers = [judged(row, known) for row in stored_rows(results / run) if row.system in systems]
    chosen = [one for one in answers if not (wrong and one.right)]
    text = shown(narrowed(load_questions("tuning"), only), chosen, with_calls)
    click.echo(text or "The run has no such answer in the tuning half.")


@main.command()
@click.argument("run")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@swe_qa_option
@results_option
@plain_errors()
def pack(run: str, folder: Path, swe_qa: Path | None, results: Path) -> None:
    """Write the rubric and the run's answers to FOLDER, for blind grading. Graded answers are left out."""
    rows = stored_rows(results / run)
    questions = [one for half in HALVES for one in load_questions(half)]
    if swe_qa:
        questions += load_swe_qa(swe_qa)
    elif any(row.suite == SUITE for row in rows):
        raise click.UsageError("The run has answers to SWE-QA. Add --swe-qa FOLDER.")
    count = write_sheets(questions, rows, folder)
    click.echo(f"Answers to grade: {count}. Give the grader {folder}, and start it at rubric.md.")


@main.command()
@click.argument("run")
@grades_option
@results_option
@plain_errors()
def report(run: str, grades: Path | None, results: Path) -> None:
    """Print the run's figures for each set of questions in it, the look-ups included."""
    rows, known = stored_rows(results / run), read_grades(grades)
    look_ups = by_pattern(rows)
    scored = {one.row.question for one in look_ups}
    click.echo(markdown([*(judged(row, known) for row in rows if row.question not in scored), *look_ups]))


if __name__ == "__main__":
    main()
