"""What every set of questions shares: a question on a published project, and how a set is sampled."""

import tomllib
from pathlib import Path
from typing import Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict

from ..downloads import fetch

Half = Literal["tuning", "test"]
HALVES: tuple[Half, ...] = get_args(Half)
SEED = 7


class Lines(BaseModel):
    """A range of lines, both ends included, and a few characters that stand in it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    first: int
    last: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.first}-{self.last}"

    def of(self, file_text: str) -> list[str]:
        return file_text.split("\n")[self.first - 1 : self.last]


class Asked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    package: str
    kind: str
    question: str
    earlier: tuple[str, ...] = ()
    """The turns before this one. Each system answers them itself."""
    answer: str
    """A short right answer."""
    absent: str | None = None
    """For something absent: a pattern that no path or text of the project holds."""

    @property
    def root(self) -> Path:
        """The unpacked project, downloaded on first use."""
        return fetch(self.package)


Labelled = TypeVar("Labelled", bound=Asked)


def read_questions(folder: Path, shape: type[Labelled]) -> list[Labelled]:
    questions: list[Labelled] = []
    for path in sorted(folder.glob("*.toml")):
        project = tomllib.loads(path.read_text(encoding="utf-8"))
        questions += [shape(package=project["package"], **entry) for entry in project["questions"]]
    return questions
