"""`python -m evals.secrets`: the secrets hidden, the other lines masked, and the cost to indexing."""

import os
import tempfile
import time
from collections.abc import Iterator
from unittest import mock

import click

from handrail.core.masking import mask
from handrail.core.settings import load_settings
from handrail.index.roles import role_of
from handrail.tools.indexed import with_index
from handrail.tools.tool import ToolContext
from handrail.tools.unsearched import Unsearched
from handrail.tools.workspace import Workspace

from ..answers.dataset import HALVES, load_questions
from ..options import plain_errors
from ..tables import share, table
from .planting import SETS, planted_files


@click.command()
@click.option("--seeds", default=10, help="How often the random characters are drawn anew.")
@click.option("--show", is_flag=True, help="Print each masked line of the published projects.")
def main(seeds: int, show: bool) -> None:
    """Measure masking both ways. No model is needed."""
    rows = [(name, share(_hidden(name, seeds, True)), share(_hidden(name, seeds, False))) for name in SETS]
    click.echo(table(("Invented secrets", "Hidden in their file", "Hidden with no file name"), rows) + "\n")
    with plain_errors():
        roots = sorted({question.root for half in HALVES for question in load_questions(half)})
    workspaces = [Workspace(root) for root in roots]
    lines = [pair for workspace in workspaces for pair in _lines(workspace)]
    masked = [shown for line, shown in lines if line != shown]
    for line in masked if show else []:
        click.echo(line.strip()[:200])
    click.echo(
        f"{len(roots)} published projects, outside their tests: {len(masked)} of {len(lines):,} lines are "
        f"masked, one in {len(lines) // max(len(masked), 1):,}."
    )
    whole, masking = map(sum, zip(*map(_indexing_seconds, workspaces), strict=True))
    click.echo(
        f"Indexing them takes {whole:.2f} CPU seconds, {masking:.2f} of them for masking, "
        f"which slows it by {masking / (whole - masking):.0%}."
    )


def _hidden(name: str, seeds: int, with_path: bool) -> Iterator[bool]:
    for seed in range(seeds):
        for file in planted_files(name, seed):
            leaks = file.leaks(mask(file.text, file.path if with_path else ""))
            yield from (secret not in leaks for secret in file.secrets)


def _lines(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Each line as it is, and as tools see it."""
    for path in workspace.walk():
        if role_of(path) != "test" and (text := workspace.text_or_gap(path, Unsearched())):
            yield from zip(workspace.read_raw(path).split("\n"), text.split("\n"), strict=True)


def _indexing_seconds(workspace: Workspace) -> tuple[float, float]:
    """In all, and for masking. Both come from one run, since two runs differ by more than masking takes."""
    spent: list[float] = []

    def timed_mask(text: str, path: str) -> str:
        began = time.thread_time()
        masked = mask(text, path)
        spent.append(time.thread_time() - began)
        return masked

    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HANDRAIL_HOME=home),
        mock.patch("handrail.tools.workspace.mask", timed_mask),
    ):
        context = ToolContext(workspace, load_settings())
        began = time.process_time()
        with_index(context, lambda index: index.paths())
        return time.process_time() - began, sum(spent)


if __name__ == "__main__":
    main()
