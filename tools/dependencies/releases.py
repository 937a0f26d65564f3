"""What is known of the exact releases that a package has installed or locked."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Release:
    version: str = ""
    needs: dict[str, str] = field(default_factory=dict[str, str])
    """Ranges that the project's own packages must meet: peers in npm, all requirements in Python."""
    can_use: set[str] = field(default_factory=set[str])
    """Further packages that it works with when they are there."""
    modules: set[str] = field(default_factory=set[str])
    commands: set[str] = field(default_factory=set[str])


@dataclass(frozen=True)
class Releases:
    """An environment or a lock file."""

    path: str
    find: Callable[[str], Release | None]
    """Takes a package's name, spelled as `Package.key` gives it."""
    markers: dict[str, str] = field(default_factory=dict[str, str])
    """What a Python environment says of its interpreter."""
    provider: Callable[[str], str | None] = lambda _module: None
    """The installed package that holds a Python module."""
