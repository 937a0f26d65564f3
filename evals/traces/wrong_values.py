"""`python -m evals.traces.wrong_values`: is a fault that only gives a wrong value in what the model sees?"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from handrail.core.evidence import Evidence
from handrail.core.settings import load_settings
from handrail.core.text import estimate_tokens
from handrail.tools.diagnose_error import diagnose_error
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .planting import load_suite, run_in, work_folder, working_copy

FAULTS_PER_PROJECT = 8
MAX_TRIES = 30
SEEN_TOKENS = 900
TRY_SECONDS = 20

# By project: the files to break, and the tests. The last three were not looked at while tuning.
TARGETS = {
    "toolz": ("toolz/itertoolz.py", "{python} -m pytest -x toolz/tests/test_itertoolz.py"),
    "schedule": ("schedule/__init__.py", "{python} -m unittest -f test_schedule"),
    "minimist": ("index.js", "tape test/parse.js test/bool.js test/short.js test/num.js test/dash.js"),
    "cachetools": (
        "src/cachetools/__init__.py",
        "PYTHONPATH=src {python} -m unittest -f tests.test_ttl tests.test_tlru tests.test_lru tests.test_lfu",
    ),
    "click": ("src/click/formatting.py", "PYTHONPATH=src {python} -m pytest -x tests/test_formatting.py"),
    "fast-uri": ("index.js", "tape test/parse.test.js test/serialize.test.js test/resolve.test.js"),
}
SWAPS = {
    " + ": " - ",
    " - ": " + ",
    " += ": " -= ",
    " == ": " != ",
    " === ": " !== ",
    " < ": " >= ",
    " > ": " <= ",
    " and ": " or ",
    " && ": " || ",
    "if not ": "if ",
    "True": "False",
    "true": "false",
}
_WRONG_VALUE = re.compile(r"^(?:E +)?AssertionError|^E +assert |^\s+operator: (?!error)", re.MULTILINE)
_PROSE = re.compile(r"\s*(?:#|//|\*|>>>|\.\.\.)")


class Fault(NamedTuple):
    line: int
    broken: str
    output: str


@click.command()
@click.option("--only", multiple=True, type=click.Choice(list(TARGETS)), help="A project to score.")
def main(only: tuple[str, ...]) -> None:
    click.echo(
        "| Project | Faults | Shown, with no repository | Shown, when uncommitted |\n|---|---|---|---|"
    )
    total = Counter[str]()
    for name in only or TARGETS:
        counts = _score(name)
        total += counts
        click.echo(f"| {name} | {counts['faults']} | {counts['plain']} | {counts['uncommitted']} |")
    click.echo(f"| all | {total['faults']} | {total['plain']} | {total['uncommitted']} |")


def _score(name: str) -> Counter[str]:
    path, root = TARGETS[name][0], work_folder() / f"{name}-wrong-values"
    faults = _faults(name, root)
    original = (root / path).read_text("utf-8")
    counts = Counter(faults=len(faults))
    for state in ("plain", "uncommitted"):
        if state == "uncommitted":
            identity = "-c user.name=evaluation -c user.email=evaluation@example.com"
            run_in(
                f"git init -q && git add -A && git {identity} commit -qm Published", root
            ).check_returncode()
        else:
            run_in("rm -rf .git", root)
        for fault in faults:
            (root / path).write_text(_with_line(original, fault.line, fault.broken), "utf-8")
            try:
                result = diagnose_error(ToolContext(Workspace(root), load_settings()), fault.output)
            finally:
                (root / path).write_text(original, "utf-8")
            is_shown = any(_shows(piece, path, fault) for piece in _seen(result["evidence"]))
            counts[state] += is_shown
            if not is_shown:
                click.echo(f"{name}, {state}: missed {path}:{fault.line}", err=True)
    return counts


def _faults(name: str, root: Path) -> list[Fault]:
    """Seeded one-word changes after which a test finds a wrong value. They are kept once found."""
    saved = root.with_name(f"{root.name}.json")
    if saved.exists():
        return [Fault(*fault) for fault in json.loads(saved.read_text("utf-8"))]
    path, command = TARGETS[name][0], TARGETS[name][1].format(python=sys.executable)
    working_copy(load_suite().projects[name], root, command)
    original = (root / path).read_text("utf-8")
    changes = [
        (number, line.replace(old, new, 1))
        for number, line in enumerate(original.split("\n"), 1)
        for old, new in SWAPS.items()
        if old in line and not _PROSE.match(line)
    ]
    random.Random(1).shuffle(changes)
    faults: list[Fault] = []
    for number, broken in changes[:MAX_TRIES]:
        (root / path).write_text(_with_line(original, number, broken), "utf-8")
        try:
            run = run_in(f"timeout {TRY_SECONDS} env {command}", root)
        finally:
            (root / path).write_text(original, "utf-8")
        if run.returncode == 1 and _WRONG_VALUE.search(run.stdout):
            faults.append(Fault(number, broken, run.stdout))
        if len(faults) == FAULTS_PER_PROJECT:
            break
    saved.write_text(json.dumps(faults), "utf-8")
    return faults


def _with_line(text: str, number: int, line: str) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[: number - 1], line, *lines[number:]])


def _seen(evidence: list[Evidence]) -> Iterator[Evidence]:
    """The pieces, ending with the line at which a small model's share is used up."""
    room = SEEN_TOKENS
    for piece in evidence:
        lines = [
            line for line in piece["text"].split("\n") if (room := room - estimate_tokens(f"\n{line}")) > 0
        ]
        yield {**piece, "text": "\n".join(lines)}


def _shows(piece: Evidence, path: str, fault: Fault) -> bool:
    lines = piece["text"].split("\n")
    if piece["kind"] != "file":
        return piece["path"] == path and f"+{fault.broken}" in lines
    return piece["path"] == path and (fault.line, fault.broken) in enumerate(lines, piece["line"] or 1)


if __name__ == "__main__":
    main()
