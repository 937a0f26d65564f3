"""What Handrail itself costs, on its own source as the project: `python -m evals.benchmarks.speed`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from .instant import InstantModel

ROOT = Path(__file__).parents[2]
HANDRAIL = str(Path(sys.executable).with_name("handrail"))
LOOK_UP = "What is MAX_MESSAGE_CHARS in core/ports.py?"
ANSWER = "MAX_MESSAGE_CHARS is 200_000."
QUESTIONS = {"greeting": "Hi", "look-up": LOOK_UP, "search": "What is MAX_MESSAGE_CHARS set to?"}
HELP_RUNS, TURNS = 15, 40


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0

    def __str__(self) -> str:
        return f"{self.wall * 1000:6.0f} ms wall {self.cpu * 1000:6.0f} ms CPU"


def run_command(*args: str) -> Cost:
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([HANDRAIL, *args], stdin=quiet, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"handrail {' '.join(args)} failed.")
    peak = usage.ru_maxrss / 1e6 * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


def timed(action: Callable[[], Any]) -> tuple[Any, Cost]:
    wall, cpu = time.perf_counter(), time.process_time()
    return action(), Cost(time.perf_counter() - wall, time.process_time() - cpu)


def middle(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def whole_commands() -> None:
    print(f"{'--help':28}{middle([run_command('--help') for _ in range(HELP_RUNS)])}")
    sys.path.insert(0, str(ROOT / "tests"))
    model = import_module("support.scripted").ScriptedModel(draft=ANSWER)
    with import_module("support.mock_ollama").MockOllama(model) as server:
        for name, question in (("look-up", LOOK_UP), ("analysis", "Analyze the project structure")):
            cost = run_command("ask", question, "-C", str(ROOT), "--base-url", server.url)
            print(f"{f'ask, {name}':28}{cost} {cost.megabytes:5.0f} MB at the peak")


def turns(name: str, question: str) -> None:
    """The time of a turn less that of its tools. The model takes none."""
    # Imported late: a child's peak memory is never reported below what its parent held at the fork.
    from handrail.graph.agent import Agent

    with Agent(ROOT, chat_model=InstantModel("Hello." if name == "greeting" else ANSWER)) as agent:
        run_tool, in_tools = agent.toolbox.run, list[Cost]()

        def run_timed(*args: Any, **options: Any) -> Any:
            result, cost = timed(lambda: run_tool(*args, **options))
            in_tools.append(cost)
            return result

        agent.toolbox.run = run_timed
        costs, calls = list[Cost](), set[int]()
        for _ in range(TURNS):
            in_tools.clear()
            report, cost = timed(lambda: agent.ask(question))
            if report["status"] not in ("grounded", "general"):
                raise SystemExit(f"The {name} went wrong: {report['answer']}")
            calls.add(report["usage"]["model_calls"])
            costs.append(
                Cost(
                    cost.wall - sum(one.wall for one in in_tools), cost.cpu - sum(one.cpu for one in in_tools)
                )
            )
    print(f"{f'turn, {name}':28}{middle(costs)} {max(calls):5} model calls at most")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDRAIL_HOME"] = home
        print(f"Medians of {HELP_RUNS} runs of --help, and of {TURNS} turns outside the model and tools.")
        whole_commands()
        for name, question in QUESTIONS.items():
            turns(name, question)


if __name__ == "__main__":
    main()
