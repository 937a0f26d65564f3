"""Drafts with a planted fault and right drafts, each for one of the evaluation's questions."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from ..answers.dataset import Half, Question, load_questions

FAULTS = ("changed_number", "neighbour_value", "invented_name", "command_never_ran", "false_yes")
RIGHT = ("reference", "reworded", "suggested_code", "arithmetic", "general_knowledge")


@dataclass(frozen=True)
class Case:
    question: Question
    kind: str
    text: str

    @property
    def faulty(self) -> bool:
        return self.kind in FAULTS


def load_cases(half: Half) -> list[Case]:
    questions = {question.id: question for question in load_questions(half)}
    path = Path(__file__).parent / "drafts" / half / "drafts.toml"
    written = tomllib.loads(path.read_text(encoding="utf-8"))["drafts"]
    return [
        *(Case(questions[draft["question"]], draft["kind"], draft["text"]) for draft in written),
        *(Case(question, "reference", question.answer) for question in questions.values()),
    ]
