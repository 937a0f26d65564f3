import pytest

from handrail.core.text import estimate_tokens
from support.scripted import plan, use


def tools(turn):
    return [call["tool"] for call in turn["tool_calls"]]


def test_a_look_up_in_a_named_file_takes_one_model_call(start):
    agent, _ = start({"draft": "The cache uses port 6380."})
    turn = agent.ask("Which port does the cache use in services.toml?")
    assert turn["status"] == "grounded"
    assert turn["usage"]["model_calls"] == 1
    assert turn["sources"] == [{"path": "conf/services.toml", "line": 2, "text": "port = 6380"}]
    assert " ".join(turn["nodes"]) == "detect_skill plan select_tool execute select_tool draft review finish"


@pytest.mark.parametrize("named", ['@"my notes.txt"', "`my notes.txt`", "@NOTES", "./NOTES"])
def test_a_named_file_is_brought_in(start, named):
    agent, model = start({"draft": "It is 41."}, {"my notes.txt": "lucky = 41\n", "NOTES": "lucky = 41\n"})
    assert agent.ask(f"What is lucky in {named}?")["status"] == "grounded"
    assert "lucky = 41" in model.prompts("draft")[0]


def test_a_pinned_file_comes_into_later_turns(start):
    agent, model = start({"draft": "Be kind, always."}, {"motto.txt": "Be kind, always.\n"})
    agent.pin("motto.txt")
    agent.ask("What is the slogan?")
    assert "Be kind" in model.prompts("draft")[0]


def test_two_questions_in_one_each_get_a_search(start):
    agent, _ = start({"draft": "MAX_ATTEMPTS is 5, and place_order is in src/orders.py."})
    turn = agent.ask("What is MAX_ATTEMPTS, and where is place_order defined?")
    assert tools(turn) == ["search_project", "search_project"]
    assert turn["status"] == "grounded"


def test_a_follow_up_inherits_its_subject(start):
    agent, _ = start({"draft": ["It is in src/retry.py.", "Its default pause is 3."]})
    agent.ask("Where is with_retries defined?")
    turn = agent.ask("What is its default pause?")
    assert "with_retries" in turn["tool_calls"][0]["args"]["query"]
    assert turn["status"] == "grounded"


@pytest.mark.parametrize(
    ("message", "tool", "shown"),
    [
        ("What time is it?", "get_current_time", "UTC"),
        ("List the files in src", "list_dir", "orders.py"),
        ("What files are in this project?", "list_dir", "package.json"),
        ("Search for 'MAX_\\w+ =' in src/retry.py", "search_in_file", "MAX_ATTEMPTS = 5"),
    ],
)
def test_a_request_for_what_a_tool_prints_needs_no_model(start, message, tool, shown):
    turn = start()[0].ask(message)
    assert (tools(turn), turn["status"], turn["usage"]["model_calls"]) == ([tool], "grounded", 0)
    assert shown in turn["answer"]


@pytest.mark.parametrize("message", ["What time does the cache expire?", "List the files that handle orders"])
def test_a_question_that_only_sounds_like_one_is_searched(start, message):
    assert tools(start({"draft": "See src/orders.py."})[0].ask(message))[0] == "search_project"


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Where is cancel_order defined?", "cancel_order"),
        ("What is in src/basket.py?", "src/basket.py"),
        ("Which version of lodash does this project use?", "lodash"),
        ("How is the Kafka client configured here?", "Kafka"),
    ],
)
def test_absence_is_settled_without_the_model(start, question, named):
    turn = start()[0].ask(question)
    assert (turn["status"], turn["usage"]["model_calls"]) == ("not_found", 0)
    assert named in turn["answer"]


def test_a_search_that_skipped_a_file_proves_no_absence(start):
    agent, _ = start({"draft": "NEED: more"}, {"dump.txt": "cancel_order\n" * 800_000})
    assert agent.ask("Where is cancel_order defined?")["status"] == "unconfirmed"


@pytest.mark.parametrize(
    "question",
    [
        "What does LD_PRELOAD do?",
        "What is a closure?",
        "What is 6 times 7?",
        "What is the capital of France?",
        "How do I reverse a list?",
        "When should I use useEffect?",
        "tell me a joke",
    ],
)
def test_general_knowledge_is_not_called_absent(start, question):
    turn = start({"draft": "It is 42, as /etc/ld.so.conf shows."})[0].ask(question)
    assert (turn["status"], turn["sources"]) == ("general", [])


def test_a_general_answer_says_when_the_project_lacks_the_subject(start):
    turn = start({"draft": "It preloads libraries."})[0].ask("What does LD_PRELOAD do?")
    assert turn["answer"].startswith("This project does not mention `LD_PRELOAD`.")


def test_a_secret_file_is_not_read(start):
    agent, model = start(files={".env": "TOKEN=hunter2\n"})
    turn = agent.ask("What is in .env?")
    assert "secret" in turn["answer"]
    assert "hunter2" not in str([turn, model.requests])


def test_a_plan_that_wrongly_says_no_tools_does_not_block_the_search(start):
    agent, _ = start({"plan": plan(), "draft": "The cache uses port 6380."}, rules=False)
    agent.connect().replies["select"] = [use("read_file", path="conf/services.toml")]
    turn = agent.ask("Which port does the cache use in this project?")
    assert turn["plan"]["requires_tools"] is False
    assert [review["verdict"] for review in turn["reviews"]] == ["RETRY", "OK"]
    assert (tools(turn), turn["status"]) == (["read_file"], "grounded")


def test_a_plan_that_is_nonsense_still_gives_an_answer(start):
    agent, model = start(
        {"plan": '{"goal": "Fi', "select": [use("list_dir", path="src")], "draft": "There is orders.py."},
        rules=False,
    )
    assert agent.ask("Look around")["status"] == "grounded"
    assert len(model.prompts("plan")) == 2


def test_a_fact_at_the_top_of_a_huge_file_fits_a_small_window(start):
    files = {"notes.txt": "The launch code is 7741.\n" + "lorem ipsum dolor sit amet\n" * 4000}
    agent, model = start({"window": 2048, "draft": "The launch code is 7741."}, files)
    turn = agent.ask("Explain what notes.txt says about the launch code")
    prompt = model.prompts("draft")[0]
    assert "7741" in prompt
    assert "launch code" in prompt.rpartition("\n")[2]
    assert estimate_tokens(prompt) + model.requests[0]["max_tokens"] < 2048
    assert "Cut to fit" in turn["answer"]


def test_a_fact_deep_in_a_long_file_is_found(start):
    files = {"big.cfg": "".join(f"filler_{n} = {n}\n" for n in range(3000)) + "moon_phase = 8812\n"}
    agent, _ = start({"draft": "moon_phase is 8812."}, files)
    assert agent.ask("What is moon_phase in big.cfg?")["sources"][0]["line"] == 3001


def test_piped_text_is_evidence(start):
    agent, _ = start({"draft": "The run took 912 seconds."})
    turn = agent.ask("How long did it take?", piped="noise\n" * 5000 + "took 912 seconds\n")
    assert turn["status"] == "grounded"


@pytest.mark.parametrize(
    "message",
    [
        "I need the cache port",
        "I don't understand with_retries",
        "Where is the entry point?",
        "Explain the retry mechanism",
        "How would I add a function cancel_order to src/orders.py?",
        "What does the pause argument mean?",
        "Hi, I'm Alex. Which port does the cache use?",
    ],
)
def test_a_message_about_the_project_reaches_the_drafter_with_evidence(start, message):
    agent, model = start({"draft": "See above."})
    agent.ask(message)
    assert "```" in model.requests[1 if model.prompts("plan") else 0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("message", "command"),
    [("run the tests", "npm test"), ("git status", "git status"), ("Please run ls -la", "ls -la")],
)
def test_a_request_to_run_something_proposes_that_command(start, message, command):
    turn = start()[0].ask(message)
    assert turn["tool_calls"][-1]["args"] == {"command": command}
    assert "not run" in turn["answer"]


def test_a_plain_word_may_be_a_functions_name(start):
    agent, model = start({"draft": "In src/pay.py."}, {"src/pay.py": "def refund(order):\n    pass\n"})
    assert agent.ask("where is the refund function defined")["status"] == "grounded"
    assert "refund is defined in src/pay.py" in model.prompts("draft")[0]
