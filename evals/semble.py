"""NDCG@10 of the ranking on semble's benchmark (github.com/MinishLab/semble), beside plain BM25.

python -m evals.semble CHECKOUTS ANNOTATIONS [tuning|test]

CHECKOUTS holds a folder for each project, under its name in the benchmark. ANNOTATIONS is semble's
`benchmarks/annotations`. The `repos.json` beside it gives each project's commit and the folder to search.
"""

import argparse
import json
import math
import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from handrail.core.settings import Settings
from handrail.core.words import FILLER_WORDS, split_words
from handrail.index.query import read_query
from handrail.index.ranking import rank
from handrail.models import embedding_files
from handrail.tools.indexed import with_index
from handrail.tools.tool import ToolContext
from handrail.tools.unsearched import Unsearched
from handrail.tools.workspace import Workspace

from .tables import table

PROJECTS = {
    "tuning": "aiohttp flask express gin commons-lang guzzle rack serde fmtlib exposed",
    "test": "fastapi axios zod cobra jackson-databind rails tokio newtonsoft-json curl vapor",
}
DEPTH = 10
CHUNK_LINES = 30


class Span(NamedTuple):
    path: str
    first: int
    last: float


Ranker = Callable[[str], list[Span]]


def ndcg(results: Sequence[Span], targets: Sequence[Span]) -> float:
    """As semble counts: a target has the rank of the first result that overlaps it. A rank pays once."""

    def overlap(one: Span, other: Span) -> bool:
        return one.path == other.path and one.first <= other.last and other.first <= one.last

    ranks = {
        next((at for at, one in enumerate(results) if overlap(one, target)), DEPTH) for target in targets
    }
    ideal = sum(1 / math.log2(at + 2) for at in range(min(len(targets), DEPTH)))
    return sum(1 / math.log2(at + 2) for at in ranks if at < DEPTH) / ideal


def handrail(workspace: Workspace) -> Ranker:
    context = ToolContext(workspace, Settings())

    def ranked(query: str) -> list[Span]:
        found = with_index(context, lambda index: rank(index, read_query(query), context.emit, context.stop))
        return [Span(hit.path, hit.passage.first, hit.passage.last) for hit in found.hits]

    return ranked


def plain_bm25(workspace: Workspace) -> Ranker:
    """SQLite's, over chunks of 30 lines, with words stemmed, and names both whole and split."""
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE chunks USING fts5(path UNINDEXED, first UNINDEXED, text, tokenize=porter)"
    )
    for path in workspace.walk():
        lines = (workspace.text_or_gap(path, Unsearched()) or "").split("\n")
        for at in range(0, len(lines), CHUNK_LINES):
            text = " ".join(_words("\n".join(lines[at : at + CHUNK_LINES])))
            database.execute("INSERT INTO chunks VALUES (?, ?, ?)", (path, at + 1, text))

    def ranked(query: str) -> list[Span]:
        match = " OR ".join(f'"{word}"' for word in _words(query) if word not in FILLER_WORDS) or '""'
        rows = database.execute("SELECT path, first FROM chunks(?) ORDER BY rank LIMIT ?", (match, DEPTH))
        return [Span(path, first, first + CHUNK_LINES - 1) for path, first in rows]

    return ranked


def _words(text: str) -> list[str]:
    names = map(split_words, re.findall(r"\w+", text))
    return [word for parts in names for word in ([*parts, "".join(parts)] if len(parts) > 1 else parts)]


def _targets(task: dict[str, Any], folder: str) -> list[Span]:
    given = [
        {"path": one} if isinstance(one, str) else one for one in task["relevant"] + task.get("secondary", [])
    ]
    return [
        Span(one["path"].removeprefix(f"{folder}/"), one.get("start_line", 0), one.get("end_line", math.inf))
        for one in given
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("half", nargs="?", choices=PROJECTS, default="tuning")
    options = parser.parse_args()
    listed = json.loads((options.annotations.parent / "repos.json").read_bytes())
    folders = {project["name"]: project.get("benchmark_root") or "" for project in listed}
    print("By words and meaning." if embedding_files.is_installed() else "By words alone.")
    scores: dict[str, list[float]] = {}
    for name in PROJECTS[options.half].split():
        if not (root := options.checkouts / name / folders[name]).is_dir():
            print(f"{name} is left out: there is no {root}.")
            continue
        tasks = json.loads((options.annotations / f"{name}.json").read_bytes())
        scores[f"{name} ({len(tasks)})"] = [
            mean(ndcg(ranked(task["query"]), _targets(task, folders[name])) for task in tasks)
            for ranked in (handrail(Workspace(root)), plain_bm25(Workspace(root)))
        ]
    scores["Mean"] = [mean(column) for column in zip(*scores.values(), strict=True)]
    rows = [[name, *(f"{score:.3f}" for score in row)] for name, row in scores.items()]
    print(table(["Project (queries)", "Handrail", "Plain BM25"], rows))


if __name__ == "__main__":
    main()
