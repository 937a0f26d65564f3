import pytest

from support.scripted import ScriptedModel

PORT = "Which port does the cache use in services.toml?"
WORDY = "What does with_retries do?"
VAGUE = "It runs the action in a range of attempts."
RETRY = {"verdict": "RETRY", "sentence": 1, "feedback": "It is wrong."}


def first_review(start, question, draft, **settings):
    agent, _ = start({"draft": draft}, review="checks", **settings)
    return agent.ask(question)["reviews"][0]


@pytest.mark.parametrize(
    ("question", "draft", "feedback"),
    [
        (PORT, "The cache uses port 6379.", "6379"),
        (PORT, "The cache uses port 2525.", "6380"),
        (PORT, "2525", "6380"),
        (PORT, "The cache uses a port.", "6380"),
        ("Which version of cookie is in package.json?", "It is 1.0.6.", "0.7.1"),
        ("Which version of qs is in package.json?", "It is 2.1.0.", "6.13.0"),
        ("What is the default pause of with_retries?", "It is 7.", "pause is 3"),
        ("Where is with_retries defined?", "In src/helpers.py.", "src/helpers.py"),
        ("Where is with_retries defined?", "In src/orders.py.", "src/retry.py"),
        (WORDY, "It calls `sleep_between` after each action.", "sleep_between"),
        (WORDY, "It is this:\n```python\nwhile True: action()\n```", "while True"),
        ("What is MAX_ATTEMPTS?", "It is 5. I ran the tests and they pass.", "No command"),
        ("Is MAX_ATTEMPTS 9?", "Yes.", "MAX_ATTEMPTS is 5"),
        ("Why is MAX_ATTEMPTS 9?", "MAX_ATTEMPTS is 9 to limit the action.", "MAX_ATTEMPTS is 5"),
        ("Is with_retries defined in orders.py?", "Yes, it is.", "src/retry.py"),
        ("The cache scheme is https, right?", "Yes.", "scheme is http"),
        ("What is MAX_ATTEMPTS, and what is BACKOFF_SECONDS?", "MAX_ATTEMPTS is 5.", "BACKOFF_SECONDS"),
        (PORT, "The cache does not use port 6380.", "6380"),
        (PORT, "You should use port 6379.", "6379"),
        ("Which port does the shop use?", "It uses port 6380.", "belongs to [cache]"),
        ("Is the mail enabled?", "Yes, it is.", "enabled is false"),
        (WORDY, "It calls `action`. It typically waits, in lib/backoff.py.", "lib/backoff.py"),
        (PORT, "It is 6380. I started the cache and connected to it.", "No command"),
        (WORDY, "It stores each action in state/tries.db.", "state/tries.db"),
        (PORT, "", "finish it"),
    ],
)
def test_the_checks_reject(start, question, draft, feedback):
    review = first_review(start, question, draft)
    assert (review["verdict"], review["by"]) == ("RETRY", "checks")
    assert feedback in review["feedback"]


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        (PORT, "6380"),
        (PORT, "The cache uses port 6,380, and mail uses 2525."),
        (PORT, "Port 6380. You could move it to 7000 with `cache.set_port(7000)`."),
        (PORT, "Port 6380. In general, Redis listens on 6379."),
        ("What is BACKOFF_SECONDS?", "It is 120 seconds, which is 2 minutes."),
        ("Is MAX_ATTEMPTS 9?", "No, it is 5, not 9."),
        ("Can I set MAX_ATTEMPTS to 10?", "Yes, edit it in src/retry.py, where it is 5."),
        ("How many dependencies are in package.json?", "There are 3 dependencies."),
        ("How do I run the tests?", "Run `npm test`, which runs `mocha`."),
        (WORDY, 'It is a "retry loop" around `action`, with no `try/except`.'),
        (WORDY, "It repeats the action:\n```python\nfor _ in range(MAX_ATTEMPTS):  # five times\n```"),
        (WORDY, "It goes like this:\n1. `pause` is 3.\n2. `action` is called."),
        (PORT, "I searched the file and noticed port 6380."),
        ("Why is MAX_ATTEMPTS 9, when I have 12 servers?", "It is not 9 but 5, also for 12 servers."),
        ("Is MAX_ATTEMPTS 5?", "Yes, it is 5."),
        ("Where is with_retries used?", "In `place_order`, in src/orders.py."),
        ("How can I improve with_retries?", "Wait after the action:\n```python\ntime.sleep(pause * 2)\n```"),
    ],
)
def test_the_checks_accept(start, question, draft):
    assert first_review(start, question, draft) == {"verdict": "OK", "by": "checks", "feedback": ""}


def test_a_files_name_does_not_make_all_of_its_tables_fit(start):
    files = {"conf/queue.toml": "[queue]\nport = 5672\n\n[mail]\nport = 2525\n"}
    agent, model = start({"draft": "It uses port 5672."}, files)
    agent.ask("Which port does the queue use in conf/queue.toml?")
    assert "2525" not in model.prompts("draft")[0]


def test_feedback_reaches_the_next_draft(start):
    agent, model = start({"draft": ["It uses port 6379.", "It uses port 6380."]})
    turn = agent.ask(PORT)
    assert turn["reviews"][0]["feedback"] in model.prompts("draft")[1]
    assert (turn["answer"], turn["status"]) == ("It uses port 6380.", "grounded")


def test_a_draft_that_keeps_failing_is_not_the_answer(start):
    turn = start({"draft": "It uses port 6379."})[0].ask(PORT)
    assert turn["status"] == "unconfirmed"
    assert "6379" not in turn["answer"]
    assert "6380" in turn["answer"]


def test_a_reviewer_that_always_says_retry_is_stopped_early(start):
    turn = start({"draft": "It uses port 6380.", "review": RETRY}, review="model")[0].ask(PORT)
    assert 1 < len(turn["reviews"]) < 7
    assert "no progress" in turn["answer"]


@pytest.mark.parametrize("cap", [None, 2])
def test_the_loop_ends_at_its_cap_even_while_it_makes_progress(start, cap):
    drafts = [
        "It calls `action`, " + ", ".join(f"made_up_{n}" for n in range(left)) for left in range(12, 0, -1)
    ]
    turn = start({"draft": drafts}, max_reviews=cap)[0].ask(WORDY)
    assert len(turn["reviews"]) == (cap or 7)
    assert f"cap of {cap or 7}" in turn["answer"]


@pytest.mark.parametrize(
    ("mode", "question", "draft", "reviewers", "status"),
    [
        ("auto", PORT, "It uses port 6380.", ["checks"], "grounded"),
        ("auto", WORDY, VAGUE, ["model"], "grounded"),
        ("model", PORT, "It uses port 6380.", ["model"], "grounded"),
        ("checks", WORDY, VAGUE, ["checks"], "grounded"),
        ("off", PORT, "It uses port 1.", [], "unchecked"),
    ],
)
def test_review_modes(start, mode, question, draft, reviewers, status):
    turn = start({"draft": draft}, review=mode)[0].ask(question)
    assert ([review["by"] for review in turn["reviews"]], turn["status"]) == (reviewers, status)


def test_a_models_retry_has_to_point_at_a_sentence(start):
    agent, model = start({"draft": VAGUE, "review": {**RETRY, "sentence": 9}})
    assert agent.ask(WORDY)["status"] == "grounded"
    assert "number of a sentence" in model.prompts("review")[1]


def test_a_drafter_that_lacks_something_gets_a_new_step(start):
    drafts = ["NEED: the mail port", "It calls with_retries, and mail uses port 2525."]
    turn = start({"draft": drafts})[0].ask("Explain src/orders.py")
    assert turn["tool_calls"][-1]["args"] == {"query": "the mail port"}
    assert turn["status"] == "grounded"


def test_a_reply_that_was_cut_off_is_not_the_answer(start, monkeypatch):
    whole = ScriptedModel.complete
    monkeypatch.setattr(ScriptedModel, "complete", lambda *args: {**whole(*args), "complete": False})
    for mode in ("auto", "off"):
        turn = start({"draft": "The cause is"}, review=mode)[0].ask(WORDY)
        assert turn["status"] == "unconfirmed"
        assert "The cause is" not in turn["answer"]


@pytest.mark.parametrize(
    "draft", ["Nothing is missing.", "dayjs is unused.", "dayjs was not imported.", "The build passed."]
)
def test_findings_stand_alone_when_the_explanation_contradicts_them(start, draft):
    turn = start({"draft": draft}, {"index.js": "require('dayjs')\n"})[0].ask("/resolve-dependencies")
    assert turn["status"] == "grounded"
    assert "Missing `dayjs`" in turn["answer"]
    assert draft not in turn["answer"]


def test_one_unsupported_sentence_does_not_sink_an_explanation(start):
    good = "It calls `action` up to MAX_ATTEMPTS times. Its `pause` is 3."
    turn = start({"draft": f"{good} It logs with `log_retry`."})[0].ask(WORDY)
    assert turn["status"] == "grounded"
    assert turn["answer"] == f"{good}\n\nI left out what I could not confirm."


def test_a_look_up_keeps_its_sound_start_and_is_not_rewritten(start):
    turn = start({"draft": "The cache uses port 6380. It also listens on 9999."})[0].ask(PORT)
    assert turn["answer"].startswith("The cache uses port 6380.\n")
    assert (turn["status"], turn["usage"]["model_calls"]) == ("grounded", 1)
    assert "9999" not in turn["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "What does CanceledError inherit from?",  # Its name holds the key `canceled`.
        "Which file holds the base class of CanceledError?",
        "What is the total in count_items?",  # A local variable.
        "What is the agent?",  # Only the start of an expression.
        "What is the cache timeout?",  # Another table's key.
    ],
)
def test_code_points_at_no_chance_match(start, question):
    source = """class CanceledError(Base):
    canceled = True

agent = "shop/" + VERSION

def count_items(cart):
    total = 1
"""
    files = {"src/errors.py": source, "conf/more.toml": "[mail]\ntimeout = 30\n"}
    agent, model = start({"draft": "See above."}, files)
    agent.ask(question)
    assert "Note:" not in model.prompts("draft")[0]


@pytest.mark.parametrize(
    "claim",
    [
        "It has no dependencies.",
        "It has 3 languages.",
        "It has two scripts.",
        "Many famous banks rely on it.",
    ],
)
def test_an_analysis_adds_nothing_untrue_to_its_findings(start, claim):
    agent, model = start(
        {"draft": f"It is a small shop. {claim}"}, {"README.md": "# Shop\n\nA small shop for hats.\n"}
    )
    assert claim not in agent.ask("Analyze the project structure")["answer"]
    assert "Layout" not in model.prompts("draft")[0]
