"""Look-ups that no rule can read off: what is shown, what is vouched for, and what is given instead."""

import re

import pytest

FILES = {
    "src/client.py": """from .limits import BODY_CAP


class Client(Base):
    def __init__(self, options):
        self.agent_name = options.agent_name or "shopbot"
        self.verbose = options.verbose or False

    def too_big(self, body):
        return len(body) > BODY_CAP
""",
    "src/base.py": "class Base(Root):\n    pass\n",
    "src/limits.py": "BODY_CAP = 4096\n",
    "src/pool.py": """IDLE_WAIT = 41
QUEUE_WAIT = 52
CLOSE_WAIT = 63
START_WAIT = 74
""",
}
FALLBACK = "I never set agent_name. What does it fall back to?"
VAGUE = "How long does it wait?"


def picking(text):
    """A reviewer that picks the listed line with this text."""
    return lambda request: {
        "line": int(re.search(rf"(\d)\. .*{text}", request["messages"][-1]["content"])[1])
    }


def test_a_sure_line_is_shown_alone_and_needs_one_call(start):
    agent, model = start({"draft": "It falls back to shopbot."}, FILES)
    turn = agent.ask(FALLBACK)
    assert "shopbot" in model.prompts("draft")[0] and "verbose" not in model.prompts("draft")[0]
    assert (turn["answer"], turn["status"]) == ("It falls back to shopbot.", "grounded")
    assert turn["usage"]["model_calls"] == 1


def test_with_no_sound_draft_the_line_itself_is_given(start):
    turn = start({"draft": "It falls back to `crawler`."}, FILES)[0].ask(FALLBACK)
    assert turn["status"] == "unconfirmed" and "crawler" not in turn["answer"]
    assert '`self.agent_name = options.agent_name or "shopbot"` in `src/client.py`' in turn["answer"]
    assert (turn["sources"][0]["line"], turn["usage"]["model_calls"]) == (6, 2)


def test_a_drafter_that_finds_the_line_too_little_gets_more(start):
    drafts = ["It is `crawler`.", "The files do not show that.", "It falls back to shopbot."]
    agent, model = start({"draft": drafts}, FILES)
    assert agent.ask(FALLBACK)["status"] == "grounded"
    assert "verbose" in model.prompts("draft")[2]


@pytest.mark.parametrize(
    ("draft", "added"),
    [("It is compared with BODY_CAP.", True), ("It is compared with BODY_CAP, 4096.", False)],
)
def test_an_answer_that_stops_at_a_name_gets_its_value(start, draft, added):
    answer = start({"draft": draft}, FILES)[0].ask("What is the limit in too_big?")["answer"]
    assert answer == draft + "\n\nThe code has `BODY_CAP = 4096` in `src/limits.py`." * added


def test_a_second_opinion_that_agrees_confirms_the_answer(start):
    agent, model = start({"draft": "It waits 52 seconds.", "review": picking("52")}, FILES)
    turn = agent.ask(VAGUE)
    assert (turn["answer"], turn["status"]) == ("It waits 52 seconds.", "grounded")
    assert "It waits" not in model.prompts("review")[0]


@pytest.mark.parametrize("line", [0, 1, 4])
def test_a_reviewer_that_only_guesses_confirms_nothing(start, line):
    turn = start({"draft": "It waits 52 seconds.", "review": {"line": line}}, FILES)[0].ask(VAGUE)
    assert turn["status"] == "unconfirmed" and turn["usage"]["model_calls"] == 2
    assert turn["answer"].startswith("Possibly: It waits 52 seconds.")


def test_the_checks_alone_ask_for_no_second_opinion(start):
    agent, model = start({"draft": "It waits 52 seconds."}, FILES, review="checks")
    assert (agent.ask(VAGUE)["status"], model.prompts("review")) == ("grounded", [])


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("Since verbose is on by default, how do I silence it?", "or False"),
        ("I heard agent_name defaults to 'crawler'. Why?", "shopbot"),
        ("What made them pick jest for the test script?", "mocha"),
    ],
)
def test_a_false_premise_gets_the_line_that_shows_the_truth(start, question, truth):
    turn = start({"draft": "Yes, that is so."}, FILES)[0].ask(question)
    assert truth in turn["answer"] and "Yes" not in turn["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "Since verbose is off by default, how do I turn it on?",
        "Why is BODY_CAP 4096, when I send 8000?",
        "It uses cookie under the hood, right?",
        "Why isn't verbose enabled?",
        "Why is the keeping time 3600?",
        "Why is the spooler enabled by default?",
        "Since we deploy on Heroku, what does too_big return?",
    ],
)
def test_a_true_premise_is_not_contradicted(start, question):
    files = FILES | {"src/keep.py": "KEEPING_TIME = 60 * 60\nDISABLE_SPOOLER = False\n"}
    agent, model = start({"draft": "See above."}, files)
    agent.ask(question)
    assert "Note: No" not in model.prompts("draft")[0]


@pytest.mark.parametrize(("path", "verdict"), [("src/client.py", "RETRY"), ("src/base.py", "OK")])
def test_a_parents_file_is_not_its_childs(start, path, verdict):
    turn = start({"draft": f"It is in {path}."}, FILES)[0].ask("Which file has the base class of Client?")
    assert turn["reviews"][0]["verdict"] == verdict


def test_a_question_beside_a_trace_is_answered_and_no_fix_is_proposed(start):
    files = {"src/cups.py": 'def pour(size):\n    if size > 330:\n        raise ValueError("too much")\n'}
    trace = """Traceback (most recent call last):
  File "/srv/src/cups.py", line 3, in pour
    raise ValueError("too much")
ValueError: too much
"""
    agent, model = start({"draft": "The largest size is 330."}, files)
    turn = agent.ask(f"{trace}\nwhat is the largest size that it takes")
    assert turn["answer"].endswith("The largest size is 330.") and turn["findings"]
    assert "Proposed fix" not in model.prompts("draft")[0]
    agent.ask(f"{trace}\nAny idea what the problem is?")
    assert "Proposed fix" in model.prompts("draft")[1]


@pytest.mark.parametrize("follow_up", ["ok and qs?", "Same thing for qs", "qs too?"])
def test_a_follow_up_asks_the_same_of_something_else(start, follow_up):
    agent, _ = start({"draft": ["It is 0.7.1.", "It is 6.13.0."]})
    agent.ask("Which version of cookie is in package.json?")
    turn = agent.ask(follow_up)
    assert (turn["status"], turn["sources"][0]["text"]) == ("grounded", '"qs": "6.13.0"')


def test_an_everyday_word_that_the_project_lacks_is_no_absence(start):
    agent, model = start({"draft": "It makes 5 attempts."})
    turn = agent.ask("My orders keep failing. How many attempts are honoured by default?")
    assert turn["status"] == "grounded" and "MAX_ATTEMPTS = 5" in model.prompts("draft")[0]


@pytest.mark.parametrize(("package", "path"), [("shop", "lib/till.js"), ("other", None)])
def test_a_frame_in_node_modules_is_ours_only_under_our_own_name(start, package, path):
    files = {"lib/till.js": "function open () {\n  throw new Error('jammed')\n}\n"}
    trace = f"Error: jammed\n    at open (/app/node_modules/{package}/lib/till.js:2:9)"
    assert start({"draft": "It throws."}, files)[0].ask(trace)["findings"][0]["path"] == path


def test_a_reason_for_asking_does_not_turn_a_look_up_into_a_change(start):
    agent, model = start({"draft": "In src/orders.py."})
    agent.ask("I want to change with_retries. Which file calls it?")
    assert "with_retries is used in src/orders.py" in model.prompts("draft")[0]


def test_what_a_function_raises_is_no_question_about_its_callers(start):
    files = {"src/cups.py": "def pour_tea(size):\n    if size:\n        raise Overflow()\n"}
    agent, model = start({"draft": ["In src/cups.py.", "It raises Overflow."]}, files)
    agent.ask("Where is pour_tea defined?")
    assert agent.ask("What does it raise if it is full?")["status"] == "grounded"
    assert "No searched code" not in model.prompts("draft")[1]


@pytest.mark.parametrize("value", ["/'" + "\\d" * 150 + "/", "999999999**99", "1 << 99 * 7"])
def test_an_odd_line_still_gives_an_answer(start, value):
    agent, _ = start({"draft": "It is 12345."}, {"src/odd.js": f"const ODD_SHAPE = {value}\n"})
    assert agent.ask("What is ODD_SHAPE?")["status"] == "unconfirmed"


@pytest.mark.parametrize(
    ("path", "line", "quoted"),
    [
        ("a.py", "SLICE_SIZE = 600 // 7  # A note.", "SLICE_SIZE = 600 // 7"),
        ("a.js", "const SLICE_SIZE = cut('a # b') // A note.", "const SLICE_SIZE = cut('a # b')"),
    ],
)
def test_a_quotation_loses_its_comment_and_nothing_else(start, path, line, quoted):
    turn = start({"draft": "It is `huge`."}, {path: line})[0].ask("What does SLICE_SIZE come to?")
    assert f"`{quoted}` in `{path}`" in turn["answer"]


def test_a_mistaken_first_question_does_not_hide_the_second(start):
    agent, model = start({"draft": "See above."})
    agent.ask("Why is MAX_ATTEMPTS 9? What is BACKOFF_SECONDS?")
    assert "BACKOFF_SECONDS = 120" in model.prompts("draft")[0]


def test_code_in_a_trace_is_not_the_users_question(start):
    trace = "/app/a.js:1\nconst port = cfg.port ?? 3000;\n\nTypeError: bad\n    at go (/app/a.js:1:5)"
    agent, model = start({"draft": "We need to set `cfg`."}, {"a.js": "const port = cfg.port ?? 3000;\n"})
    assert "No command" not in agent.ask(trace)["reviews"][0]["feedback"]
    assert "Proposed fix" in model.prompts("draft")[0]
