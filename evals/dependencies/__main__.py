"""`python -m evals.dependencies [tuned] [unseen]` prints the comparison. It needs uv, pip and npm."""

import argparse
import statistics
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .checkers import Alarm, Outcome
from .corpus import Subject, subjects
from .measuring import CHECKERS, HANDRAIL, Measurement, measure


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
        for name in label.get(kind, "").split(", ")
    }


def score_untouched(subject: Subject, outcomes: dict[str, Outcome], scores: dict[str, Score]) -> None:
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


def score_planted(subject: Subject, measured: Measurement, scores: dict[str, Score]) -> None:
    for name, outcome in measured.planted.items():
        for alarm in sorted(measured.plant.expected) if outcome.alarms is not None else ():
            found = alarm in (outcome.alarms or ())
            scores[name].counts[f"planted {alarm[0]}"] += 1
            scores[name].counts[f"found {alarm[0]}"] += found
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=["tuned", "unseen"])
    parser.add_argument("--reuse", action="store_true", help="score the last run again, as after new labels")
    arguments = parser.parse_args()
    for group in arguments.groups:
        for registry in CHECKERS:
            scores: dict[str, Score] = defaultdict(Score)
            for subject in subjects(group):
                if subject.registry == registry:
                    measured = measure(subject, reuse=arguments.reuse)
                    score_untouched(subject, measured.untouched, scores)
                    score_planted(subject, measured, scores)
            print_table(f"{registry}, {group} projects", scores)


if __name__ == "__main__":
    main()
