import shutil

import pytest

from handrail.graph import routers
from handrail.graph.verify import verify_turn
from handrail.models.errors import PromptTooLong
from handrail.nodes import draft
from handrail.sessions.entries import entry_kind
from handrail.sessions.record import last_state
from support.agents import CACHE, PORT_ANSWER, PORT_QUESTION, Asked, chatty, commanding, records


@pytest.fixture
def record(project):
    """A look-up whose first draft Ralph rejected, with the project deleted since."""
    root = project(CACHE)
    with chatty(root, ["The cache uses port 9999.", PORT_ANSWER], session="s") as agent:
        assert agent.ask(PORT_QUESTION)["answer"] == PORT_ANSWER
    shutil.rmtree(root)
    return records("s")[0]


def keys(record, kind):
    found = [key for key in record["entries"] if entry_kind(key) == kind]
    return sorted(found, key=lambda key: int(key.split(":")[0]))


def test_a_turn_verifies_with_no_model_and_no_project(record):
    assert last_state(record)["nodes"].count("draft") == 2
    assert verify_turn(record) is None


def test_a_reworded_prompt_is_no_difference(record, monkeypatch):
    original = draft.prompt
    reworded = []

    def prompt(ledger, *sections):
        reworded.append(sections)
        return original(ledger, "Be kind.", *sections)

    monkeypatch.setattr(draft, "prompt", prompt)
    assert verify_turn(record) is None
    assert reworded


def test_a_changed_router_is_found(record, monkeypatch):
    monkeypatch.setattr(routers, "after_review", lambda _state: "OK")
    difference = verify_turn(record)
    position = last_state(record)["nodes"].index("review") + 1
    assert (difference["node"], difference["position"]) == ("finish", position)
    assert "the graph goes to finish, and the record to" in difference["summary"]


def test_a_changed_reply_is_found_at_its_node(record):
    key = [key for key in keys(record, "model") if record["entries"][key]["request"]["purpose"] == "draft"][
        -1
    ]
    record["entries"][key]["reply"]["text"] = "It uses port 6380."
    difference = verify_turn(record)
    assert (difference["node"], difference["position"]) == ("draft", int(key.split(":")[0]))
    assert "It uses port 6380." in difference["diff"]
    assert PORT_ANSWER in difference["diff"]


def test_a_changed_tool_result_is_found_where_it_enters_the_ledger(record):
    for key in keys(record, "result"):
        for evidence in record["entries"][key]["evidence"]:
            evidence["text"] = evidence["text"].replace("6380", "9999")
    assert verify_turn(record)["node"] == "select_tool"


@pytest.mark.parametrize(("field", "value"), [("answer", "Forged."), ("status", "general")])
def test_a_changed_outcome_is_found(record, field, value):
    record["entries"]["report"][field] = value
    difference = verify_turn(record)
    assert (difference["node"], difference["summary"]) == ("finish", "the answer is not the recorded one")
    assert value in difference["diff"]


def test_calling_a_turn_unfinished_hides_no_changed_answer(record):
    record["entries"]["report"]["answer"] = "Forged."
    record["stopped_in"] = "draft"
    assert verify_turn(record)["node"] == "finish"


def test_a_result_for_another_call_is_not_used(record):
    record["entries"][keys(record, "call")[0]]["args"]["path"] = "other.toml"
    difference = verify_turn(record)
    assert difference["node"] == "execute"
    assert "other.toml" in difference["diff"]


@pytest.mark.parametrize("kind", ["model", "match_skills", "permission", "call", "result"])
def test_a_missing_entry_is_a_difference(record, kind):
    key = keys(record, kind)[0]
    del record["entries"][key]
    assert verify_turn(record)["position"] == int(key.split(":")[0])


def test_an_entry_of_the_wrong_shape_is_a_difference(record):
    record["entries"][keys(record, "match_skills")[0]] = 5
    assert "cannot use what is recorded" in verify_turn(record)["summary"]


@pytest.mark.parametrize("kept", [0, 3, -1])
def test_a_record_that_lost_its_last_nodes_does_not_pass(record, kept):
    del record["visits"][kept:]
    assert verify_turn(record) is not None


def test_a_changed_approval_is_found_and_runs_nothing(project):
    root = project()
    with commanding(root, session="s", approve=Asked("no")) as agent:
        agent.ask("Run it")
    record = records("s")[0]
    assert verify_turn(record) is None
    record["entries"][keys(record, "approval")[0]]["answer"] = "once"
    assert verify_turn(record)["node"] == "approve"
    assert list(root.iterdir()) == []


def test_a_refused_prompt_is_refused_again(project):
    with chatty(project(CACHE), [PromptTooLong("Too long."), PORT_ANSWER], session="s") as agent:
        assert agent.ask(PORT_QUESTION)["answer"] == PORT_ANSWER
    assert verify_turn(records("s")[0]) is None


def test_each_part_of_a_continued_turn_verifies_under_its_own_settings(project):
    root = project(CACHE)
    with chatty(root, KeyboardInterrupt(), session="s") as agent:
        agent.ask(PORT_QUESTION)
    with chatty(root, PORT_ANSWER, session="s", review="off") as agent:
        assert agent.continue_turn()["status"] == "unchecked"
    assert verify_turn(records("s")[0]) is None
