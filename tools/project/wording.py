"""Small phrases for findings."""

from collections.abc import Iterable

from ...core.text import clip


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split()), limit)


def code(text: str, limit: int = 200) -> str:
    """A project's own text as a Markdown code span that it cannot break out of."""
    return "`" + one_line(text, limit).replace("`", "'") + "`"


def listed(phrases: Iterable[str], limit: int, separator: str = ", ") -> str:
    everything = list(phrases)
    shown = everything if len(everything) <= limit + 1 else everything[:limit]
    left = len(everything) - len(shown)
    return separator.join(shown) + (f" and {left:,} more" if left else "")
