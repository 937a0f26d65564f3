"""How well a message with no identifier is told to be about the project, something absent, or the world.

python -m evals.topics [--write]
"""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import click
import numpy as np

from handrail.core.settings import Settings
from handrail.nodes.known import ABSENT_AT_ONCE
from handrail.nodes.question import Question
from handrail.nodes.topic import GENERAL, TOPICS, WEIGHTS_FILE, Topic, absent_subjects
from handrail.tools.search.fitted import weighed
from handrail.tools.search_project import search_project
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from .answers.dataset import load_questions
from .downloads import fetch
from .options import plain_errors
from .ranking.examples import Table
from .ranking.fitting import FOLDS, Weights, as_toml
from .ranking.queries import QUERY_FILES
from .tables import share, table

STEPS = 3000
STEP = 0.08
PULL = 1.5
# Most labelled messages are about the project, which would make that the answer whenever in doubt.
EMPHASIS = {"project": 1.0, "absent": 1.5, "general": 2.5}


class Message(NamedTuple):
    package: str
    topic: str
    text: str


Example = tuple[Message, dict[str, float]]


def messages() -> Iterator[Message]:
    for one in load_questions("tuning"):
        if not (one.earlier or one.kind in ("trace", "false_premise")):
            yield Message(one.package, one.kind if one.kind in TOPICS else "project", one.question)
    for path in QUERY_FILES:
        project = tomllib.loads(path.read_text(encoding="utf-8"))
        for topic, key in zip(TOPICS, ("queries", "absent", "general"), strict=True):
            yield from (Message(project["package"], topic, text) for text in project[key])


def _is_weighed(question: Question) -> bool:
    return question.is_english and not (question.names or question.files)


def example_of(message: Message) -> Example:
    result = search_project(ToolContext(Workspace(fetch(message.package)), Settings()), message.text)
    question, searches = Question.of(message.text), [result["search"]] if "search" in result else []
    return message, Topic(question, result["evidence"], searches, absent_subjects(question, searches)).clues


def fit(examples: Sequence[Example]) -> Weights:
    """Logistic regression, by gradient descent with momentum."""
    clues = Table.of([clues for _, clues in examples])
    truth = np.array([[message.topic == topic for topic in TOPICS] for message, _ in examples])
    emphasis = np.array([[EMPHASIS[message.topic]] for message, _ in examples])
    weights = speed = np.zeros((len(clues.names), len(TOPICS)))
    for _ in range(STEPS):
        odds = np.exp(clues.values @ weights)
        error = (odds / odds.sum(1, keepdims=True) - truth) * emphasis
        speed = 0.9 * speed + (clues.values.T @ error + PULL * weights) / len(examples)
        weights = weights - STEP * speed
    columns = zip(TOPICS, weights.round(2).T.tolist(), strict=True)
    return {topic: dict(zip(clues.names, column, strict=True)) for topic, column in columns}


def taken_for(clues: dict[str, float], weights: Weights) -> str:
    project, absent, general = (np.exp(weighed(clues, weights[topic])) for topic in TOPICS)
    if general / (project + absent + general) >= GENERAL:
        return "general"
    return "absent" if clues["lacks_a_word"] and absent / (project + absent) >= ABSENT_AT_ONCE else "project"


def left_out(examples: Sequence[Example]) -> Iterator[tuple[Message, str]]:
    packages = sorted({message.package for message, _ in examples})
    for held_back in (packages[fold::FOLDS] for fold in range(FOLDS)):
        weights = fit([one for one in examples if one[0].package not in held_back])
        yield from ((one, taken_for(clues, weights)) for one, clues in examples if one.package in held_back)


@click.command()
@click.option("--write", is_flag=True, help="Also fit on every project, and store the weights.")
@plain_errors()
def main(write: bool) -> None:
    """Judge each project's messages with weights that were fitted on other projects. It needs no model."""
    unnamed = [one for one in messages() if _is_weighed(Question(one.text))]
    with ProcessPoolExecutor() as pool:
        examples = list(pool.map(example_of, unnamed, chunksize=20))
    outcomes = Counter((message.topic, taken) for message, taken in left_out(examples))
    rows = (
        [
            topic,
            *(
                share(taken == column for was, taken in outcomes.elements() if was == topic)
                for column in TOPICS
            ),
        ]
        for topic in TOPICS
    )
    click.echo(table(["Label", *(f"Taken for {topic}" for topic in TOPICS)], rows))
    if write:
        WEIGHTS_FILE.write_text(as_toml(fit(examples), "evals.topics"), encoding="utf-8")


if __name__ == "__main__":
    main()
