"""`python -m evals.dependencies [tuned] [unseen]` prints the comparison. It needs uv, pip and npm."""

import statistics
import sys
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from . import checkers, planting
from .checkers import Alarm, Outcome
from .corpus import Subject, subjects

# Each checker, and whether it runs in the copy that has the dependencies installed.
HANDRAIL = {"Handrail": (checkers.handrail, True), "Handrail, nothing installed": (checkers.handrail, False)}
CHECKERS = {
    "npm": HANDRAIL | {"depcheck": (checkers.depcheck, True), "knip": (checkers.knip, True)},
    "pypi": HANDRAIL | {"deptry": (checkers.deptry, True)},
}


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter[str])
    runs: list[Outcome] = field(default_factory=list[Outcome])


def read_labels(subject: Subject) -> dict[Alarm, str]:
    labels = tomllib.loads(Path(__file__).with_name("labels.toml").read_text()).get(subject.name, [])
    return {
        (kind, name): label["verdict"]
        for label in labels
        for kind in ("missing", "unused")
        for name in label.get(kind, "").split()
    }


def run_all(subject: Subject, plant: planting.Plant) -> dict[str, Outcome]:
    folders = {installed: subject.copy(installed=installed) for installed in (True, False)}
    for folder in folders.values() if plant.expected else ():
        planting.apply(subject, plant, folder)
    declared = subject.requirements() if subject.registry == "pypi" else []
    runtime = [one.name for one in declared if "extra" not in str(one.marker)] + plant.added
    runtime = [name for name in runtime if canonicalize_name(name) not in plant.removed]
    return {
        name: check(folders[installed], runtime)
        for name, (check, installed) in CHECKERS[subject.registry].items()
    }


def score_untouched(subject: Subject, scores: dict[str, Score]) -> None:
    outcomes = run_all(subject, planting.Plant([], []))
    alarms = {name: one.alarms for name, one in outcomes.items() if one.alarms is not None}
    labels = read_labels(subject)
    for name, outcome in outcomes.items():
        scores[name].runs.append(outcome)
        scores[name].counts["ran"] += name in alarms
    for alarm in sorted(set[Alarm]().union(*alarms.values())):
        raisers = [name for name, raised in alarms.items() if alarm in raised]
        verdict = labels.get(alarm, "agreed" if len(raisers) == len(alarms) else "unsettled")
        for name in raisers:
            scores[name].counts[verdict] += 1
        if verdict == "unsettled" or (verdict == "wrong" and HANDRAIL.keys() & raisers):
            print(f"{subject.name}: {verdict}: {' '.join(alarm)}, from {'; '.join(raisers)}")


def score_planted(subject: Subject, scores: dict[str, Score]) -> None:
    for plant in planting.plan(subject, subject.copy(installed=True)):
        for name, outcome in run_all(subject, plant).items():
            for alarm in sorted(plant.expected) if outcome.alarms is not None else ():
                found = alarm in (outcome.alarms or ())
                scores[name].counts.update([f"planted {alarm[0]}"] + [f"found {alarm[0]}"] * found)
                if not found and name in HANDRAIL:
                    print(f"{subject.name}: {name} did not find the planted {' '.join(alarm)}")


def print_table(title: str, scores: dict[str, Score]) -> None:
    print(f"\n{title}\n")
    print(
        "| Checker | Ran on | Removals found | Additions found "
        "| False alarms | True alarms | Unsettled | Wall | CPU |"
    )
    print("|---" * 9 + "|")
    for name, score in scores.items():
        counts = score.counts
        runs = [one for one in score.runs if one.alarms is not None] or score.runs
        cells = [
            name,
            counts["ran"],
            *(f"{counts[f'found {kind}']}/{counts[f'planted {kind}']}" for kind in ("missing", "unused")),
            counts["wrong"],
            counts["right"] + counts["agreed"],
            counts["unsettled"],
            f"{statistics.median(one.wall for one in runs):.2f} s",
            f"{statistics.median(one.cpu for one in runs):.2f} s",
        ]
        print("| " + " | ".join(map(str, cells)) + " |")
    if "depcheck" in scores:
        pairs = list(zip(scores["Handrail"].runs, scores["depcheck"].runs, strict=True))
        ratios = sorted(ours.cpu / theirs.cpu for ours, theirs in pairs)
        print(f"\nHandrail's CPU time over depcheck's, by project: {ratios[0]:.2f} to {ratios[-1]:.2f}\n")


def main() -> None:
    for group in sys.argv[1:] or ["tuned", "unseen"]:
        for registry in CHECKERS:
            scores: dict[str, Score] = defaultdict(Score)
            for subject in subjects(group):
                if subject.registry == registry:
                    score_untouched(subject, scores)
                    score_planted(subject, scores)
            print_table(f"{registry}, {group} projects", scores)


if __name__ == "__main__":
    main()
