"""What every set of questions shares: a question on a published project, and how a set is sampled."""

import random
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict

from handrail.index.symbols.lookup import definition_around
from handrail.index.symbols.parsing import parse_file

from ..downloads import fetch
from .corpus import project_texts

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


def excerpt(root: Path, lines: Lines) -> str:
    """The lines under their place. A few lines say little without the name of what they stand in."""
    text = project_texts(root)[lines.path]
    around = definition_around(parse_file(lines.path, text), lines.first)
    heading = f"File {lines}, in {around.qualified}:" if around else f"File {lines}:"
    return "\n".join([heading, *lines.of(text)])


class Asked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    suite: str = ""
    """The set and its half, which are reported apart from all others."""
    package: str
    kind: str
    question: str
    earlier: tuple[str, ...] = ()
    """The turns before this one. Each system answers them itself."""
    answer: str
    """A short right answer."""
    facts: tuple[str, ...] = ()
    """For a grader: what a right answer states, all of it, in any words."""
    absent: str | None = None
    """For something absent: a pattern that no path or text of the project holds."""

    @property
    def root(self) -> Path:
        """The unpacked project, downloaded on first use."""
        return fetch(self.package)

    def deciding_lines(self) -> tuple[Lines, ...]:
        return ()

    def deciding_excerpts(self) -> list[str] | None:
        """All that a reader needs in order to answer. None where nobody has labelled that."""
        return [excerpt(self.root, lines) for lines in self.deciding_lines()]


Labelled = TypeVar("Labelled", bound=Asked)


def read_questions(folder: Path, shape: type[Labelled], suite: str) -> list[Labelled]:
    questions: list[Labelled] = []
    for path in sorted(folder.glob("*.toml")):
        project = tomllib.loads(path.read_text(encoding="utf-8"))
        questions += [
            shape(suite=suite, package=project["package"], **entry) for entry in project["questions"]
        ]
    return questions


def stratified(questions: Sequence[Labelled], kinds: Sequence[str]) -> list[Labelled]:
    """A seeded order in which every prefix holds the kinds in about their true shares.

    So a sample is a prefix, a larger sample holds a smaller one, and a run that stops early is still fair.
    """
    chance = random.Random(SEED)
    sizes = Counter(question.kind for question in questions)
    offsets = {kind: chance.random() for kind in kinds}
    seen: Counter[str] = Counter()
    ranks: dict[str, float] = {}
    for question in chance.sample(list(questions), len(questions)):
        ranks[question.id] = (seen[question.kind] + offsets[question.kind]) / sizes[question.kind]
        seen[question.kind] += 1
    return sorted(questions, key=lambda question: ranks[question.id])
