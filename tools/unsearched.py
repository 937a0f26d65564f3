"""The parts of a project that were not looked into. While there are any, nothing is absent or unused."""

from ..core.text import clip, printable

_MOST_NAMED = 5


class Unsearched:
    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}
        """By path. A folder's path ends with a slash."""

    def __bool__(self) -> bool:
        return bool(self.reasons)

    def add(self, path: str, reason: str) -> None:
        self.reasons.setdefault(path, reason)

    def notes(self) -> list[str]:
        """One sentence for each reason."""
        by_reason: dict[str, list[str]] = {}
        for path, reason in self.reasons.items():
            by_reason.setdefault(reason, []).append(path)
        return [f"Not searched: {_named(paths)} ({reason})." for reason, paths in by_reason.items()]


def _named(paths: list[str]) -> str:
    named = ", ".join(clip(printable(path).replace("\n", " "), 100) for path in paths[:_MOST_NAMED])
    return f"{named} and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else named
