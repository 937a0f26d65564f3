"""Questions from SWE-QA, by Weihan Peng and others (arXiv 2509.14635, Apache 2.0).

They are read from the user's own clone of https://github.com/peng-weihan/SWE-QA-Bench.
"""

import json
import random
from pathlib import Path

from handrail.core.errors import UsageError

from ..answers.asked import SEED
from .dataset import Everyday

# The benchmark's `repo_commit.txt` gives these commits in short form.
PROJECTS = {
    "flask": "git:pallets/flask@85c5d93cbd049c4bd0679c36fd1ddcae8c37b642",
    "sqlfluff": "git:sqlfluff/sqlfluff@db9801b7eb7fd014e765117f63ee1b0675fa9f87",
}
PER_PROJECT = 12
SUITE = "SWE-QA"


class SweQa(Everyday):
    """It has a reference answer, but no facts and no needed lines. Its kind is its project."""

    def deciding_excerpts(self) -> None:
        return None


def load_swe_qa(folder: Path) -> list[Everyday]:
    questions: list[Everyday] = []
    for name, package in PROJECTS.items():
        path = folder / "Benchmark" / f"{name}.jsonl"
        if not path.is_file():
            raise UsageError(f"{path} is missing. Give --swe-qa a clone of peng-weihan/SWE-QA-Bench.")
        entries = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        for at in sorted(random.Random(SEED).sample(range(len(entries)), PER_PROJECT)):
            asked = {key: entries[at][key] for key in ("question", "answer")}
            questions.append(
                SweQa(id=f"swe-qa-{name}-{at + 1}", suite=SUITE, package=package, kind=name, **asked)
            )
    return questions
