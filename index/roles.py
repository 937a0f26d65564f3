"""What a file is for, judged by its path."""

import re
from typing import Literal

from ..core.words import split_words

Role = Literal["source", "settings", "declarations", "prose", "history", "test", "example", "generated"]

# In the ranking's points.
POINTS: dict[Role, float] = {
    "source": 0,
    "settings": 0.5,
    "declarations": -3,
    "example": -3,
    "prose": -4,
    "history": -4.5,
    "test": -4.5,
    "generated": -5.5,
}
ASKED_POINTS = 1.2
_NAMES: dict[Role, tuple[str, ...]] = {
    "declarations": ("typings", "stubs", "typescript"),
    "prose": ("readme", "docs", "documentation", "documented", "guide", "licence", "license"),
    "example": ("example", "examples", "demo", "tutorial"),
    "test": ("test", "tests", "tested", "fixture", "fixtures", "benchmark", "benchmarks"),
    "history": ("changelog", "release", "released"),
    "generated": ("generated", "vendored", "lockfile", "csv"),
}
# Each is searched for in the lower-case path, with a slash before it. The first that fits wins.
_PATHS: dict[Role, str] = {
    "generated": (
        r"[.-]lock(\.json|\.yaml|b)?$|/go\.sum$|/npm-shrinkwrap\.json$|/pkg-info$"
        r"|/(dist|_?vendor|third_party|generated|__snapshots__|[^/]*\.egg-info)/|^/(build|out|coverage)/"
        r"|[.-](min|bundle|generated|pb)\.\w+$|_pb2\.py$"
        r"|\.(map|svg|snap|csv|tsv|jsonl|ndjson|geojson|log|pot?|xlf|xliff)$"
    ),
    "history": r"/(changelog|changes|history|news|release[-_]?notes)(\.(md|rst|txt))?$|/changelogs?/",
    "test": (
        r"/([\w.]+[._-]tests|tests?|__tests__|specs?|e2e|fixtures|testdata|bench|benches|benchmarks?|test_suite)/"
        r"|/test_[^/]*$|[._-](tests?|spec|test-d)\.\w+$|/(conftest\.py|tests\.(?!txt$|in$)\w+)$"
    ),
    "example": r"^/(samples?|demos?|docs_src)/|(?<!/com)(?<!/org)/_?examples?/",
    "settings": (
        r"[/_-](requirements|constraints)[^./]*(/[^/]*)?\.(txt|in)$|/cmakelists\.txt$"
        r"|/(go\.mod|gemfile|pipfile)$"
        r"|\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml)$"
    ),
    "prose": (
        r"^/(docs?|documentation|website)/|\.(md|mdx|markdown|rst|adoc|txt)$"
        r"|/(readme|licen[cs]e|copying|notice|authors)[^/.]*$"
    ),
    "declarations": r"\.d\.[cm]?ts$|\.pyi$",
}
_PATTERNS: list[tuple[Role, re.Pattern[str]]] = [(role, re.compile(paths)) for role, paths in _PATHS.items()]
_TEST_CLASS = re.compile(r"[a-z0-9]Tests?(\.(java|kt|cs|php|swift)$|/)")
_GENERATED = re.compile(r"@generated|DO NOT EDIT|(?i:auto-?generated (?:by|file))")


def role_of(path: str, text: str = "") -> Role:
    """The text, where it is given, can show that a file was written by a program."""
    subject = "/" + path.lower()
    role: Role = "source"
    for candidate, pattern in _PATTERNS:
        if pattern.search(subject):
            role = candidate
            break
    if role not in ("source", "settings"):
        return role
    if _TEST_CLASS.search(path):
        return "test"
    is_minified = len(text) > 2000 + 200 * text.count("\n")
    return "generated" if is_minified or _GENERATED.search(text[:400]) else role


def role_points(query: str) -> dict[Role, float]:
    """What a hit gains or loses in each kind of file. A kind that the query names comes first."""
    words = set(split_words(query))
    return {
        role: ASKED_POINTS if words.intersection(_NAMES.get(role, ())) else points
        for role, points in POINTS.items()
    }
