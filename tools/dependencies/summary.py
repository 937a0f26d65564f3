"""What a dependency check covered, and what it could not."""

from collections.abc import Iterator, Sequence

from ...core.evidence import Finding, finding
from ..project.files import join
from ..project.layout import Project
from ..project.wording import code, count, listed
from . import fixes
from .state import PackageState


def summary(
    project: Project, states: Sequence[PackageState], sources: int, problems: int
) -> Iterator[Finding]:
    if states:
        yield _checked(states, sources, problems)
        yield from _environment(project, states)
    if partial := [code(state.package.manifest) for state in states if not state.package.complete]:
        detail = f"missing packages, since the dependencies of {listed(partial, 3)} could not all be read"
        yield finding("not_checked", "", detail)
    for note in project.files.gaps.notes():
        yield finding("not_checked", "", note.removeprefix("Not searched: ").removesuffix("."))
    declared = [(state, name, one) for state in states for name, one in state.declarations()]
    if programs := dict.fromkeys(
        code(one.name)
        for state, name, one in declared
        if not one.is_library and one.scope != "indirect" and name not in state.imported.declared
    ):
        detail = f"nothing imports {listed(programs, 8)}, but conda also installs programs and C libraries"
        yield finding("not_checked", "", detail)
    others = [code(one.manifest) for one in project.packages if one.ecosystem not in ("npm", "python")]
    if others:
        yield finding("not_checked", "", f"{listed(others, 3)}. Only npm and Python packages are checked.")
    elif not states:
        manifests = "package.json, pyproject.toml, setup.py, Pipfile, environment.yml or requirements file"
        detail = f"there is no {manifests} to compare with"
        yield finding("not_checked", "", detail)


def _checked(states: Sequence[PackageState], sources: int, problems: int) -> Finding:
    declared = sum(len({name for name, _ in state.declarations()}) for state in states)
    manifests = dict.fromkeys(one.path for state in states for one in state.package.declarations)
    where = f" in {listed(map(code, manifests), 3)}" if manifests else ""
    releases = dict.fromkeys(one.path for state in states for one in (state.locked, state.installed) if one)
    against = listed([count(sources, "source file"), *map(code, releases)], 4)
    found = count(problems, "problem") if problems else "No problems"
    return finding(
        "checked", "", f"{count(declared, 'package')} declared{where}, against {against}. {found} found."
    )


def _environment(project: Project, states: Sequence[PackageState]) -> Iterator[Finding]:
    bare = [state.package for state in states if state.installed is None and state.package.declarations]
    roots = list(dict.fromkeys(package.member_of or package for package in bare))
    linked = [root for root in roots if project.files.workspace.is_file(join(root.folder, ".pnp.cjs"))]
    if linked:
        yield finding(
            "environment", "", "Yarn's Plug'n'Play is in use, so installed versions were not checked"
        )
    for ecosystem, lacking in (("npm", "node_modules"), ("python", "virtual environment")):
        if installs := [
            fixes.install(one) for one in roots if one.ecosystem == ecosystem and one not in linked
        ]:
            detail = f"no {lacking} was found, so installed versions were not checked"
            yield finding("environment", "", f"{detail}. To install: {listed(installs, 3)}")
