import pytest

from handrail.core.text import estimate_tokens
from support.repositories import commit
from support.scripted import plan, prompt_text, use


def takes_it_for_general(request):
    return {"pick": "explain"} if request["schema"] else "yes"


GENERAL = {"gauge": 0.01, "read": takes_it_for_general}


def tools(turn):
    return [call["tool"] for call in turn["tool_calls"]]


def test_a_look_up_in_a_named_file_takes_one_draft(start):
    agent, model = start({"draft": "The cache uses port 6380."})
    turn = agent.ask("Which port does the cache use in services.toml?")
    assert turn["status"] == "grounded"
    assert [request["purpose"] for request in model.requests] == ["gauge", "draft"]
    assert turn["sources"] == [{"path": "conf/services.toml", "line": 2, "text": "port = 6380"}]
    assert turn["nodes"][-4:] == ["select_tool", "draft", "review", "finish"]


@pytest.mark.parametrize(
    ("gauge", "review", "status"),
    [(0.95, 0.6, "unconfirmed"), (0.95, 0.8, "grounded"), (1.0, 0.1, "grounded")],
)
def test_a_look_up_is_judged_unless_its_evidence_surely_shows_it(start, gauge, review, status):
    agent, _ = start({"draft": "It takes `order`.", "gauge": gauge, "review": review})
    assert agent.ask("What is the parameter of place_order?")["status"] == status


@pytest.mark.parametrize("question", ["Where is with_retries defined?", "which file has `with_retries`"])
def test_code_says_where_a_name_is_defined(start, question):
    agent, model = start(files={"tests/fakes.py": "def with_retries(): ...\n"})
    turn = agent.ask(question)
    assert turn["answer"] == (
        "`with_retries` is defined at `src/retry.py:7`. The name is also defined at `tests/fakes.py:1`."
    )
    assert (turn["status"], model.requests) == ("grounded", [])
    assert turn["sources"][0]["text"] == "def with_retries(action, pause=3, jitter=7):"


@pytest.mark.parametrize(
    "question",
    ["Where is the pause for with_retries defined?", "Where is with_retries defined, and what does it do?"],
)
def test_a_message_that_asks_more_than_the_place_goes_to_the_model(start, question):
    assert start({"draft": "In src/retry.py."})[0].ask(question)["answer"] == "In src/retry.py."


def test_what_a_question_takes_for_granted_is_held_against_the_code(start):
    agent, model = start({"draft": "No, it is 5.", "gauge": 0.01})
    assert agent.ask("MAX_ATTEMPTS is 9 by default, isn't it?")["answer"] == "No, it is 5."
    assert "MAX_ATTEMPTS = 5" in model.prompts("draft")[0]
    assert "may be mistaken" in model.prompts("draft")[0]


def test_a_question_about_a_name_of_the_project_is_never_general_knowledge(start):
    agent, _ = start({"draft": "Anything.", **GENERAL})
    assert agent.ask("Is with_retries safe in a thread?")["status"] == "not_found"


def test_a_missing_word_does_not_hide_a_definition_that_was_named(start):
    agent, _ = start({"draft": "It takes 3.", "gauge": 0.3})
    assert agent.ask("Which pause does with_retries take, colleague?")["answer"] == "Possibly: It takes 3."


@pytest.mark.parametrize(
    "question", ["Who calls levy?", "what breaks if I remove levy", "where is levy used?"]
)
def test_a_name_that_is_a_plain_word_is_a_new_subject(start, question):
    agent, _ = start({"draft": "Yes."}, {"tax.py": "def levy(): ...\n\n\nlevy()\n"})
    agent.ask("How does with_retries work?")
    assert [(call["tool"], call["args"]) for call in agent.ask(question)["tool_calls"]] == [
        ("find_references", {"name": "levy"})
    ]


def test_the_definition_of_a_plain_word_is_found_with_no_model(start):
    files = {"tax.py": "def levy(): ...\n", "use.py": "from tax import levy\n"}
    agent, model = start({"draft": "Somewhere."}, files)
    assert agent.ask("where is levy defined?")["answer"] == "`levy` is defined at `tax.py:1`."
    assert not model.requests
    assert tools(agent.ask("where is the tariff defined?"))[0] == "search_project"


@pytest.mark.parametrize(("budget", "messages"), [(300, 4), (1800, 2)])
def test_only_the_smallest_budget_gets_a_worked_example_and_it_vouches_for_nothing(start, budget, messages):
    agent, model = start({"draft": ["It is 8.", "It is 5."]}, context_tokens=budget)
    assert agent.ask("What is MAX_ATTEMPTS?")["answer"] == "It is 5."
    assert len(model.requests[1]["messages"]) == messages


def test_a_class_comes_with_the_class_that_it_is_built_on(start):
    filler = "".join(f"\n    def step_{n}(self, code):\n        return exit({n})\n" for n in range(30))
    files = {
        "base.py": "class Misuse:\n    exit_code = 2\n",
        "bad.py": f"from base import Misuse\n\n\nclass BadFlag(Misuse):{filler}",
    }
    agent, model = start({"draft": "It is 2."}, files)
    agent.ask("Which exit code does BadFlag use?")
    assert "exit_code = 2" in model.prompts("gauge")[0]


def test_each_value_of_a_list_is_searched_for(start):
    agent, _ = start({"draft": "They are 6380 and 6.13.0."})
    turn = agent.ask("What is the cache port and which version of qs is required?")
    assert [call["args"]["query"] for call in turn["tool_calls"]] == [
        "What is the cache port",
        "which version of qs is required?",
    ]


def test_a_long_question_is_reviewed_though_it_begins_like_a_look_up(start):
    agent, _ = start({"draft": "It calls the action again.", "review": 0.7})
    turn = agent.ask(
        "What is the default value of the pause limit in the retry settings of the order service "
        "that the shop uses for its largest customers?"
    )
    assert (turn["status"], turn["reviews"][0]["by"]) == ("unconfirmed", "model")


def test_a_question_that_mentions_the_build_is_searched_for(start):
    agent, _ = start(
        {"draft": "No.", "read": lambda request: {"pick": "build"} if request["schema"] else "no"}
    )
    assert tools(agent.ask("Does it retry anything in a production build?"))[0] == "search_project"
    assert tools(agent.ask("can you build it?"))[0] == "find_command"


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


def test_each_name_brings_its_whole_definition(start):
    agent, model = start({"draft": "MAX_ATTEMPTS is 5, and place_order is in src/orders.py.", "gauge": [0.5]})
    assert agent.ask("What is MAX_ATTEMPTS, and where is place_order defined?")["status"] == "grounded"
    assert "MAX_ATTEMPTS = 5" in model.prompts("draft")[0]
    assert "def place_order(order):\n    return with_retries(order.send)" in model.prompts("draft")[0]


@pytest.mark.parametrize(
    "typed", ["read long.txt lines 1231-1270", "long.txt:1231-1270", "lines 1231 to 1270 of long.txt"]
)
def test_a_line_range_is_read_as_given(start, typed):
    agent, model = start({"draft": "Rows."}, {"long.txt": "".join(f"row {n}\n" for n in range(1, 2000))})
    agent.ask(f"no, there is a time check too. {typed}")
    assert "```\nrow 1231\n" in model.prompts("draft")[0]
    assert "row 1270\n```" in model.prompts("draft")[0]


def test_an_order_about_the_answers_form_is_not_searched_for(start):
    agent, model = start({"draft": "6380"})
    turn = agent.ask("Which port does the cache use? Answer in JSON.")
    assert turn["tool_calls"][0]["args"] == {"query": "Which port does the cache use?"}
    assert "Answer in JSON." in model.prompts("draft")[0]


def test_callers_are_listed_by_code(start):
    turn = start()[0].ask("who calls with_retries?")
    assert (tools(turn), turn["status"], turn["usage"]["model_calls"]) == (["find_references"], "grounded", 0)
    assert "src/orders.py:5" in turn["answer"]


def test_what_breaks_lists_the_callers_and_explains(start):
    agent, _ = start({"draft": "`place_order` would have to pass it."})
    turn = agent.ask("who calls with_retries and what breaks if I add a required arg?")
    assert tools(turn) == ["find_references"]
    assert "src/orders.py:5" in turn["answer"]
    assert turn["answer"].endswith("would have to pass it.")


def test_history_and_the_diff_come_from_git(start):
    agent, model = start({"draft": "It changed."})
    root = agent.workspace.root
    commit(root, message="Start the shop")
    retry = root / "src/retry.py"
    retry.write_text(retry.read_text().replace("= 120", "= 90"))
    commit(root, message="Back off sooner")
    assert "Back off sooner" in agent.ask("when and why was the backoff changed?")["answer"]
    assert agent.ask("review my uncommitted diff")["usage"]["model_calls"] == 0
    retry.write_text(retry.read_text().replace("= 5", "= 0"))
    assert tools(agent.ask("review my uncommitted diff")) == ["git_diff"]
    assert "+MAX_ATTEMPTS = 0" in model.prompts("draft")[-1]


def test_where_to_start_names_the_core_files_and_proposes_no_build(start):
    agent, _ = start({"draft": "Start with src/retry.py."})
    turn = agent.ask("just inherited this. what are the main parts and where should I start reading?")
    assert tools(turn) == ["describe_project"]
    assert "src/retry.py" in [found["path"] for found in turn["findings"] if found["kind"] == "core_file"]


def test_a_message_like_a_skills_examples_starts_it(start):
    assert start({"draft": "Fine."})[0].ask("I have missing module errors")["skill"] == "resolve-dependencies"


def test_a_follow_up_builds_on_the_last_answer_and_a_new_subject_starts_clean(start):
    agent, model = start({"draft": ["It is 3.", "It is 6380."]})
    agent.ask("Where is with_retries defined?")
    assert agent.ask("What is its default pause?")["status"] == "grounded"
    assert "pause=3" in model.prompts("draft")[0]
    assert "`with_retries` is defined at" in model.prompts("draft")[0]
    turn = agent.ask("Which port does the cache use?")
    assert [call["args"] for call in turn["tool_calls"]] == [{"query": "Which port does the cache use?"}]
    assert "is defined at" not in model.prompts("draft")[1]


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
    [("Where is cancel_order defined?", "cancel_order"), ("What is in src/basket.py?", "src/basket.py")],
)
def test_a_name_or_path_that_a_complete_search_lacks_is_not_found(start, question, named):
    agent, model = start()
    turn = agent.ask(question)
    assert (turn["status"], model.prompts("draft")) == ("not_found", [])
    assert named in turn["answer"]


def test_a_subject_that_the_code_does_not_show_is_not_found_after_another_step(start):
    agent, model = start({"gauge": 0.01})
    turn = agent.ask("How is the Kafka port configured here?")
    assert (turn["status"], len(model.prompts("select"))) == ("not_found", 1)
    assert "never mentions `Kafka`" in turn["answer"]
    assert "- run_command" not in model.prompts("select")[0]


def test_a_missing_word_proves_nothing(start):
    agent, _ = start(
        {"draft": "In `pay`, which takes 10% off."}, {"pay.py": "def pay(total):\n    return total * 0.9\n"}
    )
    assert agent.ask("Where is the discount applied to the total?")["status"] == "grounded"


def test_a_file_that_users_create_is_not_called_absent(start):
    files = {"load.py": "def load():\n    return open('config.py')\n"}
    assert (
        start({"draft": "`load` opens it."}, files)[0].ask("Where is config.py read?")["status"] == "grounded"
    )


def test_the_model_chooses_another_call_when_the_evidence_falls_short(start):
    def gauge(request):
        return 0.99 if "quiet" in prompt_text(request) else 0.01

    replies = {"gauge": gauge, "select": [use("read_file", path="build/x.cfg")], "draft": "It is 120."}
    agent, model = start(replies, {".gitignore": "build/", "build/x.cfg": "quiet = 120"})
    turn = agent.ask("How long does it rest before it goes to the mail port again?")
    assert (tools(turn), turn["status"]) == (["search_project", "read_file"], "grounded")
    assert "port = 2525" in model.prompts("select")[0]


def test_a_search_that_skipped_a_file_proves_no_absence(start):
    agent, _ = start({"gauge": 0.01}, {"dump.txt": "cancel_order\n" * 800_000})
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
    turn = start({**GENERAL, "draft": "It is 42, as /etc/ld.so.conf shows."})[0].ask(question)
    assert (turn["status"], turn["sources"]) == ("general", [])


def test_a_general_answer_says_when_the_project_lacks_the_subject(start):
    turn = start({**GENERAL, "draft": "It preloads libraries."})[0].ask("What does LD_PRELOAD do?")
    assert turn["answer"].startswith("This project does not mention `LD_PRELOAD`.")


def test_a_secret_file_is_not_read(start):
    agent, model = start(files={".env": "TOKEN=hunter2\n"})
    turn = agent.ask("What is in .env?")
    assert "secret" in turn["answer"]
    assert "hunter2" not in str([turn, model.requests])


def test_a_plan_that_wrongly_says_no_tools_does_not_block_the_search(start):
    agent, _ = start({"plan": plan(), "draft": "The cache uses port 6380."})
    turn = agent.ask("Find the cache port, then explain it")
    assert (tools(turn), turn["status"]) == (["search_project"], "grounded")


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
    assert "Question: Explain what notes.txt says about the launch code" in prompt
    assert estimate_tokens(prompt) + max(one["max_tokens"] for one in model.requests) < 2048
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
        "Explain the retry mechanism",
        "What does the pause argument mean?",
        "Hi, I'm Alex. Which port does the cache use?",
    ],
)
def test_a_message_about_the_project_reaches_the_drafter_with_evidence(start, message):
    agent, model = start({"draft": "See above."})
    agent.ask(message)
    assert "```" in model.prompts("draft")[0]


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
    assert agent.ask("how does the refund function work")["status"] == "grounded"
    assert "src/pay.py:1 (refund)" in model.prompts("draft")[0]


@pytest.mark.parametrize("question", ["who calls with_delays?", "when was with_delays added?"])
def test_a_name_that_is_not_there_gets_no_other_names_callers_or_commits(start, question):
    turn = start()[0].ask(question)
    assert (tools(turn), turn["status"], turn["findings"]) == (["search_project"], "not_found", [])


@pytest.mark.parametrize(
    "message",
    ["Don't run `touch made`", "don't run the tests", "run npm install and tell me what happens"],
)
def test_neither_a_ban_nor_prose_becomes_a_command(start, message):
    assert "run_command" not in tools(start({"draft": "Fine."}, commands="never")[0].ask(message))


@pytest.mark.parametrize("piped", ["REQUEST_ID=77", '{"filler": "' + "x y " * 6000 + '", "REQUEST_ID": 77}'])
def test_piped_text_answers_what_the_project_lacks(start, piped):
    turn = start({"draft": "It is 77."})[0].ask("What is the value of REQUEST_ID?", piped=piped)
    assert (turn["status"], turn["answer"].split("\n")[0]) == ("grounded", "It is 77.")
