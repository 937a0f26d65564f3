"""The look-up questions and their labels, read from `questions/HALF/PROJECT.toml`."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from .asked import HALVES, SEED, Asked, Half, Lines, read_questions

__all__ = ["HALVES", "KINDS", "SEED", "Half", "Place", "Question", "load_questions"]

KINDS = (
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
)


class Place(BaseModel):
    """A line that the answer rests on, and a few characters that stand on it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    line: int
    text: str


class Question(Asked):
    accept: tuple[str, ...] = ()
    """Patterns that a right answer holds, all of them, as whole words in any case."""
    forbid: tuple[str, ...] = ()
    """Patterns that a right answer does not assert. It may deny them."""
    gold: tuple[Place, ...] = ()

    def deciding_lines(self) -> tuple[Lines, ...]:
        return tuple(Lines(path=at.path, first=at.line, last=at.line, text=at.text) for at in self.gold)


def load_questions(half: Half) -> list[Question]:
    return read_questions(Path(__file__).parent / "questions" / half, Question, f"Look-ups, {half} half")
