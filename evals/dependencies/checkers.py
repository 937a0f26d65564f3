"""Running each checker as its users do, and reading its alarms."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.utils import canonicalize_name

from .corpus import WORK, npm_install

NPM_PEERS = ("depcheck@1.4.7", "knip@5.63.1", "typescript@5.6.3", "@types/node@20.17.6")
Alarm = tuple[str, str]
"""`missing` or `unused`, and the package."""


@dataclass(frozen=True)
class Outcome:
    alarms: list[Alarm] | None
    """None when the checker could not run on the project."""
    wall: float
    cpu: float


def handrail(folder: Path, _runtime: Sequence[str]) -> Outcome:
    def alarms(printed: str) -> set[Alarm]:
        findings = json.loads(printed)["findings"]
        spell = canonicalize_name if (folder / "PKG-INFO").exists() else str
        return {(one["kind"], spell(one["name"])) for one in findings if one["kind"] in ("missing", "unused")}

    program = str(Path(sys.executable).with_name("handrail"))
    command = [program, "skills", "run", "resolve-dependencies", "--json", "--commands", "never"]
    return _timed(command, folder, alarms)


def depcheck(folder: Path, _runtime: Sequence[str]) -> Outcome:
    def alarms(printed: str) -> set[Alarm]:
        report = json.loads(printed)
        unused = {("unused", name) for name in report["dependencies"] + report["devDependencies"]}
        return unused | {("missing", name) for name in report["missing"]}

    return _timed([_npm_peer("depcheck"), "--json"], folder, alarms)


def knip(folder: Path, _runtime: Sequence[str]) -> Outcome:
    def alarms(printed: str) -> set[Alarm]:
        kinds = {"dependencies": "unused", "devDependencies": "unused", "unlisted": "missing"}
        return {
            (kind, "/".join(one["name"].split("/")[: 2 if one["name"].startswith("@") else 1]))
            for issue in json.loads(printed[printed.index('{"files"') :])["issues"]
            for section, kind in kinds.items()
            for one in issue.get(section, [])
        }

    # Left to itself it follows imports from the manifest's entry points only, and misses most tests.
    settings = Path(__file__).with_name("knip.json")

    options = ["--config", str(settings), "--include", "files,dependencies,unlisted", "--reporter", "json"]
    return _timed([_npm_peer("knip"), *options], folder, alarms)


def deptry(folder: Path, runtime: Sequence[str]) -> Outcome:
    """It cannot read setup.py or setup.cfg, so for those it is handed the `runtime` requirements."""
    kinds = {"DEP001": "missing", "DEP002": "unused", "DEP003": "missing", "DEP004": "missing"}
    with tempfile.TemporaryDirectory() as scratch:
        report, listed = Path(scratch, "report.json"), Path(scratch, "requirements.txt")
        listed.write_text("\n".join(runtime))

        def alarms(_printed: str) -> set[Alarm]:
            found = [one for one in json.loads(report.read_text()) if one["error"]["code"] in kinds]
            return {(kinds[one["error"]["code"]], _distribution(folder, one["module"])) for one in found}

        roots = ["src", "."] if (folder / "src").is_dir() else ["."]
        options = ["--json-output", str(report), "--requirements-files", str(listed)]
        return _timed([str(folder / ".venv/bin/deptry"), *roots, *options], folder, alarms)


@cache
def distributions(folder: Path) -> dict[str, list[str]]:
    """Each module of the copy's environment, and the packages that hold it."""
    ask = "import importlib.metadata as m, json; print(json.dumps(m.packages_distributions()))"
    printed = subprocess.check_output([folder / ".venv/bin/python", "-I", "-c", ask])
    return {module: list(map(canonicalize_name, names)) for module, names in json.loads(printed).items()}


def _distribution(folder: Path, name: str) -> str:
    return distributions(folder).get(name, [canonicalize_name(name)])[0]


@cache
def _npm_peer(name: str) -> str:
    folder = WORK / "peers"
    if not (folder / "node_modules" / ".bin" / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        npm_install(folder, *NPM_PEERS)
    return str(folder / "node_modules" / ".bin" / name)


def _timed(command: list[str], folder: Path, read: Callable[[str], set[Alarm]]) -> Outcome:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    # depcheck exits before a pipe has taken all of a long report.
    with tempfile.TemporaryFile("w+") as output:
        cpu_before, before = cpu(), time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, check=False)
        wall, used = time.perf_counter() - before, cpu() - cpu_before
        output.seek(0)
        try:
            return Outcome(sorted(read(output.read())), wall, used)
        except (ValueError, OSError):
            return Outcome(None, wall, used)
