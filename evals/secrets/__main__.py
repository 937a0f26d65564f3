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
    # Taken in turns and the faster of two kept, so that neither pays for cold caches or a busy moment.
    runs = [[_indexing_seconds(one, masks) for masks in (False, True, False, True)] for one in workspaces]
    without, with_masking = (sum(min(run[start::2]) for run in runs) for start in (0, 1))
    click.echo(
        f"Indexing them takes {with_masking:.2f} CPU seconds, and {without:.2f} without masking: "
        f"{with_masking / without - 1:.0%} more."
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


def _indexing_seconds(workspace: Workspace, masks: bool) -> float:
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HANDRAIL_HOME=home),
        mock.patch("handrail.tools.workspace.mask", mask if masks else lambda text, _path: text),
    ):
        context = ToolContext(workspace, load_settings())
        began = _cpu_seconds()
        with_index(context, lambda index: index.paths())
        return _cpu_seconds() - began


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


if __name__ == "__main__":
    main()
