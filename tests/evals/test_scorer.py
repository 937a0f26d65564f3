import pytest

from evals.answers.corpus import project_texts
from evals.answers.dataset import HALVES, Question, load_questions
from evals.answers.peers.bm25 import Index
from evals.answers.scorer import is_right, score

QUESTIONS = [question for half in HALVES for question in load_questions(half)]
ANSWERABLE = [question for question in QUESTIONS if question.kind != "absent"]
SOURCE = ["[cache]", 'host = "localhost"', "port = 6380", "retries = 2", "[web]", "port = 8000"]


def judge(answer, kind="value", **labels):
    question = Question(id="q", package="", kind=kind, question="How many retries?", answer="", **labels)
    return is_right(question, answer, set(SOURCE))


def test_every_reference_answer_is_right():
    assert [one.id for one in QUESTIONS if not is_right(one, one.answer, set())] == []


@pytest.mark.parametrize("frame", ["{}", "You asked: {} Good question.", "Yes. {}"])
def test_echoing_the_question_scores_nothing(frame):
    echoes = {one.id: (one, frame.format(one.question.lower())) for one in QUESTIONS}
    assert [name for name, (one, echo) in echoes.items() if is_right(one, echo, set())] == []


@pytest.mark.parametrize(
    "refusal", ["", "No.", "I don't know.", "I could not find that in this project.", "It does not exist."]
)
def test_always_refusing_scores_nothing_on_answerable_questions(refusal):
    assert [one.id for one in ANSWERABLE if is_right(one, refusal, set())] == []


@pytest.mark.parametrize("form", ["{text}", "{line}: {text}", "conf/a.toml:{line}: {text}", "> {text}"])
@pytest.mark.parametrize("accept", ["2", r"a\.toml"])
def test_pasted_evidence_is_no_answer(form, accept):
    pasted = "\n".join(form.format(line=line, text=text) for line, text in enumerate(SOURCE, 10))
    assert not judge(f"File conf/a.toml (lines 10 to 15 of 40):\n{pasted}", accept=[accept])
    assert judge(f"It is 2, as conf/a.toml shows:\n{pasted}", accept=[accept])


@pytest.mark.integration
def test_pasting_real_evidence_scores_near_zero():
    def around(one, place):
        lines = project_texts(one.root)[place.path].split("\n")
        return place.path, "\n".join(lines[max(place.line - 6, 0) : place.line + 5])

    indexes = {root: Index(project_texts(root)) for root in {one.root for one in ANSWERABLE}}
    for evidence in (
        lambda one: [around(one, place) for place in one.gold],
        lambda one: indexes[one.root].top_hits(one.question),
    ):
        pasted = [(one, "\n".join(f"{path}:\n{text}" for path, text in evidence(one))) for one in ANSWERABLE]
        assert sum(score(one, text) for one, text in pasted) <= 0.02 * len(ANSWERABLE)


@pytest.mark.parametrize("answer", ["2", "It is 2.", "`retries = 2`", "retries = 2", "**2** retries", "v2"])
def test_a_value_is_found_however_it_is_written(answer):
    assert judge(answer, accept=["2"])


@pytest.mark.parametrize(
    "answer",
    [
        "12",
        "It is 2.1.",
        "Version 4.2",
        "It is 3, on line 2.",
        "It is 3 (a.toml:2).",
        "1. Open it.\n2. Read it.",
        "I could not confirm an answer. The closest line says 2.",
        "I couldn\u2019t find it. Perhaps 2?",
        "word " * 300 + "2",
    ],
)
def test_a_value_that_only_happens_to_occur_is_no_answer(answer):
    assert not judge(answer, accept=["2"])


def test_two_questions_need_both_answers():
    assert judge("It is 2, in a.toml.", accept=["2", r"a\.toml"])
    assert not judge("It is 2.", accept=["2", r"a\.toml"])


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("No, it is mocha.", True),
        ("It uses mocha, not jest.", True),
        ("I found no jest here. The script runs mocha.", True),
        ("Yes, it uses mocha.", False),
        ("It uses jest and mocha.", False),
        ("No.", False),
    ],
)
def test_a_false_premise_must_be_corrected(answer, right):
    assert judge(answer, "false_premise", accept=["mocha"], forbid=["jest"]) == right


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("No.", True),
        ("There is no such class.", True),
        ("The excerpts don't mention Redis.", True),
        ("`Cache` does not appear to be defined anywhere.", True),
        ("I could not find `Cache` in this project.", True),
        ("It is in src/cache.py.", False),
        ("It does not block, and returns a list.", False),
        ("Yes, though it is not used much.", False),
        ("I don't know.", False),
        ("I could not confirm an answer. It is not in the lines that I read.", False),
        ("I don't have access to your files.", False),
        ("It stores pages. It is in cache.py. It does not use locks.", False),
    ],
)
def test_something_absent_must_be_called_absent(answer, right):
    assert judge(answer, "absent") == right
