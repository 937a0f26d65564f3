"""What a file is for, told from its path within its package."""

import re
from typing import Literal

Role = Literal["product", "test", "tooling", "example", "sample", "generated"]
"""An `example` (docs and benchmarks too) is run by choice. A `sample` is test data or others' code."""

_TEST_FOLDERS = r"(?:tests?|__tests__|e2e|cypress|test-d|^(?:specs?|testing|t))"
_ROLES: list[tuple[Role, str]] = [
    ("generated", r"^(dist|out|coverage|htmlcov|target|build/lib[^/]*)/|[.-](min|bundle)\.[cm]?js$"),
    ("generated", r"(^|/)(\.(next|nuxt|svelte-kit|yarn|tox|nox|output)|[^/]*\.egg-info)/|(^|/)\.pnp\."),
    ("sample", r"(^|/)(__fixtures__|test[-_]?data|_?vendor(ed)?|third[-_]party|[^/]*\{\{[^/]*)/"),
    ("sample", rf"^(fixtures?|templates?)/|(^|/){_TEST_FOLDERS}/(.*/)?(fixtures?|data|samples?|cases)/"),
    (
        "example",
        r"^(examples?|samples?|demos?|docs?|docs_src|evals|bench|benchmarks?|perf|playground|contrib)/",
    ),
    ("test", rf"(^|/)({_TEST_FOLDERS}|__mocks__)/"),
    ("test", r"^tests?\.\w+$|(^|/)(test_[^/]*|conftest|tests)\.\w+$|[._-](test|spec|test-d|cy)\.\w+$"),
    ("tooling", r"^(scripts?|tools|build|tasks|ci)/|(^|/)\.[^/]|\.(config|conf|stories|setup)\.\w+$"),
    ("tooling", r"(?i)^(setup|noxfile|fabfile|hatch_build|gulpfile|gruntfile|setupTests)\.\w+$"),
]
_PATTERNS: list[tuple[Role, re.Pattern[str]]] = [(role, re.compile(pattern)) for role, pattern in _ROLES]


_IN_A_CASE_FOLDER = re.compile(rf"(^|/){_TEST_FOLDERS}/.+/")
_HELPER = re.compile(
    r"helper|support|util|setup|conftest|common|factor|mock|pages|__init__|[._](test|spec)\b", re.I
)
_TEST_CODE = re.compile(
    r"^[ \t]*(async )?def test|^[ \t]*(await |return )?(\w+\.)?(describe|it|test|suite|expect\w*)[.(<]"
    r"|^class \w+\(.*Test|\brequire\(.(tape?|ava|(node:)?assert(/strict)?).\)",
    re.MULTILINE,
)


def role_of(path: str) -> Role:
    for role, pattern in _PATTERNS:
        if pattern.search(path):
            return role
    return "product"


def holds_tests(text: str) -> bool:
    """Whether a Python or JavaScript file has tests in it, unlike a helper or a test's input."""
    return bool(_TEST_CODE.search(text))


def is_test_input(path: str, text: str) -> bool:
    """For a file among the tests: whether it is code that they are run on, and so may be wrong on purpose."""
    return bool(_IN_A_CASE_FOLDER.search(path)) and not (_HELPER.search(path) or holds_tests(text))
