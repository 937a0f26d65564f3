from itertools import pairwise

import pytest

from support.scripted import prompt_text, use

PORT = "Which port does the cache use in services.toml?"
HOW = "How does with_retries work?"
RIGHT = "It calls `action` up to 5 times."


def verdicts(turn):
    return [(review["verdict"], review["by"]) for review in turn["reviews"]]


def thinker(start, replies, **settings):
    agent, model = start(replies, context_tokens=3000, **settings)
    model.can_think = True
    return agent, model


def test_each_claim_points_at_its_lines(start):
    turn = start({"draft": "The cache uses port 6380. Mail uses 2525.", "gauge": [0.5]})[0].ask(PORT)
    lines = [[turn["sources"][at]["text"] for at in claim["sources"]] for claim in turn["claims"]]
    assert [claim["text"] for claim in turn["claims"]] == ["The cache uses port 6380.", "Mail uses 2525."]
    assert [one[0] for one in lines] == ["port = 6380", "port = 2525"]


def test_an_invented_sentence_is_dropped_and_the_rest_is_kept(start):
    draft = "It is 5. You can find it in src/evil.py, where `RETRY_LIMIT` is 99."
    turn = start({"draft": draft})[0].ask("What is MAX_ATTEMPTS?")
    assert turn["answer"] == "It is 5.\n\nI left out what I could not confirm."


def test_a_lead_in_goes_with_what_it_led_to(start):
    turn = start({"draft": f"{RIGHT} It calls these:\n- `made_up`"})[0].ask(HOW)
    assert turn["answer"] == f"{RIGHT}\n\nI left out what I could not confirm."


def test_feedback_reaches_the_next_draft(start):
    agent, model = start({"draft": ["It uses port 6379.", "It uses port 6380."]})
    turn = agent.ask(PORT)
    assert turn["reviews"][0]["feedback"] in model.prompts("draft")[1]
    assert (turn["answer"], turn["status"]) == ("It uses port 6380.", "grounded")


@pytest.mark.parametrize("draft", ["It uses port 6379.", ""])
def test_a_draft_that_keeps_failing_is_not_the_answer(start, draft):
    turn = start({"draft": draft})[0].ask(PORT)
    assert (turn["status"], len(turn["reviews"])) == ("unconfirmed", 2)
    assert "6379" not in turn["answer"]
    assert turn["sources"][0]["path"] == "conf/services.toml"


def test_the_loop_ends_at_its_cap(start):
    turn = start({"draft": "It uses port 6379."}, max_reviews=1)[0].ask(PORT)
    assert len(turn["reviews"]) == 1
    assert "cap of 1" in turn["answer"]


def test_a_doubted_answer_is_marked(start):
    turn = start({"draft": RIGHT, "review": 0.01})[0].ask(HOW)
    assert (turn["answer"], turn["status"]) == (f"Possibly: {RIGHT}", "unconfirmed")
    assert turn["claims"][0]["doubted"]


def test_a_doubted_sentence_beside_a_trusted_one_is_dropped(start):
    turn = start({"draft": f"{RIGHT} It never fails.", "review": [0.01, 0.99, 0.01]})[0].ask(HOW)
    assert (turn["answer"].split("\n")[0], turn["status"]) == (RIGHT, "grounded")


@pytest.mark.parametrize(("think", "thought"), [("auto", [False, True]), ("on", [True]), ("off", [False])])
def test_a_doubted_reading_is_tried_again_with_thinking(start, think, thought):
    agent, model = thinker(
        start, {"draft": ["It never calls `action`.", RIGHT], "review": [0.01]}, think=think
    )
    turn = agent.ask(HOW)
    assert ["think" in request for request in model.requests if request["purpose"] == "draft"] == thought
    assert (turn["answer"] == RIGHT) == (think == "auto")


def test_a_doubt_on_thin_evidence_takes_another_step(start):
    def gauge(request):
        return 0.99 if "The folder conf" in prompt_text(request) else 0.38

    replies = {"draft": RIGHT, "gauge": gauge, "select": [use("list_dir", path="conf")]}
    turn = start(replies)[0].ask(HOW)
    assert turn["tool_calls"][-1]["tool"] == "list_dir"
    assert verdicts(turn) == [("RETRY", "model"), ("OK", "model")]


@pytest.mark.parametrize(
    ("mode", "question", "reviewers", "status"),
    [
        ("auto", "What is MAX_ATTEMPTS?", ["checks"], "grounded"),
        ("auto", HOW, ["model"], "grounded"),
        ("model", "What is MAX_ATTEMPTS?", ["model"], "grounded"),
        ("checks", HOW, ["checks"], "grounded"),
        ("off", HOW, [], "unchecked"),
    ],
)
def test_the_review_modes(start, mode, question, reviewers, status):
    turn = start({"draft": "`MAX_ATTEMPTS` is 5.", "gauge": 1.0}, review=mode)[0].ask(question)
    assert ([review["by"] for review in turn["reviews"]], turn["status"]) == (reviewers, status)


def test_code_that_is_not_a_quotation_is_given_as_a_proposal(start):
    agent, _ = start({"draft": [f"{RIGHT}\n```\n{code}\n```" for code in ("action()", "time.sleep(9)")]})
    assert "Proposed code" not in agent.ask(HOW)["answer"]
    assert "Proposed code (not in the project, and not tested):\n\n```\ntime" in agent.ask(HOW)["answer"]


def test_every_call_of_a_turn_starts_with_the_evidence_of_the_one_before(start):
    agent, model = start({"draft": RIGHT, "gauge": 0.5})
    agent.ask(HOW)
    prompts = [prompt_text(request) for request in model.requests]
    assert len(prompts) >= 3
    for before, after in pairwise(prompts):
        assert after.startswith(before.rpartition("\n```")[0])


TEST = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
FAILURE = """=================================== FAILURES ===================================
_________________________________ test_double __________________________________

    def test_double():
>       assert double(2) == 4
E       assert 6 == 4

tests/test_calc.py:5: AssertionError
"""


@pytest.mark.parametrize(
    ("advice", "review", "is_warned"),
    [
        ("`double` gives 6. Write `assert double(2) == 6`.", ["yes", "no"], True),
        ("`double` gives 6. Expect that instead.", ["yes", "yes"], True),
        ("`double` multiplies by 3, so `assert double(2) == 4` fails.", ["yes", "no"], False),
    ],
)
def test_advice_that_weakens_a_test_says_so(start, advice, review, is_warned):
    files = {"calc.py": "def double(x):\n    return x * 3\n", "tests/test_calc.py": TEST}
    agent, model = start({"draft": advice, "review": review}, files, commands="never")
    turn = agent.ask("Why does this fail?", piped=FAILURE)
    assert "return x * 3" in model.prompts("draft")[0]
    assert ("weakens" in turn["answer"].partition("proposed fix")[2]) == is_warned


@pytest.mark.parametrize(("chance", "status"), [(0.6, "unconfirmed"), (0.95, "grounded")])
def test_a_diagnosis_is_grounded_only_if_the_model_is_sure_of_it(start, chance, status):
    files = {"calc.py": "def double(x):\n    return x * 3\n", "tests/test_calc.py": TEST}
    agent, _ = start({"draft": "`double` multiplies by 3.", "review": chance}, files, commands="never")
    assert agent.ask("Why does this fail?", piped=FAILURE)["status"] == status


@pytest.mark.parametrize(
    ("question", "is_own"), [("Which value did it get?", True), ("Why does this fail?", False)]
)
def test_a_question_beside_a_failure_takes_the_place_of_the_diagnosis(start, question, is_own):
    files = {"calc.py": "def double(x):\n    return x * 3\n", "tests/test_calc.py": TEST}
    agent, model = start({"draft": "It got 6."}, files, commands="never")
    turn = agent.ask(f"{FAILURE}\n{question}")
    assert turn["skill"] == "debug-error"
    assert model.prompts("draft")[0].endswith(question) == is_own
    assert ("proposed fix" in turn["answer"]) != is_own


def test_neither_a_lone_block_nor_a_lead_in_escapes_review(start):
    assert start({"draft": "```\nsleep(9)\n```", "review": 0.01})[0].ask(HOW)["status"] == "unconfirmed"
    turn = start({"draft": "Here is how:\n- It calls `made_up`."})[0].ask(HOW)
    assert (turn["status"], verdicts(turn)[0]) == ("unconfirmed", ("RETRY", "checks"))


@pytest.mark.parametrize(
    ("chance", "status"), [(0.7, "unconfirmed"), (0.95, "grounded"), ("yes", "unconfirmed")]
)
def test_reasoning_is_grounded_only_if_the_model_is_sure_of_it(start, chance, status):
    turn = start({"draft": RIGHT, "review": chance})[0].ask(HOW)
    assert (turn["answer"], turn["status"]) == (RIGHT, status)
