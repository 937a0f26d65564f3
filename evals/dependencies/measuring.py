"""Running every checker on one project, untouched and then with each round of planted faults."""

from packaging.utils import canonicalize_name
from pydantic import TypeAdapter

from . import checkers, planting
from .checkers import Outcome
from .corpus import WORK, Subject

Rounds = list[tuple[planting.Plant, dict[str, Outcome]]]
"""The first has nothing planted."""

# Each checker, and whether it runs in the copy that has the dependencies installed.
HANDRAIL = {"Handrail": (checkers.handrail, True), "Handrail, nothing installed": (checkers.handrail, False)}
CHECKERS = {
    "npm": HANDRAIL | {"depcheck": (checkers.depcheck, True), "knip": (checkers.knip, True)},
    "pypi": HANDRAIL | {"deptry": (checkers.deptry, True)},
}


def measure(subject: Subject, *, reuse: bool) -> Rounds:
    saved = WORK / f"{subject.published.name}.json"
    if not (reuse and saved.exists()):
        plants = [planting.Plant([], []), *planting.plan(subject, subject.copy(installed=True))]
        saved.write_bytes(TypeAdapter(Rounds).dump_json([(one, _run_all(subject, one)) for one in plants]))
    return TypeAdapter(Rounds).validate_json(saved.read_bytes())


def _run_all(subject: Subject, plant: planting.Plant) -> dict[str, Outcome]:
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
