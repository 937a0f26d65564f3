"""Version ranges, as npm and Python's installers read them. What cannot be read is never a conflict."""

import re
from collections.abc import Iterator
from typing import Any, cast

import nodesemver
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from ..project.package import Ecosystem

_semver = cast(Any, nodesemver)
_NPM_RANGE = re.compile(
    r"(?:[\s|^~<>=v-]|(?:\d{1,9}|[xX*])(?:\.(?:\d{1,9}|[xX*])){0,2}(?:-[\w.]+)?(?![\w.]))++"
)
_NPM_VERSION = re.compile(r"\d{1,9}\.\d{1,9}\.\d{1,9}(-[\w.]+)?")
_POETRY_CLAUSE = re.compile(r"(\^|~=|~|===|[<>=!]=|[<>=])?\s*(\d[\w.*+!-]*)")
_LONGEST_RANGE = 200


def allows(ecosystem: Ecosystem, versions: str, version: str) -> bool | None:
    """Whether the range holds the version, or None for a tag, a link or anything else that is no range."""
    if len(versions) > _LONGEST_RANGE:
        return None
    if ecosystem == "npm":
        versions = re.sub(r"^npm:.+@", "", versions)
        if not (_NPM_RANGE.fullmatch(versions) and _NPM_VERSION.fullmatch(version)):
            return None
        if _semver.valid_range(versions, False) is None or not _semver.valid(version, False):
            return None
        return bool(_semver.satisfies(version, versions, include_prerelease=True))
    try:
        choices = [SpecifierSet(",".join(_standard_clauses(one))) for one in re.split(r"\|\|?", versions)]
        return any(choice.contains(Version(version), prereleases=True) for choice in choices)
    except (InvalidSpecifier, InvalidVersion):
        return None


def exclude_each_other(ecosystem: Ecosystem, first: str, second: str) -> bool:
    """Where two ranges overlap, they do so at one of their bounds or just above it."""
    candidates = {"0.0.0"}
    for numbers, rest in re.findall(r"(\d{1,9}(?:\.\d{1,9})*)([\w.+-]*)", f"{first} {second}"):
        major, minor, patch = (int(part) for part in [*numbers.split("."), "0", "0"][:3])
        candidates |= {f"{major}.{minor}.{patch}", f"{major}.{minor}.{patch + 1}"}
        candidates |= {f"{major}.{minor + 1}.0", f"{major + 1}.0.0", numbers + rest, f"{numbers}.0.0.1"}
    verdicts = [(allows(ecosystem, first, one), allows(ecosystem, second, one)) for one in candidates]
    readable = any(one[0] for one in verdicts) and any(one[1] for one in verdicts)
    return readable and (True, True) not in verdicts


def _standard_clauses(versions: str) -> Iterator[str]:
    """Poetry adds `^`, `~` and bare versions to the standard operators."""
    for operator, version in _POETRY_CLAUSE.findall(versions):
        if operator not in ("^", "~"):
            yield (operator if operator not in ("", "=") else "==") + version
            continue
        release = Version(version).release
        leading = next((at for at, number in enumerate(release) if number), len(release) - 1)
        bumped = leading if operator == "^" else min(1, len(release) - 1)
        yield f">={version}"
        yield "<" + ".".join(map(str, [*release[:bumped], release[bumped] + 1]))
