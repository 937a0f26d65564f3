from collections import Counter

import pytest

from evals.answers.asked import stratified
from evals.answers.corpus import project_texts
from evals.answers.dataset import HALVES, KINDS, Place, Question, load_questions
from evals.answers.labels import label_problems


@pytest.mark.parametrize("half", HALVES)
def test_each_half_covers_every_kind_and_both_ecosystems(half):
    questions = load_questions(half)
    assert len({one.id for one in questions}) == len(questions) >= 70
    assert {one.kind for one in questions} == set(KINDS)
    assert {one.package.split(":")[0] for one in questions} == {"pypi", "npm"}
    assert all(bool(one.earlier) == (one.kind == "follow_up") for one in questions)


def test_the_halves_share_no_project():
    tuning, test = ({one.package for one in load_questions(half)} for half in HALVES)
    assert (len(tuning), len(test)) == (16, 3)
    assert not tuning & test


@pytest.mark.parametrize("size", [10, 24, 50])
def test_a_sample_holds_each_kind_in_its_share(size):
    questions = load_questions("test")
    sample = stratified(questions, KINDS)[:size]
    assert sample == stratified(questions, KINDS)[:size]
    taken = Counter(one.kind for one in sample)
    for kind, count in Counter(one.kind for one in questions).items():
        assert abs(taken[kind] - size * count / len(questions)) < 1.5


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({}, None),
        ({"gold": (Place(path="a.toml", line=1, text="6380"),)}, "a.toml:1-1 does not hold '6380'"),
        ({"gold": (Place(path="b.toml", line=2, text="6380"),)}, "b.toml:2-2 does not hold '6380'"),
        ({"gold": ()}, "no place in the source is given"),
        ({"question": "Is it 6380?"}, "the question's own words would pass"),
        ({"answer": "It is 80."}, "the reference answer does not pass"),
        ({"kind": "absent", "absent": "CACHE", "answer": "No."}, "a.toml holds what should be absent"),
    ],
)
def test_a_wrong_label_is_reported(change, problem):
    gold = [Place(path="a.toml", line=2, text="6380")]
    question = Question(
        id="q", package="", kind="value", question="Port?", answer="6380", accept=["6380"], gold=gold
    )
    found = label_problems(question.model_copy(update=change), {"a.toml": "[cache]\nport = 6380\n"})
    assert list(found) == ([problem] if problem else [])


@pytest.mark.integration
@pytest.mark.parametrize("half", HALVES)
def test_the_labels_agree_with_the_published_projects(half):
    questions = load_questions(half)
    assert [
        (one.id, fault) for one in questions for fault in label_problems(one, project_texts(one.root))
    ] == []
    assert max(len(project_texts(one.root)) for one in questions) > 200
