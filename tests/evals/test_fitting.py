"""The fits behind search and topics, on small invented data."""

import tomllib

import numpy as np
import pytest

from evals import topics
from evals.ranking import examples, fitting
from evals.ranking.queries import Labelled
from handrail.tools.search.fitted import fitted
from handrail.tools.search_project import search_project
from support.file_tools import context_for

NAMES = ["cache", "queue", "mail", "pool"]
FILES = {
    **{f"src/{name}.py": f"{name}_port = {at + 2}0\n" for at, name in enumerate(NAMES)},
    "docs/ports.md": "".join(f"The {name} port can be changed.\n" for name in NAMES),
}


@pytest.fixture
def example(project, monkeypatch):
    root = project(FILES)
    monkeypatch.setattr(examples, "fetch", lambda package: root)
    return lambda name, *line: examples.example_of(Labelled("", "value", f"{name} port", frozenset([line])))


def test_the_fit_scores_lines_as_search_does(project, example):
    one = example("cache", "src/cache.py", 1)
    chances = dict(zip(one.lines, fitting.chances(fitting.scores_of(one, fitted())), strict=True))
    leads = search_project(context_for(project()), "cache port")["search"]["leads"]
    assert len(leads) > 1
    for lead in leads:
        assert lead["chance"] == pytest.approx(chances[lead["path"], lead["line"]], abs=0.002)


@pytest.mark.parametrize("in_docs", [True, False])
def test_the_fit_learns_what_is_labelled_and_carries_it_over(example, in_docs):
    *seen, unseen = [
        example(name, *(("docs/ports.md", at + 1) if in_docs else (f"src/{name}.py", 1)))
        for at, name in enumerate(NAMES)
    ]
    weights = tomllib.loads(fitting.as_toml(fitting.fit(seen * 20), "command"))
    assert unseen.right[np.argmax(fitting.scores_of(unseen, weights))]


def test_topics_are_learned_from_their_clues():
    clues = {
        "project": {"lacks_a_word": 0, "ours": 1},
        "absent": {"lacks_a_word": 1, "ours": 1},
        "general": {"lacks_a_word": 1, "worldly": 1},
    }
    weights = topics.fit([(topics.Message("", topic, ""), one) for topic, one in clues.items()] * 20)
    assert {topic: topics.taken_for(one, weights) for topic, one in clues.items()} == {
        one: one for one in clues
    }
