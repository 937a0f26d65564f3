"""What a file is for, judged by its path. It decides how much a hit there counts."""

import re
from typing import NamedTuple

# A role that the question points at counts for this much, or a quarter more than it did.
POINTED_WEIGHT = 1.1
PROSE_ROLES = frozenset({"changelog", "docs", "licence", "readme"})


class Role(NamedTuple):
    name: str
    weight: float
    paths: str
    """A regex for the lower-case path, with a slash before it."""
    cues: str
    """A regex for the words with which a question points at such files."""


_HOW_TO = "how (to|(do|can|should) (i|we|you))"
# The first that fits wins.
ROLES = [
    Role(
        "lock",
        0.4,
        r"[.-]lock(\.json|\.yaml|b)?$|/go\.sum$|/npm-shrinkwrap\.json$",
        r"lock ?file|-lock|\.lock|locked (at|to)|transitive",
    ),
    Role(
        "generated",
        0.4,
        r"/(dist|build|out|vendor|_vendor|third_party|generated|coverage|__snapshots__|[^/]*\.egg-info)/"
        r"|[.-](min|bundle|generated|pb)\.\w+$|_pb2\.py$|\.(map|svg|snap)$|/pkg-info$",
        "generated|vendored|minified|dist",
    ),
    Role("data", 0.55, r"\.(csv|tsv|jsonl|ndjson|geojson|log)$", "csv|data ?set|data file|log file"),
    Role("translation", 0.35, r"\.(po|pot|xlf|xliff)$", r"translat\w+"),
    Role(
        "changelog",
        0.5,
        r"/(changelog|changes|history|news|release[-_]?notes)(\.(md|rst|txt))?$|/(releases|changelogs?)/",
        "change ?log|releases?"
        "|(was|were|been|what|version) .*(changed|added|introduced|removed|deprecated|fixed)",
    ),
    Role(
        "test",
        0.55,
        r"/(\w+_tests|tests?|__tests__|specs?|e2e|fixtures|testdata|bench|benches|benchmarks?)/|/test_[^/]*$"
        r"|[._-](tests?|spec|test-d)\.\w+$|/(conftest|tests)\.py$",
        "(?<!run )(?<!run the )test(s|ed)?(?! (framework|runner|script|command))|spec|fixtures?|benchmarks?",
    ),
    Role(
        "example", 0.65, r"^/(examples?|samples?|demos?)/|/examples/", "examples?|samples?|demos?|tutorials?"
    ),
    Role(
        "licence",
        0.6,
        r"/(licen[cs]e|copying|notice|authors)[^/.]*(\.(md|rst|txt))?$",
        "licen[cs]e[ds]?|copyright",
    ),
    Role(
        "manifest",
        1.0,
        r"/(requirements|constraints)[^.]*\.(txt|in)$|/(package\.json|pyproject\.toml|setup\.(py|cfg)|pipfile"
        r"|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?"
        r"|gemfile|makefile|tox\.ini|composer\.json)$",
        r"versi[oó]n\w*|depend\w*|requires?|pinned|licen[cs]e|authors?"
        r"|scripts?|packages?|npm|pip|framework|run the",
    ),
    Role("readme", 0.8, r"^/readme[^/]*$", rf"readme|documentation|install|{_HOW_TO}"),
    Role(
        "docs",
        0.65,
        r"/(docs?|documentation|website)/|\.(md|mdx|markdown|rst|adoc)$",
        rf"docs|document\w+|guide|manual|{_HOW_TO}",
    ),
    Role("declarations", 0.75, r"\.d\.[cm]?ts$|\.pyi$", "typescript|typings|interface"),
    Role("source", 1.0, "", "(?!)"),
]
_GENERATED = re.compile(r"@generated|DO NOT EDIT|(?i:auto-?generated (?:by|file))")
_PATTERNS = [(role.name, re.compile(role.paths)) for role in ROLES]


def role_of(path: str, text: str = "") -> str:
    """The text, where it is given, can show that a source file was written by a program."""
    subject = "/" + path.lower()
    role = next(name for name, pattern in _PATTERNS if pattern.search(subject))
    is_minified = len(text) > 2000 + 200 * text.count("\n")
    return "generated" if role == "source" and (is_minified or _GENERATED.search(text[:400])) else role


def pointed_roles(question: str) -> set[str]:
    return {role.name for role in ROLES if re.search(rf"\b(?:{role.cues})\b", question, re.IGNORECASE)}


def named_roles(question: str) -> set[str]:
    """The roles that the question asks for in so many words, as it might name a file."""
    found = re.findall(
        r"\b(?:which|in the|do the|does the|to the) (doc|test|changelog|readme|example)(?:s|umentation)?\b",
        question.lower(),
    )
    return {"docs" if role == "doc" else role for role in found}


def role_weights(question: str) -> dict[str, float]:
    pointed = pointed_roles(question)
    return {
        role.name: max(POINTED_WEIGHT, role.weight * 1.25) if role.name in pointed else role.weight
        for role in ROLES
    }
