"""How often search puts the lines that an answer needs near the top, with no chat model.

python -m evals.retrieval [tuning|test] [--misses]
"""

import argparse
import math
from collections.abc import Sequence
from typing import NamedTuple

from handrail.core.evidence import Evidence
from handrail.core.settings import Settings
from handrail.core.text import estimate_tokens
from handrail.models import embedding_files
from handrail.tools.search_project import search_project
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .answers import dataset as look_ups
from .answers.asked import HALVES, Asked
from .everyday import dataset as everyday
from .tables import table

BUDGETS = (300, 600, 1100, 3300)
FOR_OTHER_TOOLS = ("who_calls", "what_breaks", "start", "history", "review")


class Reach(NamedTuple):
    """The tokens read, headings included, until needed lines have been shown. Infinite if they never are."""

    all: float
    half: float


def reach(evidence: Sequence[Evidence], needed: set[tuple[str, int]]) -> Reach:
    missing, tokens, half = set(needed), 0, math.inf
    for piece in evidence:
        tokens += estimate_tokens(f"File {piece['path']}, line {piece['line']} ({piece['label']}):\n")
        for number, line in enumerate(piece["text"].split("\n"), piece["line"] or 0):
            tokens += estimate_tokens(line + "\n")
            missing.discard((piece["path"] or "", number))
            if len(missing) <= len(needed) / 2:
                half = min(half, tokens)
            if not missing:
                return Reach(tokens, half)
    return Reach(math.inf, half)


def measure(question: Asked) -> Reach:
    """A follow-up is searched together with the turn before it. Nothing is scoped to a file."""
    workspace = Workspace(question.root)
    needed = {
        (lines.path, number)
        for lines in question.deciding_lines()
        for number, line in enumerate(lines.of(workspace.read_text(lines.path)), lines.first)
        if line.strip()
    }
    before = () if question.kind == "new_subject" else question.earlier[-1:]
    result = search_project(ToolContext(workspace, Settings()), " ".join([question.question, *before]))
    return reach(result["evidence"], needed)


def summary(results: Sequence[tuple[Asked, Reach]]) -> str:
    def row(name: str, costs: list[float]) -> list[object]:
        return [name, len(costs), *(sum(cost <= budget for cost in costs) for budget in BUDGETS)]

    kinds = dict.fromkeys(question.kind for question, _ in results)
    rows = [row(kind, [cost.all for question, cost in results if question.kind == kind]) for kind in kinds]
    rows.append(row("All", [cost.all for _, cost in results]))
    rows.append(row("All, with half of the needed lines enough", [cost.half for _, cost in results]))
    return table([results[0][0].suite, "Questions", *(f"{budget} tokens" for budget in BUDGETS)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=HALVES, default="tuning")
    parser.add_argument("--misses", action="store_true", help="list the tuning half's misses")
    options = parser.parse_args()
    if options.misses and options.half == "test":
        parser.error("the test half's misses are not for reading")
    print("By words and meaning." if embedding_files.is_installed() else "By words alone.")
    for questions in (everyday.load_questions(options.half), look_ups.load_questions(options.half)):
        searchable = [one for one in questions if one.deciding_lines() and one.kind not in FOR_OTHER_TOOLS]
        results = [(question, measure(question)) for question in searchable]
        print(f"\n{summary(results)}", flush=True)
        for question, cost in results if options.misses else ():
            if cost.all > BUDGETS[2]:
                print(f"{cost.all:6.0f}  {question.id}: {question.question!r}")


if __name__ == "__main__":
    main()
