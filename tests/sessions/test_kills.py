import re
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "options", [["--kills", "12"], ["--kills", "5", "--interrupt"]], ids=["kill", "Ctrl-C"]
)
def test_a_sample_of_random_stops_loses_nothing(either_database, options):
    database = ["--database", either_database] if either_database else []
    command = [sys.executable, "-m", "evals.benchmarks.kills", *options, *database]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Turns finished \| [1-9]", done.stdout)
    assert re.search(r"Commands run \| [1-9]", done.stdout)
