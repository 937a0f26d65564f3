"""Small phrases for findings."""

from collections.abc import Iterable

from ...core.text import clip, fence_for


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split()), limit)


def code(text: str, limit: int = 200) -> str:
    """A project's own text as a Markdown code span that it cannot break out of."""
    shown = one_line(text, limit)
    fence = fence_for(shown, 1)
    return f"{fence} {shown} {fence}" if "`" in shown else f"`{shown}`"


def listed(phrases: Iterable[str], limit: int, separator: str = ", ") -> str:
    everything = list(phrases)
    shown = everything if len(everything) <= limit + 1 else everything[:limit]
    left = len(everything) - len(shown)
    return separator.join(shown) + (f" and {left:,} more" if left else "")


def entry_point(target: str, command: str) -> str:
    return f"{code(target, 80)} (command {code(command, 40)})"
