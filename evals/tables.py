"""Figures as Markdown."""

from collections.abc import Iterable, Sequence


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def share(outcomes: Iterable[bool]) -> str:
    """Such as `75% (3/4)`."""
    known = list(outcomes)
    return f"{sum(known) / len(known):.0%} ({sum(known)}/{len(known)})" if known else "not run"
