"""The questions and their labels, read from `questions/HALF/PROJECT.toml`."""

import random
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from ..downloads import fetch

Half = Literal["tuning", "test"]
Kind = Literal[
    "value",
    "location",
    "worded",
    "two_hops",
    "two_questions",
    "follow_up",
    "false_premise",
    "absent",
    "trace",
    "general",
    "language",
]
HALVES: tuple[Half, ...] = get_args(Half)
KINDS: tuple[Kind, ...] = get_args(Kind)
SEED = 7


class Place(BaseModel):
    """A line that the answer rests on, and a few characters that stand on it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    line: int
    text: str


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    package: str
    kind: Kind
    question: str
    earlier: tuple[str, ...] = ()
    """The turns before a follow-up. Each system answers them itself."""
    answer: str
    """A short right answer."""
    accept: tuple[str, ...] = ()
    """Patterns that a right answer holds, all of them, as whole words in any case."""
    forbid: tuple[str, ...] = ()
    """Patterns that a right answer does not assert. It may deny them."""
    absent: str | None = None
    """For something absent: a pattern that no path or text of the project holds."""
    gold: tuple[Place, ...] = ()

    @property
    def root(self) -> Path:
        """The unpacked project, downloaded on first use."""
        return fetch(self.package)


def load_questions(half: Half) -> list[Question]:
    questions: list[Question] = []
    for path in sorted((Path(__file__).parent / "questions" / half).glob("*.toml")):
        project = tomllib.loads(path.read_text(encoding="utf-8"))
        questions += [Question(package=project["package"], **entry) for entry in project["questions"]]
    return questions


def stratified(questions: Sequence[Question]) -> list[Question]:
    """A seeded order in which every prefix holds the kinds in about their true shares.

    So a sample is a prefix, a larger sample holds a smaller one, and a run that stops early is still fair.
    """
    chance = random.Random(SEED)
    sizes = Counter(question.kind for question in questions)
    offsets = {kind: chance.random() for kind in KINDS}
    seen: Counter[str] = Counter()
    ranks: dict[str, float] = {}
    for question in chance.sample(list(questions), len(questions)):
        ranks[question.id] = (seen[question.kind] + offsets[question.kind]) / sizes[question.kind]
        seen[question.kind] += 1
    return sorted(questions, key=lambda question: ranks[question.id])
