"""`python -m evals.answers`"""

from pathlib import Path

import click

from ..options import (
    base_url_option,
    connect_model,
    minutes_option,
    model_option,
    names_option,
    plain_errors,
    results_option,
)
from .corpus import project_texts
from .dataset import HALVES, KINDS, SEED, Half, Question, load_questions, stratified
from .labels import label_problems
from .report import failures, markdown, score_rows
from .results import answer_journal
from .runner import answer_all, unanswered
from .scorer import score
from .systems import SYSTEMS


@click.command()
@model_option
@base_url_option
@click.option("--half", type=click.Choice(HALVES), default="test", show_default=True)
@names_option("--systems", SYSTEMS)
@names_option("--kinds", KINDS)
@click.option(
    "--sample", type=click.IntRange(min=1), help="So many questions: seeded, and spread over kinds."
)
@minutes_option
@results_option
@click.option("--again", is_flag=True, help="First drop the chosen rows. Recorded model replies are kept.")
@click.option("--report", "report_only", is_flag=True, help="Only report the stored rows, of every model.")
@click.option("--failures", "list_failures", is_flag=True, help="Only list the stored wrong answers.")
@click.option(
    "--chart", type=click.Path(dir_okay=False, path_type=Path), help="Draw the report as an SVG file."
)
@click.option("--check-labels", is_flag=True, help="Only compare both halves' labels with the source.")
@plain_errors()
def main(
    model: str | None,
    base_url: str | None,
    half: Half,
    systems: list[str],
    kinds: list[str],
    sample: int | None,
    minutes: float,
    results: Path,
    again: bool,
    report_only: bool,
    list_failures: bool,
    chart: Path | None,
    check_labels: bool,
) -> None:
    """Put labelled questions on published projects to Handrail and its peers, and report the results."""
    if check_labels:
        _check_labels()
        return
    if list_failures and half == "test":
        raise click.UsageError("Reading the test half's failures would spoil it. Add --half tuning.")
    questions = stratified([one for one in load_questions(half) if one.kind in kinds])[:sample]
    if not (report_only or list_failures):
        model = _run(model, base_url, systems, questions, results, minutes, again)
    rows = [
        row for row in answer_journal(results).read() if row.system in systems and model in (None, row.model)
    ]
    scored = score_rows(rows, questions)
    if not scored:
        raise click.ClickException(f"{results} holds no answers to these questions yet.")
    click.echo(failures(scored) if list_failures else markdown(scored))
    if chart:
        # Matplotlib takes a second to import.
        from .chart import save_chart

        save_chart(scored, chart)


def _run(
    name: str | None,
    base_url: str | None,
    systems: list[str],
    questions: list[Question],
    results: Path,
    minutes: float,
    again: bool,
) -> str:
    model = connect_model(name, base_url, SEED)
    if again:
        chosen = {(model.name, system, question.id) for system in systems for question in questions}
        answer_journal(results).drop(lambda row: (row.model, row.system, row.question) in chosen)
    for question, row in answer_all(model, systems, questions, results, minutes * 60):
        verdict = "right" if score(question, row.answer) else "wrong"
        click.echo(f"{row.system} {question.id}: {verdict}, {row.seconds:.1f} s", err=True)
    left = sum(len(unanswered(model.name, system, questions, results)) for system in systems)
    click.echo(f"Answers still to get: {left}.", err=True)
    return model.name


def _check_labels() -> None:
    questions = [question for half in HALVES for question in load_questions(half)]
    problems = [
        f"{one.id}: {fault}" for one in questions for fault in label_problems(one, project_texts(one.root))
    ]
    if problems:
        raise click.ClickException("\n".join(problems))
    click.echo(f"The labels of all {len(questions)} questions agree with the source.")


if __name__ == "__main__":
    main()
