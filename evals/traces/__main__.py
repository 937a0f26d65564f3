"""`python -m evals.traces`: plants the faults, has debug-error read each trace, and scores it in code."""

import json
import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import click

from handrail.core.errors import HandrailError
from handrail.core.evidence import Finding
from handrail.core.findings import describe_findings
from handrail.core.settings import load_settings
from handrail.core.text import estimate_tokens
from handrail.graph.agent import Agent
from handrail.tools.diagnose_error import diagnose_error
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .planting import Case, Planted, load_suite, plant, work_folder

QUESTION = "Why does this fail?"


class Answer(TypedDict):
    text: str
    findings: list[Finding]
    seconds: float


@click.command()
@click.option("--all", "everything", is_flag=True, help="Include the cases that are kept unseen.")
@click.option("--model", help="Also ask this model through the agent, and score the cause in its answers.")
@click.option("--base-url", help="The model's server.")
@click.option("--fresh", is_flag=True, help="Forget this model's saved answers instead of resuming.")
def main(everything: bool, model: str | None, base_url: str | None, fresh: bool) -> None:
    suite = load_suite()
    scores: dict[str, list[dict[str, bool]]] = {}
    tokens: list[int] = []
    seconds: list[float] = []
    for case in [case for case in suite.cases if everything or not case.unseen]:
        project = suite.projects[case.project]
        planted = plant(case, project)
        result = diagnose_error(ToolContext(Workspace(planted.root), load_settings()), planted.trace)
        tokens.append(sum(estimate_tokens(evidence["text"]) for evidence in result["evidence"]))
        score = _score_findings(case, planted, result["findings"])
        if model:
            answer = _answer(case, planted, model, base_url, fresh)
            seconds.append(answer["seconds"])
            score |= _score_answer(case, answer)
        missed = [name for name, right in score.items() if not right]
        click.echo(f"{case.name}: {'missed ' + ', '.join(missed) if missed else 'right'}", err=True)
        for group in (project.runner, "unseen" if case.unseen else "seen", "all"):
            scores.setdefault(group, []).append(score)
    _print_table(scores)
    click.echo(f"\nEvidence: median {statistics.median(tokens):.0f} tokens, most {max(tokens)}.")
    if seconds:
        click.echo(f"Answers: median {statistics.median(seconds):.0f} s.")


def _names_cause(case: Case, text: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in case.cause)


def _score_findings(case: Case, planted: Planted, findings: Sequence[Finding]) -> dict[str, bool]:
    """The error's message alone is the floor: it shows how much a mere copy of the trace would score."""
    places = [(found["path"], found["line"]) for found in findings if found["kind"] == "frame"]
    errors = [f"{found['name']}: {found['detail']}" for found in findings if found["kind"] == "error"]
    causes = [f"`{found['name']}` {found['detail']}" for found in findings if found["kind"] == "cause"]
    return {
        "file and line": places[:1] == [(case.file, planted.line)],
        "cause in the message": _names_cause(case, "\n".join(errors[:1])),
        "cause in findings": _names_cause(case, "\n".join(errors + causes)),
    }


def _score_answer(case: Case, answer: Answer) -> dict[str, bool]:
    """Frames quote the source, where a name may stand by chance, so they count for neither."""
    own, whole = answer["text"], answer["text"]
    for found in answer["findings"]:
        own = own.replace(describe_findings([found]), "")
        whole = whole.replace(describe_findings([found]), "") if found["kind"] == "frame" else whole
    return {
        "cause in whole answer": _names_cause(case, whole),
        "cause in model's words": _names_cause(case, own),
    }


def _answer(case: Case, planted: Planted, model: str, base_url: str | None, fresh: bool) -> Answer:
    saved = work_folder() / "answers" / re.sub(r"\W", "-", model) / f"{case.name}.json"
    if saved.exists() and not fresh:
        return json.loads(saved.read_text("utf-8"))
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        database = str(Path(scratch, "sessions.db"))
        with Agent(
            planted.root, model=model, base_url=base_url, commands="never", seed=1, database=database
        ) as agent:
            report = agent.ask(QUESTION, piped=planted.trace)
    if report["status"] in ("failed", "cancelled"):
        raise click.ClickException(f"{case.name}: {report['answer']} Run this again to resume.")
    answer = Answer(text=report["answer"], findings=report["findings"], seconds=time.monotonic() - started)
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(answer, indent=1), "utf-8")
    return answer


def _print_table(scores: dict[str, list[dict[str, bool]]]) -> None:
    columns = list(scores["all"][0])
    click.echo(f"| Traces | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for group in sorted(scores, key=lambda name: (name == "all", name.endswith("seen"))):
        cells = [
            f"{sum(score[column] for score in scores[group])}/{len(scores[group])}" for column in columns
        ]
        click.echo(f"| {group} | {' | '.join(cells)} |")


if __name__ == "__main__":
    try:
        main()
    except HandrailError as error:
        raise SystemExit(str(error)) from None
