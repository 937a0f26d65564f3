"""How often search puts the lines that an answer needs near the top, with no model.

python -m evals.retrieval [tuning|test] [--misses]
"""

import argparse
import math
import os
import tempfile
from collections.abc import Sequence

from handrail.core.evidence import Evidence
from handrail.core.settings import Settings
from handrail.core.text import estimate_tokens
from handrail.tools.search_project import search_project
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .answers.dataset import HALVES, KINDS, Place, Question, load_questions

BUDGETS = (300, 600, 1200)


def tokens_to_reach(evidence: Sequence[Evidence], gold: Sequence[Place]) -> float:
    """The tokens read, headings included, by the end of the last gold line. Infinite if one is missing."""
    wanted = {(place.path, place.line) for place in gold}
    tokens = 0
    for piece in evidence:
        tokens += estimate_tokens(f"File {piece['path']}, line {piece['line']} ({piece['label']}):\n")
        for number, line in enumerate(piece["text"].split("\n"), piece["line"] or 0):
            tokens += estimate_tokens(line + "\n")
            wanted.discard((piece["path"] or "", number))
            if not wanted:
                return tokens
    return math.inf


def measure(question: Question) -> float:
    """A follow-up is searched together with the turn before it. Nothing is scoped to a file."""
    context = ToolContext(Workspace(question.root), Settings())
    result = search_project(context, " ".join([question.question, *question.earlier[-1:]]))
    return tokens_to_reach(result["evidence"], question.gold)


def table(results: Sequence[tuple[Question, float]]) -> str:
    rows = ["| Kind | Questions | " + " | ".join(f"{budget} tokens" for budget in BUDGETS) + " |"]
    rows.append("|---" * (len(BUDGETS) + 2) + "|")
    for kind in (*KINDS, "all"):
        costs = [cost for question, cost in results if kind in (question.kind, "all")]
        if costs:
            counts = [str(sum(cost <= budget for cost in costs)) for budget in BUDGETS]
            rows.append(f"| {kind} | {len(costs)} | {' | '.join(counts)} |")
    return "\n".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=HALVES, default="tuning")
    parser.add_argument("--misses", action="store_true", help="list the tuning half's misses")
    options = parser.parse_args()
    if options.misses and options.half == "test":
        parser.error("the test half's misses are not for reading")
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDRAIL_HOME"] = home
        results = [
            (question, measure(question)) for question in load_questions(options.half) if question.gold
        ]
    print(table(results))
    for question, cost in results if options.misses else ():
        if cost > BUDGETS[0]:
            print(f"{cost:6.0f}  {question.id}: {question.question!r}")


if __name__ == "__main__":
    main()
