"""Time and memory of the search index on a large real project, and on many copies of it.

python -m evals.benchmarks.scale [--copies 10]
"""

import argparse
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from handrail.core.settings import Settings
from handrail.tools.search_project import search_project
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from ..downloads import fetch

PROJECT = "pypi:Django==5.1.4"
QUESTIONS = [
    "Where is get_object_or_404 defined?",
    "Where is salted_hmac called?",
    "What is SESSION_COOKIE_AGE set to?",
    "How long does a password reset link stay valid?",
    "Which port does the development server use by default?",
    "How does a model field validate its value when a form is saved?",
    "Does it talk to Kafka?",
]


def timed(context: ToolContext, question: str) -> tuple[float, float]:
    """Wall and CPU seconds of one search, with its check that the index is fresh."""
    wall, cpu = time.perf_counter(), time.process_time()
    search_project(context, question)
    return time.perf_counter() - wall, time.process_time() - cpu


def report(name: str, wall: float, cpu: float) -> None:
    print(f"{name:<24}{wall:8.2f} s wall{cpu:8.2f} s CPU", flush=True)


def measure(root: Path, home: Path) -> None:
    context = ToolContext(Workspace(root), Settings())
    print(f"{sum(1 for _ in context.workspace.walk()):,} files")
    report("First index", *timed(context, QUESTIONS[0]))
    walls, cpus = zip(*(timed(context, question) for question in QUESTIONS), strict=True)
    report("Median search", statistics.median(walls), statistics.median(cpus))
    report("Slowest search", max(walls), max(cpus))
    (root / "edited.py").write_text("LIMIT = 1\n", encoding="utf-8")
    report("Search after an edit", *timed(context, QUESTIONS[0]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    stored = sum(path.stat().st_size for path in home.rglob("*.sqlite"))
    print(f"Peak memory {peak / 1e6:.0f} MB, index {stored / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=1)
    copies = parser.parse_args().copies
    source = fetch(PROJECT)
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project"), Path(scratch, "home")
        for number in range(copies):
            shutil.copytree(source, root / f"copy{number}" if copies > 1 else root)
        os.environ["HANDRAIL_HOME"] = str(home)
        measure(root, home)


if __name__ == "__main__":
    main()
