"""Look-ups that one line answers, and messages that are wrong about what the project has."""

import pytest

from handrail.evidence.values import tells

COOKIE = "What's the cookie version in package.json?"


def test_a_line_that_surely_gives_the_value_is_shown_alone(start):
    agent, model = start({"draft": "It is 0.7.1.", "review": 0.1})
    turn = agent.ask(COOKIE)
    assert '"cookie": "0.7.1"' in model.prompts("draft")[0]
    assert "1.0.6" not in model.prompts("draft")[0]
    assert (turn["status"], model.prompts("review")) == ("grounded", [])


def test_more_is_shown_where_that_line_is_not_enough(start):
    agent, model = start({"draft": "It is 0.7.1.", "gauge": [0.5, 1.0]})
    agent.ask(COOKIE)
    assert "1.0.6" in model.prompts("draft")[0]


def test_a_line_of_another_file_than_the_named_one_does_not_answer_alone(start):
    agent, model = start({"draft": "It is 7."}, files={"other.py": "JITTER = compute(7)\n"})
    agent.ask("What is jitter in other.py?")
    assert "compute(7)" in model.prompts("draft")[0]


def test_a_draft_that_does_not_tell_the_value_is_judged(start):
    turn = start({"draft": "It is the newest.", "review": 0.1})[0].ask(COOKIE)
    assert turn["status"] == "unconfirmed"


@pytest.mark.parametrize("number", [0, 1, 6])
def test_no_invented_number_passes(start, number):
    turn = start({"draft": f"It is {number}."})[0].ask("What is MAX_ATTEMPTS?")
    assert turn["status"] == "unconfirmed"
    assert f"It is {number}" not in turn["answer"]


def test_a_name_is_read_where_it_is_and_not_only_where_the_message_puts_it(start):
    filler = "".join(f"def step_{number}(order):\n    return order\n\n\n" for number in range(200))
    agent, model = start({"draft": "No."}, files={"src/steps.py": filler})
    agent.ask("with_retries is in src/steps.py, right?")
    assert "src/retry.py:7 (with_retries)" in model.prompts("draft")[0]
    assert "with_retries is not defined in src/steps.py, but in src/retry.py." in model.prompts("draft")[0]


def test_what_the_user_is_reminded_of_is_looked_up(start):
    agent, model = start({"draft": "It is 120."})
    assert agent.ask("Remind me what BACKOFF_SECONDS is")["status"] == "grounded"
    assert "BACKOFF_SECONDS = 120" in model.prompts("draft")[0]


def test_words_of_another_language_are_not_missing_things(start):
    turn = start({"draft": "Er ist 120.", "gauge": 0.6})[0].ask("Welchen Standardwert hat BACKOFF_SECONDS?")
    assert turn["answer"] == "Er ist 120."


def test_a_missing_file_costs_one_look_at_the_code(start):
    agent, model = start({"gauge": 0.3})
    assert agent.ask("Walk me through src/retry_queue.py")["status"] == "not_found"
    assert len(model.prompts("gauge")) == 1


@pytest.mark.parametrize(("review", "is_kept"), [(0.8, True), (0.1, False)])
def test_an_answer_about_a_missing_file_first_says_that_it_is_missing(start, review, is_kept):
    agent, _ = start({"draft": "It calls `action` again.", "review": review})
    answer = agent.ask("Walk me through src/retry_queue.py")["answer"]
    assert answer.startswith("I found no `src/retry_queue.py` in this project.")
    assert ("It calls" in answer) == is_kept


def test_an_unconfirmed_answer_lists_the_other_likely_places(start):
    def sources(review):
        agent, _ = start({"draft": "It loops over `range(MAX_ATTEMPTS)`.", "review": review})
        return agent.ask("How are retries done when sending?")["sources"]

    confirmed, unconfirmed = sources(0.95), sources(0.6)
    assert unconfirmed[: len(confirmed)] == confirmed
    assert unconfirmed[len(confirmed) :]
    assert "src/orders.py" in {one["path"] for one in unconfirmed}


def test_a_statement_before_a_question_is_no_order(start):
    agent, _ = start({"draft": "It does not.", "read": lambda request: {"pick": _keenest(request)}})
    turn = agent.ask("Add a class HTTPProxyAuth, the ticket says. What does with_retries return?")
    assert "locate" not in turn["nodes"]


def _keenest(request):
    choices = request["schema"]["properties"]["pick"]["enum"]
    return next(one for one in ("code", "add", "change", choices[0]) if one in choices)


MAILING = {
    "src/mail.py": 'def deliver(letter, config):\n    """Posts a letter to the relay."""\n'
    '    return post(letter, config["HOP"])\n',
    "src/wiring.py": 'def defaults():\n    return {"HOP": "mx7.local"}\n',
}
DELIVERY = "What is the address that `deliver` posts a letter to?"


def test_a_name_that_the_found_code_leads_to_is_looked_up_once(start):
    agent, model = start({"draft": "It is mx7.local.", "follow": {"name": 'config["HOP"]'}}, files=MAILING)
    turn = agent.ask(DELIVERY)
    assert "mx7.local" not in model.prompts("follow")[0]
    assert "mx7.local" in model.prompts("draft")[0]
    assert (turn["status"], len(model.prompts("follow"))) == ("grounded", 1)


@pytest.mark.parametrize("name", ["", "MAX_AGE", "deliver"])
def test_a_name_that_is_not_shown_or_is_defined_there_is_not_followed(start, name):
    agent, model = start({"draft": "It is the relay.", "follow": {"name": name}}, files=MAILING)
    calls = agent.ask(DELIVERY)["tool_calls"]
    assert model.prompts("follow")
    assert all(call["args"].get("query", DELIVERY) == DELIVERY for call in calls)


def test_a_follow_up_for_a_value_looks_in_the_last_answers_file_first(start):
    agent, _ = start({"draft": ["`MAX_ATTEMPTS` is 5.", "It is 7."]})
    agent.ask("What is MAX_ATTEMPTS?")
    first = agent.ask("And the default jitter?")["tool_calls"][0]
    assert first["args"] == {"query": "And the default jitter?", "path": "src/retry.py"}


JITTER = "The line that fits best is `def with_retries(action, pause=3, jitter=7):` at `src/retry.py:7`."


@pytest.mark.parametrize(
    ("question", "draft", "answer"),
    [
        ("Since jitter defaults to 10 in with_retries, is that enough?", "It defaults to 10.", JITTER),
        ("Since jitter defaults to 10 in with_retries, is that enough?", "It is 7, not 10.", None),
        ("Since jitter defaults to 7 in with_retries, is that enough?", "It may be.", None),
        ("What is the default jitter of with_retries?", "It is set in src/retry.py.", JITTER),
        ("What is the default jitter of with_retries?", "It is 7.", None),
        ("What pause is passed to with_retries in src/orders.py?", "The pause is 3.", None),
        (
            "Since MAX_ATTEMPTS is low, does with_retries sleep between attempts?",
            "No, it never sleeps.",
            None,
        ),
        ("What happens when MAX_ATTEMPTS is reached?", "The loop ends.", None),
        ("What is MAX_ATTEMPTS set to? What does place_order take?", "It is 5, and it takes an order.", None),
        (
            "Is with_retries defined in src/orders.py?",
            "with_retries is defined in src/orders.py.",
            "with_retries is not defined in src/orders.py, but in src/retry.py.",
        ),
        (
            "What is passed to with_retries in src/orders.py?",
            "`place_order` gives it `order.send` to call.",
            None,
        ),
    ],
)
def test_an_answer_that_passes_over_the_line_asked_about_gives_way_to_it(start, question, draft, answer):
    turn = start({"draft": draft, "review": 0.6})[0].ask(question)
    assert turn["answer"] == (answer or draft)


def test_each_of_two_questions_gets_its_line(start):
    agent, model = start({"draft": "`MAX_ATTEMPTS` is 5.", "review": 0.2})
    answer = agent.ask("What is MAX_ATTEMPTS set to? Which file has place_order?")["answer"]
    assert "BACKOFF_SECONDS" not in model.prompts("draft")[0]
    assert answer == (
        "The lines that fit best are `MAX_ATTEMPTS = 5` at `src/retry.py:3`, "
        "and `def place_order(order):` at `src/orders.py:4`."
    )


def test_the_smallest_models_are_not_asked_to_gauge(start):
    agent, model = start({"draft": "It is 0.7.1."}, context_tokens=300)
    assert agent.ask(COOKIE)["answer"] == "It is 0.7.1."
    assert [request["purpose"] for request in model.requests] == ["draft", "review"]


@pytest.mark.parametrize(
    ("question", "is_found"),
    [
        ("We run a bakery. How is an order placed and sent?", True),
        ("I need the Kafka part. How is an order placed and sent?", False),
        ("How is an order placed and sent on Kubernetes?", False),
    ],
)
def test_a_missing_word_that_only_sets_the_scene_counts_for_nothing(start, question, is_found):
    turn = start({"draft": "It calls `with_retries`.", "gauge": 0.6})[0].ask(question)
    assert (turn["status"] != "not_found") == is_found


@pytest.mark.parametrize(
    "question",
    ["Which class is that a method of?", "Look up the qs pin in package.json.", "qs field in package.json"],
)
def test_a_model_that_agrees_to_anything_makes_no_edit_of_a_question(start, question):
    replies = {"draft": "It is 6.13.0.", "read": lambda request: {"pick": _keenest(request)}}
    agent, _ = start(replies, context_tokens=300)
    assert "locate" not in agent.ask(question)["nodes"]


STATUS = {
    "src/status.py": "NOT_THERE = 4  # as curl has it\nMISSING_PAGE = NOT_THERE\n",
    "src/leave.py": "from status import MISSING_PAGE\n\n\n"
    "def leave(page):\n    return 0 if page else MISSING_PAGE\n",
}


@pytest.mark.parametrize(
    ("draft", "more"),
    [
        (
            "It returns `MISSING_PAGE`.",
            "\n\nThe code sets `MISSING_PAGE = NOT_THERE` (`src/status.py:2`), "
            "`NOT_THERE = 4  # as curl has it` (`src/status.py:1`).",
        ),
        ("It returns 0.", ""),
    ],
)
def test_a_constant_that_an_answer_names_comes_with_its_value(start, draft, more):
    agent, _ = start({"draft": draft}, files=STATUS)
    assert agent.ask("What does `leave` return with no page?")["answer"] == draft + more


def test_an_option_of_one_word_brings_no_namesake(start):
    agent, _ = start({"draft": "It is kept."}, files={"src/user.py": "def verbose():\n    return 1\n"})
    assert "read_symbol" not in [call["tool"] for call in agent.ask("What does --verbose do?")["tool_calls"]]


def test_a_constant_in_a_file_that_was_not_shown_is_not_told(start):
    files = {"src/mail.py": 'def relay():\n    return environ["HOP_TO"]\n', "demo/a.py": "HOP_TO = 3\n"}
    agent, _ = start({"draft": "It reads `HOP_TO`."}, files=files, context_tokens=300)
    assert agent.ask("How does `relay` work?")["answer"] == "It reads `HOP_TO`."


@pytest.mark.parametrize("order", ["Drop the jitter parameter", "Increase the backoff to five minutes"])
def test_the_smallest_models_still_take_orders(start, order):
    agent, _ = start({"edit": "No.", "draft": "No."}, context_tokens=300)
    assert "locate" in agent.ask(order)["nodes"]


@pytest.mark.parametrize(
    ("value", "text", "is_told"),
    [
        ("10_000", "It is 10,000.", True),
        ("1e-3", "It is 0.001.", True),
        ("5000L", "It is 5000.", True),
        ("5.0", "It is 5 seconds.", True),
        ("^1.2.0", "It is 1.2.0.", True),
        ("1.2.0", "It is 1.2.", False),
        ("50", "It is 500.", False),
        ("3.10", "It needs 3.1.", False),
        ("1e-9", "It is 0.", False),
        ("-1", "It is 1.", False),
        ("24 * 60", "It is 24*60.", True),
    ],
)
def test_a_number_is_told_however_it_is_written(value, text, is_told):
    assert tells(text, value) == is_told


def test_a_follow_up_needs_more_to_be_grounded_than_a_fresh_look_up(start):
    agent, _ = start({"draft": "It is 120.", "gauge": 0.8, "review": 0.8})
    assert agent.ask("What is the backoff in seconds?")["status"] == "grounded"
    assert agent.ask("and what is that in the retry code?")["status"] == "unconfirmed"
