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
    ("example", r"^(examples?|samples?|demos?|docs?|docs_src|bench|benchmarks?|perf|playground|contrib)/"),
    ("test", rf"(^|/)({_TEST_FOLDERS}|__mocks__)/"),
    ("test", r"(^|/)(test_[^/]*|conftest|tests?)\.\w+$|[._-](test|spec|test-d|cy)\.\w+$"),
    ("tooling", r"^(scripts?|tools|build|tasks|ci)/|(^|/)\.[^/]|\.(config|conf|stories|setup)\.\w+$"),
    ("tooling", r"(?i)^(setup|noxfile|fabfile|hatch_build|gulpfile|gruntfile|setupTests)\.\w+$"),
]
_PATTERNS: list[tuple[Role, re.Pattern[str]]] = [(role, re.compile(pattern)) for role, pattern in _ROLES]


def role_of(path: str) -> Role:
    return next((role for role, pattern in _PATTERNS if pattern.search(path)), "product")
