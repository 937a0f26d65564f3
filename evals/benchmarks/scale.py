"""Time and memory of the index and its tools, on a small and a large real project, through each way in.

python -m evals.benchmarks.scale [--copies 10]

With several copies, only the large project is timed, and only as a chat calls it.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from handrail.core.settings import Settings
from handrail.models import embedding_files
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

from ..downloads import fetch
from ..tables import table
from .speed import HANDRAIL, Cost, middle, run_command, timed

Arguments = dict[str, Any]


class Project(NamedTuple):
    package: str
    file: str
    names: list[str]
    questions: list[str]

    def calls(self, folder: str) -> dict[str, list[Arguments]]:
        return {
            "search_project": [{"query": question} for question in self.questions],
            "read_symbol": [{"name": name} for name in self.names],
            "find_references": [{"name": name} for name in self.names],
            "outline": [{}],
            "git_diff": [{}],
            "git_history": [{"path": folder + self.file, "start_line": 20, "end_line": 30}],
        }


SMALL = Project(
    "pypi:click==8.1.7",
    "src/click/core.py",
    ["make_formatter", "get_app_dir", "BadParameter"],
    [
        "Where is CliRunner defined?",
        "What happens on Ctrl-C?",
        "Which wins, an option or its environment variable?",
    ],
)
LARGE = Project(
    "pypi:Django==5.1.4",
    "django/shortcuts.py",
    ["salted_hmac", "get_object_or_404", "SuspiciousOperation"],
    [
        "Where is get_object_or_404 defined?",
        "What is SESSION_COOKIE_AGE set to?",
        "How long does a password reset link stay valid?",
        "Which port does the development server use by default?",
        "How does a model field validate its value when a form is saved?",
        "What happens when two migrations conflict?",
        "Does it talk to Kafka?",
    ],
)


def in_chat(toolbox: Toolbox, tool: str, arguments: Arguments) -> Cost:
    """The chat keeps one toolbox. The CPU time includes that of git."""
    before = os.times()
    result, cost = timed(lambda: toolbox.run({"tool": tool, "args": arguments, "reason": ""}))
    if not result["ok"]:
        raise SystemExit(result["output"])
    return cost._replace(cpu=cost.cpu + sum(os.times()[2:4]) - sum(before[2:4]))


@contextmanager
def over_mcp(root: Path) -> Generator[Callable[[str, Arguments], Cost]]:
    command = [HANDRAIL, "mcp", "-C", str(root)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method: str, **params: Any) -> Cost:
            began = time.perf_counter()
            send(id=1, method=method, params=params)
            reply = next(one for line in server.stdout or () if "id" in (one := json.loads(line)))
            if "error" in reply or reply["result"].get("isError"):
                raise SystemExit(str(reply))
            return Cost(time.perf_counter() - began, 0)

        ask(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "scale", "version": "1"},
        )
        send(method="notifications/initialized")
        yield lambda tool, arguments: ask("tools/call", name=tool, arguments=arguments)


def checkout(project: Project, root: Path, copies: int) -> None:
    """A repository with one commit."""
    for number in range(copies):
        shutil.copytree(fetch(project.package), root / f"copy{number}" if copies > 1 else root)
    settings = ["-c", "user.name=scale", "-c", "user.email=scale@example.com", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *settings, *step], cwd=root, check=True, capture_output=True)
    # The index trusts a file's times only once they are two seconds old.
    time.sleep(2)


def measure(project: Project, root: Path, copies: int) -> None:
    toolbox, folder = Toolbox(ToolContext(Workspace(root), Settings())), "copy0/" if copies > 1 else ""
    search = partial(in_chat, toolbox, "search_project", {"query": "How are errors reported?"})
    print(f"\n{project.package}: {sum(1 for _ in toolbox.context.workspace.walk()):,} files")
    print(f"First search, with indexing  {search()}", flush=True)
    with (root / folder / project.file).open("a", encoding="utf-8") as file:
        file.write("LIMIT = 1\n")
    print(f"The same after an edit       {search()}", flush=True)
    time.sleep(2)
    calls = project.calls(folder)
    rows = {
        tool: [tool, middle([in_chat(toolbox, tool, one) for one in each])] for tool, each in calls.items()
    }
    if copies == 1:
        with over_mcp(root) as call:
            call("search_project", {"query": "start"})
            for tool, each in calls.items():
                rows[tool].append(f"{middle([call(tool, one) for one in each]).wall * 1000:.0f} ms wall")
                rows[tool].append(run_command("tools", "run", tool, json.dumps(each[0]), "-C", str(root)))
    print(
        table(
            ["Tool, median", "In a chat", *(["Over MCP", "tools run"] if copies == 1 else [])], rows.values()
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=1)
    copies = parser.parse_args().copies
    print("By words and meaning." if embedding_files.is_installed() else "By words alone.")
    for project in (SMALL, LARGE) if copies == 1 else (LARGE,):
        with tempfile.TemporaryDirectory() as scratch:
            root, home = Path(scratch, "project"), Path(scratch, "home")
            os.environ["HANDRAIL_HOME"] = str(home)
            checkout(project, root, copies)
            measure(project, root, copies)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
                1 if sys.platform == "darwin" else 1024
            )
            stored = sum(path.stat().st_size for path in home.rglob("*.sqlite"))
            print(f"Peak memory {peak / 1e6:.0f} MB, index {stored / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
