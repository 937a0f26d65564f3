"""Compiling a regular expression that someone else wrote. The `regex` package can time a match out."""

import math

import regex

MAX_PATTERN_CHARS = 2000
MAX_COPIES = 20_000

_REPEAT = regex.compile(r"(\)?)(?:\+|\{(\d+))")
_VERBOSE_OR_RECURSIVE = regex.compile(r"\(\?(?:[\w-]*x[\w-]*[:)]|[R\d&+]|-\d|P[>&])")


def compile_pattern(source: str, flags: int = 0) -> regex.Pattern[str]:
    """Raises `ValueError` with the reason for a pattern that cannot be used."""
    if len(source) > MAX_PATTERN_CHARS:
        raise ValueError(f"it is longer than {MAX_PATTERN_CHARS} characters")
    if _VERBOSE_OR_RECURSIVE.search(source):
        raise ValueError("verbose and recursive patterns are not supported")
    if _copies(source) > MAX_COPIES:
        raise ValueError("it repeats too much")
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None


def _copies(source: str) -> int:
    """Compiling writes each required repeat out, with no time-out. This bounds the copies made."""
    repeats = [(bool(group), int(count or 1) + 1) for group, count in _REPEAT.findall(source)]
    innermost = max((copies for of_group, copies in repeats if not of_group), default=1)
    return innermost * math.prod(copies for of_group, copies in repeats if of_group)
