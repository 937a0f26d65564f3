"""The size and time of a long session, and of listing many: python -m evals.benchmarks.sessions"""

import os
import random
import resource
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from handrail.core.events import Event, ToolFinished, ToolStarted
from handrail.graph.agent import Agent
from handrail.sessions.database import Database
from handrail.sessions.forking import fork_session
from handrail.sessions.listing import get_session, list_sessions

from ..tables import table
from .instant import InstantModel

RESULT_BYTES = 8192
SAMPLE = 20
LISTED = 1000


class Time(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall * 1000:.0f} ms wall, {self.cpu * 1000:.0f} ms CPU"


def _now() -> Time:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Time(time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime)


def _minus(later: Time, earlier: Time) -> Time:
    return Time(later.wall - earlier.wall, later.cpu - earlier.cpu)


def _timed(work: Callable[[], object]) -> Time:
    began = _now()
    work()
    return _minus(_now(), began)


def _median(times: list[Time]) -> Time:
    return Time(*(statistics.median(column) for column in zip(*times, strict=True)))


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=7))


def _long_session(project: Path, home: Path, turns: int) -> list[tuple[str, object]]:
    rng = random.Random(0)
    # Random words, which compress worse than code does.
    settings = "".join(f"{_word(rng)} = {_word(rng)} {_word(rng)}\n" for _ in range(RESULT_BYTES // 26))
    (project / "cache.conf").write_text(f"port = 6380\n{settings}")
    marks: list[Time] = []

    def mark_tool(event: Event) -> None:
        if isinstance(event, ToolStarted | ToolFinished):
            marks.append(_now())

    rows: list[tuple[str, object]] = []
    times: list[Time] = []
    model = InstantModel("The cache uses port 6380.")
    for last in (turns // 10, turns // 2, turns):
        with Agent(
            project, chat_model=model, on_event=mark_tool, session="long", max_file_chars=20_000
        ) as agent:
            while len(times) < last:
                began = _now()
                report = agent.ask(f"Which port does cache.conf set? (run {len(times)})")
                times.append(_minus(_minus(_now(), began), _minus(marks[-1], marks[-2])))
                if report["status"] != "grounded" or len(report["tool_calls"][0]["output"]) < RESULT_BYTES:
                    raise click.ClickException(f"This is not the turn to be measured: {report['answer']}")
        if size := sum(path.stat().st_size for path in home.glob("sessions.db*") if path.is_file()):
            rows.append((f"Size at turn {last}", f"{size / 1e6:.1f} MB, {size / last / 1000:.1f} KB a turn"))
    return [
        *rows,
        (f"Turns 10 to {9 + SAMPLE}, outside model and tool", _median(times[9 : 9 + SAMPLE])),
        (f"The last {SAMPLE} turns, outside model and tool", _median(times[-SAMPLE:])),
    ]


def _listing(database: Database) -> list[tuple[str, object]]:
    for _ in range(LISTED - 1):
        fork_session(database, get_session(database, "long"), 1)
    command = [Path(sys.executable).with_name("handrail"), "sessions", "list"]
    works: dict[str, Callable[[], object]] = {
        f"Listing {len(list_sessions(database))} sessions": lambda: list_sessions(database),
        "Searching them": lambda: list_sessions(database, "port 77"),
        "`handrail sessions list`, start to end": lambda: subprocess.run(
            command, capture_output=True, check=True
        ),
    }
    return [(name, _median([_timed(work) for _ in range(5)])) for name, work in works.items()]


@click.command()
@click.option("--turns", type=click.IntRange(min=50), default=1000)
@click.option("--database", metavar="URL", help="An empty PostgreSQL database. Default: a new SQLite file.")
def main(turns: int, database: str | None) -> None:
    """Each turn reads a file of 8 KB. Times are medians."""
    with tempfile.TemporaryDirectory() as folder:
        home, project = Path(folder, "home"), Path(folder, "project")
        project.mkdir()
        os.environ.update(HANDRAIL_HOME=str(home), HANDRAIL_DATABASE=database or "")
        rows = _long_session(project, home, turns)
        with Agent(project) as agent:
            rows += _listing(agent.database)
    click.echo(table(["Measure", "Result"], rows))


if __name__ == "__main__":
    main()
