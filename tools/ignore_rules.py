"""What a walk leaves out: installed packages, caches, and whatever `.gitignore` files name."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from pathspec import GitIgnoreSpec

_SKIPPED_NAMES = """
.git .hg .svn .jj node_modules bower_components .yarn .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache
__pycache__ __pypackages__ site-packages .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis
.ipynb_checkpoints .gradle .terraform .direnv
"""
SKIPPED_FOLDERS = frozenset(_SKIPPED_NAMES.split())
# A folder that holds one of these is an environment or a cache, whatever it is called.
FOLDER_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
# Matching time grows as a power of the number of wildcards, and no real rule has this many.
_MOST_WILDCARDS = 6


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    ignores: bool
    by_name: bool
    """A rule with no inner slash speaks of a name at any depth."""


class IgnoreFile:
    """One `.gitignore`. Its rules speak of paths under `folder`, which is empty or ends with a slash."""

    def __init__(self, folder: str, text: str) -> None:
        self.folder = folder
        self._rules, self._any_name, self._any_path = _compile(text)

    def verdict(self, path: str, name: str) -> bool | None:
        """True for ignored, False for brought back by a `!` rule, None where no rule speaks."""
        inner = path[len(self.folder) :]
        # Trying the rules one by one costs more than the rest of a walk, so two joint patterns go first.
        if not (self._any_name.match(name) or self._any_path.match(inner)):
            return None
        for rule in reversed(self._rules):
            subject = name if rule.by_name else inner
            match = rule.pattern.match(subject)
            # A match that ends at a folder above was settled when the walk entered that folder.
            if match and not (match.lastindex and match.end() < len(subject)):
                return rule.ignores
        return None


def is_ignored(rules: Sequence[IgnoreFile], path: str, name: str) -> bool:
    """A folder's path and name end with a slash. The innermost file that has a say decides."""
    for ignore_file in reversed(rules):
        if (verdict := ignore_file.verdict(path, name)) is not None:
            return verdict
    return False


@lru_cache(maxsize=512)
def _compile(text: str) -> tuple[list[_Rule], re.Pattern[str], re.Pattern[str]]:
    rules = [rule for line in text.split("\n") if (rule := _rule(line))]

    def joined(by_name: bool) -> re.Pattern[str]:
        return re.compile(
            "|".join(rule.pattern.pattern for rule in rules if rule.by_name == by_name) or "(?!)"
        )

    return rules, joined(True), joined(False)


def _rule(line: str) -> _Rule | None:
    if len(re.findall(r"\*+", line)) > _MOST_WILDCARDS:
        return None
    try:
        patterns = GitIgnoreSpec.from_lines([line]).patterns
    except (ValueError, re.error):  # Git passes over a malformed rule too.
        return None
    expression = cast("re.Pattern[str] | None", patterns[0].regex) if patterns else None  # pyright: ignore[reportUnknownMemberType]
    if expression is None:
        return None
    by_name = "/" not in line.rstrip().rstrip("/")
    source = re.sub(r"\(\?P<\w+>", "(", expression.pattern)
    if not source.startswith("^"):
        source = ".*" + source
    source = source.removeprefix("^(?:.+/)?") if by_name else source
    return _Rule(re.compile(source), bool(patterns[0].include), by_name)
