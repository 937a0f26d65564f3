"""What a check's output says about its tests, and the check narrowed to some of them."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core.edits import Tally
from ..tools.project.documents import read_facts

MAX_FAILING = 500
MAX_NARROWED = 20
_RUNNERS: dict[str, dict[str, str]] = read_facts(__file__, "runners.toml")
_NPM_SCRIPT = re.compile(r"(npm|pnpm|yarn) (?:run )?([\w:-]+)")


class Command(NamedTuple):
    line: str
    variables: dict[str, str]


def read_tally(output: str) -> Tally | None:
    tallies: list[Tally] = []
    for runner in _RUNNERS.values():
        for summary in re.findall(runner.get("summary", "(?!)"), output, re.MULTILINE):
            passed, failed, skipped, total = (
                sum(map(int, re.findall(runner.get(name, "(?!)"), summary)))
                for name in ("passed", "failed", "skipped", "total")
            )
            if total:
                # Each failing subtest counts as a failure, and all of them as one test.
                failed = min(failed, len(_failing(runner, output)) or failed)
                passed = max(total - failed - skipped, 0)
            tallies.append({"passed": passed, "failed": failed, "skipped": skipped})
    if not tallies:
        return None
    return {
        "passed": sum(one["passed"] for one in tallies),
        "failed": sum(one["failed"] for one in tallies),
        "skipped": sum(one["skipped"] for one in tallies),
    }


def reports_failures(output: str) -> bool:
    tally = read_tally(output)
    return bool(tally and tally["failed"]) or any(
        re.search(runner.get("broken", "(?!)"), output, re.MULTILINE) for runner in _RUNNERS.values()
    )


def failing_tests(output: str) -> list[str]:
    """Each as `runner:name`."""
    found = [f"{name}:{test}" for name, runner in _RUNNERS.items() for test in _failing(runner, output)]
    return found[:MAX_FAILING]


def name_of_test(test: str) -> str:
    return test.partition(":")[2]


def traceable_names(tests: Sequence[str]) -> list[str]:
    """As the files of injected/ know them: a Python function's name, or a JavaScript test's title."""
    names: list[str] = []
    for runner, _, name in (test.partition(":") for test in tests):
        match runner:
            case "node":
                names.append(name)
            case "jest":
                names.append(name.replace(" \u203a ", " "))
            case "vitest":
                # Before version 2 a title starts with its file.
                names += [name, name.partition(" > ")[2]]
            case "pytest" | "unittest" if pick := re.search(_RUNNERS[runner]["pick"], name):
                names.append(pick[1])
            case _:
                pass
    return list(dict.fromkeys(filter(None, names)))


def narrowed(command: str, tests: Sequence[str], scripts: Mapping[str, str]) -> Command | None:
    """None where the runner cannot be told to. `scripts` are those of the project's package.json."""
    runner = _RUNNERS.get(tests[0].partition(":")[0], {}) if tests else {}
    picks = [re.search(runner.get("pick", "(?!)"), name_of_test(test)) for test in tests]
    names = list(dict.fromkeys(pick[1].rpartition("\u203a ")[2] for pick in picks if pick))[:MAX_NARROWED]
    if not names or not all(picks):
        return None
    option = runner["option"].format(
        either=shlex.quote(" or ".join(names)),
        each_k=" ".join(f"-k {shlex.quote(name)}" for name in names),
        pattern=shlex.quote("(" + "|".join(re.sub(r"[.()+]", r"\\\g<0>", name) for name in names) + ")"),
    )
    if "variable" in runner:
        return Command(command, {runner["variable"]: option})
    if found := re.search(runner["command"], command):
        return Command(f"{command[: found.end()]} {option}{command[found.end() :]}", {})
    script = _NPM_SCRIPT.fullmatch(command)
    behind = scripts.get(script[2], "") if script else ""
    if script and (found := re.search(runner["command"], behind)) and found.end() == len(behind):
        return Command(f"{command}{' --' if script[1] == 'npm' else ''} {option}", {})
    return None


def _failing(runner: Mapping[str, str], output: str) -> list[str]:
    found = re.finditer(runner.get("failing", "(?!)"), output, re.MULTILINE)
    return list(dict.fromkeys(" ".join(filter(None, one.groups())).strip() for one in found))
