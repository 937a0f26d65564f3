"""`python -m evals.references [tuning|test]`: the share of references that are found, and are right."""

import argparse
import statistics
import time
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evals.downloads import fetch
from evals.tables import share, table
from handrail.core.settings import Settings
from handrail.index.store import Index
from handrail.index.symbols.naming import find_definitions
from handrail.index.symbols.references import find_uses
from handrail.index.symbols.resolving import Resolver
from handrail.tools.indexed import with_index
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .oracles import Sampled, sampled

Places = set[tuple[str, int]]
HEADERS = [
    "Project",
    "Symbols",
    "Theirs found",
    "Found as sure",
    "Sure ones right",
    "Sure ones listed",
    "Possible ones right",
    "Symbols with none missed",
    "Median CPU ms",
]


class Outcome(NamedTuple):
    symbol: Sampled
    defining: Places
    """An oracle counts a second assignment as a reference. Handrail lists it with the definitions."""
    sure: Places
    possible: Places
    seconds: float

    def missed(self) -> Places:
        return self.symbol.references - self.defining - self.sure - self.possible

    def wrong(self) -> Places:
        return self.sure - self.symbol.references


def look_up(context: ToolContext, symbol: Sampled, index: Index) -> Outcome:
    """What `find_references` lists for the qualified name and its file, with no cut."""
    start, resolver = time.process_time(), Resolver(index)
    targets = [one for one in find_definitions(resolver, symbol.name) if one.path == symbol.path]
    uses = find_uses(resolver, symbol.name.rpartition(".")[2], targets, context.stop) if targets else []
    sure, possible = ({(one.path, one.line) for one in uses if one.is_sure is kind} for kind in (True, False))
    defining = {(path, one.line) for path, one in targets}
    return Outcome(symbol, defining, sure, possible, time.process_time() - start)


def row(title: str, outcomes: list[Outcome]) -> list[object]:
    theirs = [(place, one) for one in outcomes for place in one.symbol.references - one.defining]
    return [
        title,
        len(outcomes),
        share(place in one.sure or place in one.possible for place, one in theirs),
        share(place in one.sure for place, one in theirs),
        share(place in one.symbol.references for one in outcomes for place in one.sure),
        share(place in one.symbol.listed for one in outcomes for place in one.sure),
        share(place in one.symbol.references for one in outcomes for place in one.possible),
        share(not one.missed() for one in outcomes),
        f"{statistics.median(one.seconds for one in outcomes) * 1000:.0f}",
    ]


def differences(root: Path, outcomes: list[Outcome]) -> Iterator[str]:
    for one in outcomes:
        for title, places in (("missed", one.missed()), ("wrong", one.wrong())):
            for path, line in sorted(places)[:3]:
                text = (root / path).read_text("utf-8").split("\n")[line - 1].strip()[:90]
                yield f"{title} ({len(places)}) {one.symbol.name} of {one.symbol.path}: {path}:{line} {text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["tuning", "test"], nargs="?", default="test")
    half = parser.parse_args().half
    rows: list[list[object]] = []
    by_oracle: dict[str, list[Outcome]] = {"jedi": [], "TypeScript": []}
    for project in tomllib.loads(Path(__file__).with_name("projects.toml").read_text())[half]:
        spec = project["spec"]
        root = fetch(spec) / project.get("folder", "")
        context = ToolContext(Workspace(root), Settings())
        outcomes = [with_index(context, partial(look_up, context, one)) for one in sampled(spec, root)]
        by_oracle["TypeScript" if spec.startswith("npm:") else "jedi"] += outcomes
        rows.append(row(spec.partition(":")[2], outcomes))
        if half == "tuning":
            print(*differences(root, outcomes), sep="\n", flush=True)
    rows += [row(f"Against {oracle}", outcomes) for oracle, outcomes in by_oracle.items()]
    rows.append(row("All", [one for outcomes in by_oracle.values() for one in outcomes]))
    print(table(HEADERS, rows))


if __name__ == "__main__":
    main()
