"""Kill Handrail at seeded random points, and check what is left: python -m evals.benchmarks.kills

A child process takes turns without end, and reports each event, approval and finished turn down a pipe. It
is killed a random moment after a random number of those. The next child continues or drops the cut turn.
"""

import itertools
import json
import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from uuid import uuid4

import click

from handrail.core.approvals import ApprovalAnswer, ApprovalRequest
from handrail.core.events import Event
from handrail.core.report import TurnReport
from handrail.core.settings import load_settings
from handrail.graph.agent import Agent
from handrail.graph.verify import verify_turn
from handrail.sessions.database import open_database
from handrail.sessions.listing import find_session
from handrail.sessions.record import TurnRecord, read_records, record_report

from ..tables import table
from .instant import InstantModel

KILLS_A_SESSION = 10
MAX_MESSAGES = 30
MAX_DELAY_SECONDS = 0.008
SHARE_IN_COMMANDS = 0.25
PATIENCE_SECONDS = 120
ANSWER = "The cache uses port 6380."


@dataclass
class Witness:
    """What the children have said."""

    approvals: Counter[str] = field(default_factory=Counter[str])
    finished: dict[tuple[str, int], TurnReport] = field(default_factory=dict[tuple[str, int], TurnReport])
    continued: int = 0

    def hear(self, pipe: Connection) -> str:
        if not pipe.poll(PATIENCE_SECONDS):
            raise click.ClickException("A child hangs.")
        kind, value = json.loads(pipe.recv_bytes())
        if kind == "approved":
            self.approvals[value] += 1
        elif kind == "finished":
            self.finished[value["session"], value["turn"]] = value
        elif kind == "continuing":
            self.continued += 1
        elif kind == "failed":
            raise click.ClickException(f"A turn failed: {value}")
        return kind


def _take_turns(project: Path, session: str, pipe: Connection, seed: float) -> None:
    rng = random.Random(seed)

    def say(kind: str, value: Any = None) -> None:
        pipe.send_bytes(json.dumps([kind, value]).encode())

    def approve(request: ApprovalRequest) -> ApprovalAnswer:
        say("approved", request["action"].split()[1])
        return "once"

    def on_event(_event: Event) -> None:
        say("event")

    def take_turn(agent: Agent) -> None:
        if agent.unfinished() and rng.random() < 0.7:
            say("continuing")
            report = agent.continue_turn()
        elif rng.random() < 0.6:
            report = agent.ask(f"Run `echo {uuid4().hex} >> runs.log; sleep 0.03`")
        else:
            report = agent.ask("Which port does cache.conf set?")
        say({"cancelled": "cancelled", "failed": "failed"}.get(report["status"], "finished"), report)

    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    say("starting")
    model = InstantModel(ANSWER)
    with Agent(project, chat_model=model, on_event=on_event, approve=approve, session=session) as agent:
        while True:
            with suppress(KeyboardInterrupt):
                take_turn(agent)


def _wait_for_a_command(log: Path, witness: Witness, pipe: Connection) -> None:
    """Until one has had its effect and not yet ended. Few kills would hit that moment by chance."""
    size = log.stat().st_size
    deadline = time.monotonic() + PATIENCE_SECONDS
    while log.stat().st_size == size and time.monotonic() < deadline:
        if pipe.poll(0.002):
            witness.hear(pipe)


def _kill_once(project: Path, session: str, witness: Witness, rng: random.Random, interrupt: bool) -> None:
    # Children are forked from this process, which has imported everything and holds no database open.
    context = multiprocessing.get_context("fork")
    reading, writing = context.Pipe(duplex=False)
    child = context.Process(target=_take_turns, args=(project, session, writing, rng.random()))
    child.start()
    writing.close()
    try:
        for _ in range(rng.randint(2 if interrupt else 1, MAX_MESSAGES)):
            witness.hear(reading)
        if rng.random() < SHARE_IN_COMMANDS:
            _wait_for_a_command(project / "runs.log", witness, reading)
        time.sleep(rng.uniform(0, MAX_DELAY_SECONDS))
        if interrupt and child.pid:
            os.kill(child.pid, signal.SIGINT)
            # The same process must go on working. The first of these turns may have ended before the signal.
            for _ in range(2):
                while witness.hear(reading) != "finished":
                    pass
    except EOFError:
        raise click.ClickException("A child ended by itself.") from None
    finally:
        child.kill()
        child.join()
    with suppress(EOFError, OSError), reading:
        while True:
            witness.hear(reading)


def _records(session: str) -> list[TurnRecord]:
    with open_database(load_settings()) as database:
        return read_records(database, session) if find_session(database, session) else []


def _damaged_turns(session: str, records: list[TurnRecord], witness: Witness) -> Iterator[str]:
    stored = {(session, report["turn"]): report for report in map(record_report, records)}
    for (name, turn), report in witness.finished.items():
        if name == session and stored.get((name, turn)) != report:
            yield f"Turn {turn} of {name} is not as it was reported."
    yield from (f"{session} does not verify: {found}" for found in map(verify_turn, records) if found)


@click.command()
@click.option("--kills", type=click.IntRange(min=1), default=200)
@click.option("--seed", default=0)
@click.option("--interrupt", is_flag=True, help="Send Ctrl-C at the random point, and kill two turns later.")
@click.option("--database", metavar="URL", help="An empty PostgreSQL database. Default: a new SQLite file.")
def main(kills: int, seed: int, interrupt: bool, database: str | None) -> None:
    """Exits 1 if a finished turn was lost or changed, or a command ran more often than it was approved."""
    rng, witness = random.Random(seed), Witness()
    cut_in: Counter[str] = Counter()
    damaged: list[str] = []
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        project.mkdir()
        (project / "cache.conf").write_text("port = 6380\n")
        (project / "runs.log").touch()
        os.environ.update(HANDRAIL_HOME=str(Path(folder, "home")), HANDRAIL_DATABASE=database or "")
        for number, group in itertools.groupby(range(kills), lambda kill: kill // KILLS_A_SESSION):
            session = f"kills-{number}"
            for _ in group:
                _kill_once(project, session, witness, rng, interrupt)
                last = _records(session)[-1:]
                cut_in.update(record["stopped_in"] or "no node" for record in last)
            damaged += _damaged_turns(session, _records(session), witness)
        runs = Counter((project / "runs.log").read_text().split())
    unapproved = [command for command, count in runs.items() if count > witness.approvals[command]]
    rows = [
        ("Kills", kills),
        ("Cut off in", ", ".join(f"{node} {count}" for node, count in cut_in.most_common())),
        ("Turns finished", len(witness.finished)),
        ("Cut turns that were continued", witness.continued),
        ("Turns lost, changed or failing verify", len(damaged)),
        ("Commands run", runs.total()),
        (
            "Commands run again after a new approval",
            sum(count > 1 for count in runs.values()) - len(unapproved),
        ),
        ("Commands run more often than approved", len(unapproved)),
        ("Time", f"{time.perf_counter() - began:.0f} s wall, {sum(os.times()[:4]):.0f} s CPU"),
    ]
    click.echo("\n".join([table(["Measure", "Result"], rows), *damaged]))
    raise SystemExit(bool(damaged or unapproved))


if __name__ == "__main__":
    main()
