"""Cases in published projects: planted bugs, real bugs and change requests."""

import re
import shlex
import shutil
import tomllib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from handrail.edits.objections import is_test_file
from handrail.edits.runners import failing_tests, read_tally
from handrail.index.symbols.model import FUNCTIONS, Definition
from handrail.index.symbols.parsing import parse_file

from ..downloads import fetch
from .case import Case, passes, run

HERE = Path(__file__).parent


class Project(BaseModel):
    package: str
    half: Literal["tuning", "test"]
    check: str


class Change(BaseModel):
    """`old` becomes `new` on one line."""

    file: str
    line: int
    old: str
    new: str

    def make(self, root: Path) -> None:
        lines = (root / self.file).read_text("utf-8").split("\n")
        if self.old not in lines[self.line - 1]:
            raise SystemExit(f"{self.file}:{self.line} does not hold {self.old!r}.")
        lines[self.line - 1] = lines[self.line - 1].replace(self.old, self.new, 1)
        (root / self.file).write_text("\n".join(lines), "utf-8")


class Planted(Change):
    project: str
    hidden: list[str]
    """The other tests that it fails, as `path:line`. They are taken out, and come back to judge."""


class Real(BaseModel):
    project: str
    source: str
    """The release that has the bug."""
    tests: str
    """A later one."""
    paths: list[str]
    """What is taken from `source`."""
    shown: list[str]
    failing: list[str]
    """The tests that fail with that source, as `path:line`. All but the shown one are taken out."""


class Request(BaseModel):
    project: str
    request: str
    judge: str = ""
    """A script that passes only with the change, in the language of the project."""
    catches: Change | None = None
    """For a test: a fault that it must find."""
    fault: tuple[str, int] | None = None


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((HERE / f"{name}.toml").read_text("utf-8"))


def projects() -> dict[str, Project]:
    return {name: Project(**facts) for name, facts in _read("projects").items()}


def planted_cases(half: str) -> Iterator[Case]:
    for bug in (Planted(**one) for one in _read("planted")["bugs"]):
        project = projects()[bug.project]

        def build(root: Path, bug: Planted = bug, project: Project = project) -> None:
            shutil.copytree(fetch(project.package), root)
            bug.make(root)
            _take_out(root, bug.hidden)

        if project.half == half:
            name = f"{bug.project}-{Path(bug.file).stem}-{bug.line}"
            yield Case(
                name, project.check, build, partial(_suite_passes, project), fault=(bug.file, bug.line)
            )


def real_cases(half: str) -> Iterator[Case]:
    for release in (Real(**one) for one in _read("real")["releases"]):
        project = projects()[release.project]
        for shown in release.shown if project.half == half else []:
            name = re.sub(r"[=@:]+", "-", f"{release.source.partition(':')[2]}-{shown.rpartition('/')[2]}")
            others = [place for place in release.failing if place != shown]
            build = partial(_build_real, release, shown, others)
            yield Case(name, project.check, build, partial(_judge_real, release, others, project.check))


def _build_real(release: Real, shown: str, others: list[str], root: Path) -> None:
    mixed_releases(release.source, release.tests, release.paths, root)
    # Every other passing test is held back, to catch a fix that breaks something else.
    held_back = [place for place in list(tests_in(root))[::2] if place != shown]
    _take_out(root, [*others, *held_back])


def _judge_real(release: Real, others: list[str], check: str, root: Path) -> bool:
    _restore_tests(fetch(release.tests), root)
    _take_out(root, others)
    return passes(check, root)


def request_cases(half: str) -> Iterator[Case]:
    for number, one in enumerate((Request(**one) for one in _read("requests")["requests"]), 1):
        project = projects()[one.project]
        if project.half == half:
            build = partial(lambda package, root: shutil.copytree(fetch(package), root), project.package)
            judge = partial(_request_is_met, one, project)
            yield Case(f"{one.project}-request-{number}", project.check, build, judge, one.request, one.fault)


def mixed_releases(source: str, tests: str, paths: list[str], root: Path) -> None:
    shutil.copytree(fetch(tests), root)
    for path in paths:
        old = next(
            one for one in (fetch(source) / path, fetch(source) / path.removeprefix("src/")) if one.exists()
        )
        if old.is_dir():
            shutil.rmtree(root / path)
            shutil.copytree(old, root / path)
        else:
            shutil.copy(old, root / path)


def tests_in(root: Path) -> dict[str, Definition]:
    """By `path:line`."""
    found: dict[str, Definition] = {}
    for path in _test_files(root):
        definitions = parse_file(path, (root / path).read_text("utf-8", "replace")).definitions
        for one in definitions:
            is_inner = one.parent >= 0 and definitions[one.parent].kind in FUNCTIONS
            if not is_inner and (
                one.kind == "test" or (one.kind in FUNCTIONS and one.name.startswith("test"))
            ):
                found[f"{path}:{one.line}"] = one
    return found


def _test_files(root: Path) -> list[str]:
    paths = (file.relative_to(root).as_posix() for file in root.rglob("*") if file.suffix in (".py", ".js"))
    return sorted(filter(is_test_file, paths))


def _take_out(root: Path, places: Collection[str]) -> None:
    tests = tests_in(root)
    for place in sorted(set(places), key=lambda place: -tests[place].line):
        file, test = root / place.rpartition(":")[0], tests[place]
        lines = file.read_text("utf-8").split("\n")
        # A class must keep a body.
        indent = lines[test.line - 1].partition("def ")[0] if test.is_member and file.suffix == ".py" else ""
        lines[test.first_line - 1 : test.last_line] = [f"{indent}pass"] if indent else []
        file.write_text("\n".join(lines), "utf-8")


def _restore_tests(published: Path, root: Path) -> None:
    for path in _test_files(published):
        shutil.copy(published / path, root / path)


def _suite_passes(project: Project, root: Path) -> bool:
    _restore_tests(fetch(project.package), root)
    return passes(project.check, root)


def _request_is_met(request: Request, project: Project, root: Path) -> bool:
    done = run(project.check, root)
    if done.returncode or not read_tally(done.stdout):
        return False
    if request.catches:
        request.catches.make(root)
        with_new = set(failing_tests(run(project.check, root).stdout))
        run("git checkout -q . && git clean -qfd", root).check_returncode()
        request.catches.make(root)
        return bool(with_new - set(failing_tests(run(project.check, root).stdout)))
    program = "node -e" if project.package.startswith("npm:") else "PYTHONPATH=src python -c"
    return passes(f"{program} {shlex.quote(request.judge)}", root)
