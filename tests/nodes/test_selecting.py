import json

import pytest

from support.scripted import plan, use

STOP = {"reason": "Done.", "use_tool": False, "tool": None, "args": {}}
READ = use("read_file", path="src/retry.py")


@pytest.fixture
def led(start):
    """A turn that the model plans and selects by itself."""

    def led(select, steps=("Find it",), draft="MAX_ATTEMPTS is 5.", files=None, **settings):
        replies = {"plan": plan(*steps), "select": select, "draft": draft}
        agent, model = start(replies, files, **{"rules": False, **settings})
        return agent.ask("How often is an action tried?"), model

    return led


def test_the_model_chains_list_search_and_read(led):
    turn, model = led([use("list_dir", path="src"), use("search_in_file", path="src", pattern="MAX"), READ])
    assert [call["tool"] for call in turn["tool_calls"]] == ["list_dir", "search_in_file", "read_file"]
    assert "orders.py\nretry.py" in model.prompts("select")[1]
    assert turn["status"] == "grounded"
    assert "Not done" not in turn["answer"]


def test_a_request_in_several_steps_is_planned_by_the_model_with_the_rules_on(start):
    long_answer = "with_retries calls the action up to MAX_ATTEMPTS times.\n\n" + "\n".join(
        f"- The {word} is in src/retry.py." for word in ["pause", "jitter", "action", "range"]
    )
    agent, _ = start({"plan": plan("Read it"), "select": [READ], "draft": long_answer})
    turn = agent.ask("Find the retry code, then explain it")
    assert turn["answer"] == long_answer
    assert [call["tool"] for call in turn["tool_calls"]] == ["search_project", "read_file"]


@pytest.mark.parametrize(
    ("bad", "feedback"),
    [
        (use("delete_everything"), "no tool named delete_everything"),
        (use("read_file", file="src/retry.py"), "Bad arguments"),
        ({**READ, "use_tool": False}, "use_tool must be"),
        ({**STOP, "use_tool": True}, "use_tool must be"),
        ({**READ, "use_tool": "yes"}, "valid boolean"),
        (json.dumps(READ)[:-12], "Invalid JSON"),
    ],
)
def test_a_bad_decision_is_refused_and_fed_back(led, bad, feedback):
    turn, model = led([bad, READ])
    assert feedback in model.prompts("select")[1]
    assert [call["tool"] for call in turn["tool_calls"]] == ["read_file"]


def test_paths_are_decoded_from_real_ones(led):
    _, model = led([READ])
    schema = next(request["schema"] for request in model.requests if request["purpose"] == "select")
    read = next(one for one in schema["anyOf"] if one["properties"]["tool"]["const"] == "read_file")
    assert "src/retry.py" in read["properties"]["args"]["properties"]["path"]["enum"]


def test_a_model_that_repeats_a_call_is_stopped_early(led):
    turn, _ = led(READ)
    assert len(turn["tool_calls"]) == 1
    assert turn["answer"].startswith("MAX_ATTEMPTS is 5.")


def test_steps_past_the_turns_cap_are_reported_as_not_done(led):
    turn, _ = led([READ], steps=["Read the code", "Read the settings"], max_turn_calls=1)
    assert "Not done: Read the settings (the turn reached its cap of 1 calls)" in turn["answer"]


def test_a_step_whose_call_failed_is_reported_as_not_done(led):
    turn, _ = led([use("read_file", path="../x"), STOP, READ], steps=["Look outside", "Read"])
    assert "Not done: Look outside (../x is outside the workspace" in turn["answer"]


def test_a_call_in_an_answers_prose_does_not_run(start):
    example = json.dumps(use("run_command", command="touch made"))
    agent, _ = start({"draft": f"For example: <tool_call>{example}</tool_call>"}, commands="always")
    turn = agent.ask("What is a tool call?")
    assert "run_command" not in [call["tool"] for call in turn["tool_calls"]]
    assert not (agent.workspace.root / "made").exists()


def test_after_a_denial_no_other_command_is_proposed(led):
    asked = []
    commands = [use("run_command", command=f"touch {name}") for name in "ab"]
    turn, model = led(commands, steps=["One", "Two"], approve=lambda request: asked.append(request) or "no")
    assert [request["action"] for request in asked] == ["touch a"]
    assert "- run_command" not in model.prompts("select")[1]
    assert "not run" in turn["answer"]


def test_an_approval_for_the_session_covers_that_exact_command(start):
    asked = []
    agent, _ = start({"draft": "Done."}, approve=lambda request: asked.append(request["action"]) or "session")
    for command in ["ls", "ls", "ls > m", "ls $(touch m)"]:
        agent.ask(f"Run `{command}`")
    assert asked == ["ls", "ls > m", "ls $(touch m)"]


@pytest.mark.parametrize(("policy", "ran"), [("always", True), ("never", False), ("ask", False)])
def test_the_policy_decides_when_nobody_can_be_asked(start, policy, ran):
    agent, _ = start({"draft": "See above."}, commands=policy)
    turn = agent.ask("Run `touch made`")
    assert (agent.workspace.root / "made").exists() == ran
    assert ("not run" in turn["answer"]) != ran


def test_a_step_that_the_model_skips_is_reported_as_not_done(led):
    turn, _ = led([STOP], steps=["Run the tests"], draft="They pass.")
    assert "Not done: Run the tests (the model chose no call for it)" in turn["answer"]
    assert turn["status"] != "grounded"


def test_the_output_of_a_command_that_the_user_typed_is_shown(start):
    turn = start({"draft": "Done."}, commands="always")[0].ask("Run `cat conf/services.toml`")
    assert "port = 2525" in turn["answer"]
