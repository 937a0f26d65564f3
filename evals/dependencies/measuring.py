"""Running every checker on one project, untouched and then with planted faults."""

from dataclasses import dataclass

from packaging.utils import canonicalize_name
from pydantic import TypeAdapter

from . import checkers, planting
from .checkers import Outcome
from .corpus import WORK, Subject

# Each checker, and whether it runs in the copy that has the dependencies installed.
HANDRAIL = {"Handrail": (checkers.handrail, True), "Handrail, nothing installed": (checkers.handrail, False)}
CHECKERS = {
    "npm": HANDRAIL | {"depcheck": (checkers.depcheck, True), "knip": (checkers.knip, True)},
    "pypi": HANDRAIL | {"deptry": (checkers.deptry, True)},
}


@dataclass(frozen=True)
class Measurement:
    untouched: dict[str, Outcome]
    plant: planting.Plant
    planted: dict[str, Outcome]


def measure(subject: Subject, *, reuse: bool) -> Measurement:
    saved = WORK / f"{subject.published.name}.json"
    if not (reuse and saved.exists()):
        plant = planting.plan(subject, subject.copy(installed=True))
        measured = Measurement(_run_all(subject, planting.Plant([], [])), plant, _run_all(subject, plant))
        saved.write_bytes(TypeAdapter(Measurement).dump_json(measured))
    return TypeAdapter(Measurement).validate_json(saved.read_bytes())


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
