"""What a file is for, judged by its path. It decides how much a hit there counts."""

import re
from typing import NamedTuple

from ...core.words import key_words

# A role that the question points at counts for this much, or a quarter more than it did.
POINTED_WEIGHT = 1.1


class Role(NamedTuple):
    name: str
    weight: float
    paths: str
    """A regex for the lower-case path, with a slash before it."""
    cues: str
    """Words with which a question points at such files."""


# The first that fits wins.
ROLES = [
    Role(
        "lock",
        0.4,
        r"[.-]lock(\.json|\.yaml|b)?$|/go\.sum$|/npm-shrinkwrap\.json$",
        "lock lockfile locked transitive",
    ),
    Role(
        "generated",
        0.4,
        r"/(dist|build|out|vendor|_vendor|third_party|generated|coverage|__snapshots__|[^/]*\.egg-info)/"
        r"|[.-](min|bundle|generated|pb)\.\w+$|_pb2\.py$|\.(map|svg|snap)$|/pkg-info$",
        "generated vendored minified dist",
    ),
    Role("data", 0.55, r"\.(csv|tsv|jsonl|ndjson|geojson|log)$", "data csv log row"),
    Role("translation", 0.35, r"\.(po|pot|xlf|xliff)$", "translation translated"),
    Role(
        "changelog",
        0.5,
        r"/(changelog|changes|history|news|release[-_]?notes)(\.(md|rst|txt))?$|/(releases|changelogs?)/",
        "changelog release changed added introduced removed deprecated fixed",
    ),
    Role(
        "test",
        0.55,
        r"/(\w+_tests|tests?|__tests__|specs?|e2e|fixtures|testdata|bench|benches|benchmarks?)/|/test_[^/]*$"
        r"|[._-](tests?|spec|test-d)\.\w+$|/(conftest|tests)\.py$",
        "test tested spec fixture benchmark",
    ),
    Role("example", 0.65, r"^/(examples?|samples?|demos?)/|/examples/", "example sample demo tutorial"),
    Role(
        "licence", 0.6, r"/(licen[cs]e|copying|notice|authors)[^/.]*(\.(md|rst|txt))?$", "licence copyright"
    ),
    Role(
        "manifest",
        1.0,
        r"/(requirements|constraints)[^.]*\.(txt|in)$|/(package\.json|pyproject\.toml|setup\.(py|cfg)|pipfile"
        r"|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|gemfile|composer\.json)$",
        "version dependency depend require pinned licence license author script package npm pip framework",
    ),
    Role("readme", 0.8, r"^/readme[^/]*$", "readme documentation install"),
    Role(
        "docs",
        0.65,
        r"/(docs?|documentation|website)/|\.(md|mdx|markdown|rst|adoc)$",
        "docs documentation documented guide manual",
    ),
    Role("declarations", 0.75, r"\.d\.[cm]?ts$|\.pyi$", "typescript typings interface"),
    Role("source", 1.0, "", ""),
]
_GENERATED = re.compile(r"@generated|DO NOT EDIT|(?i:auto-?generated (?:by|file))")
_PATTERNS = [(role.name, re.compile(role.paths)) for role in ROLES]


def role_of(path: str, text: str = "") -> str:
    """The text, where it is given, can show that a source file was written by a program."""
    subject = "/" + path.lower()
    role = next(name for name, pattern in _PATTERNS if pattern.search(subject))
    is_minified = len(text) > 2000 + 200 * text.count("\n")
    return "generated" if role == "source" and (is_minified or _GENERATED.search(text[:400])) else role


def role_weights(question: str) -> dict[str, float]:
    asked = set(key_words(question))
    return {
        role.name: max(POINTED_WEIGHT, role.weight * 1.25)
        if asked & set(key_words(role.cues))
        else role.weight
        for role in ROLES
    }
