"""A candidate chunk as it stands in its file now, and a scored line of it."""

from dataclasses import dataclass
from functools import cached_property

from .chunks import Chunk
from .index import Entry
from .languages import file_ending
from .roles import PROSE_ROLES
from .weights import Matches

_SETTINGS_ENDINGS = frozenset({"ini", "cfg", "properties"})
_MANIFEST_ENDINGS = frozenset({"json", "toml", "txt", "in", "mod"})


@dataclass(frozen=True)
class Hit:
    entry: Entry
    lines: list[str]
    """Very long ones are shortened."""
    matches: list[Matches]
    """For each line."""
    context: Matches
    """What the label and the path hold."""

    @property
    def chunk(self) -> Chunk:
        return self.entry.chunk

    @property
    def head(self) -> int | None:
        return None if self.chunk.head is None else self.chunk.head - self.chunk.start

    @cached_property
    def is_list(self) -> bool:
        """Each line is a setting or a dependency that has nothing to do with its neighbours."""
        ending = file_ending(self.entry.path)
        return ending in _SETTINGS_ENDINGS or (self.entry.role == "manifest" and ending in _MANIFEST_ENDINGS)

    def is_comment(self, at: int) -> bool:
        return self.chunk.comments[at] == "#"

    def is_prose(self, at: int) -> bool:
        return self.is_comment(at) or self.entry.role in PROSE_ROLES


@dataclass(frozen=True)
class Place:
    hit: Hit
    at: int
    earnings: Matches
    """What the line earns for each concept."""
    bonus: float
    """What it earns for its traits."""
    is_setting: bool
    """The line gives a value to a key that the query names."""

    @cached_property
    def score(self) -> float:
        """In log-odds: a line with one more is e times as likely to be the answer."""
        return sum(self.earnings.values()) + self.bonus

    @property
    def line(self) -> str:
        return self.hit.lines[self.at]

    @property
    def row(self) -> int:
        """In the file, from 0."""
        return self.hit.chunk.start + self.at
