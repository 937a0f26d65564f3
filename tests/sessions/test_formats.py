"""`tests/fixtures/format-N` stands for what users have stored. Mend the code, and leave those files alone."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.core.errors import UsageError
from handrail.core.state import FORMAT
from handrail.graph.agent import Agent
from handrail.sessions import record
from handrail.sessions.listing import get_session
from handrail.sessions.sqlite import SqliteDatabase
from handrail.sessions.turns import StoredTurn
from support.agents import chatty, opened, reports
from support.scripted import ScriptedModel

STORED = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPORT = json.loads((STORED / "export.json").read_text())
# Keys that were added since are empty.
REPORTS = {
    session: [
        {**turn, "claims": [], "edit": None, "usage": {**turn["usage"], "cached_tokens": 0}} for turn in turns
    ]
    for session, turns in json.loads((STORED / "reports.json").read_text()).items()
}


def run(*args):
    result = CliRunner().invoke(handrail, list(map(str, args)))
    assert result.exit_code == 0, result.output
    return result.stdout


def copy_checkpoints(checkpoints, database, config):
    for _, checkpoint, metadata, *_ in checkpoints:
        config = database.saver.put(config, checkpoint, metadata, checkpoint["channel_versions"])


@pytest.fixture(autouse=True)
def stored(either_database, home):
    shutil.copyfile(STORED / "sessions.db", home / "sessions.db")
    if not either_database:
        return
    file = SqliteDatabase(home / "sessions.db")
    with opened() as database:
        database._connection.execute("UPDATE handrail_format SET version = 1")
        database.put(*file.under(()))
        for name, turns in REPORTS.items():
            for number in range(1, len(turns) + 1):
                turn = StoredTurn(file, get_session(file, name), number)
                copy_checkpoints(turn.checkpoints(), database, turn.config)
    file.close()


def test_it_is_listed_and_replayed_with_its_prompts():
    assert {session["id"] for session in json.loads(run("sessions", "--json"))} == set(REPORTS)
    assert {session: reports(session) for session in REPORTS} == REPORTS
    asked = EXPORT["turns"][1]["entries"]["8:model:0"]
    for name in ("conversation", STORED / "export.json"):
        assert json.loads(run("replay", name, "--json")) == REPORTS["conversation"]
        (turn,) = json.loads(run("replay", name, "--json", "--prompts", "--turn", 2))
        assert [step["node"] for step in turn["steps"]] == turn["nodes"]
        assert turn["steps"][8]["model_calls"] == [asked]
        assert turn["steps"][8]["draft"] == asked["reply"]["text"]
        assert asked["request"]["messages"][0]["content"] in run("replay", name, "--prompts")
        assert "topic: project" in run("replay", name)


def test_it_is_listed_by_its_latest_question_and_found_by_its_answers():
    for _ in range(2):
        (found,) = json.loads(run("sessions", "list", "meaningful", "--json"))
        assert (found["id"], found["latest"]) == ("conversation", REPORTS["conversation"][-1]["question"])


def test_it_is_drawn():
    drawn = run("graph", "--session", "conversation", "--turn", 2)
    assert sum("==>" in line for line in drawn.splitlines()) == 11
    assert "(2 times)" in drawn


def test_verify_says_that_another_workflow_answered():
    for name in ("conversation", STORED / "export.json"):
        assert run("replay", name, "--verify").count("another version of the workflow") == 4
        turns = json.loads(run("replay", name, "--verify", "--json"))
        assert {(turn["verified"], turn["difference"]) for turn in turns} == {(None, None)}


def test_its_export_is_what_it_was():
    assert json.loads(run("sessions", "export", "conversation", "--json")) == EXPORT
    assert "my name is Alex" in run("sessions", "export", "conversation")


def test_it_forks_and_goes_on_and_each_turn_keeps_its_format(root, tmp_path):
    fork = run("fork", "conversation").strip()
    assert reports(fork) == [{**turn, "session": fork} for turn in REPORTS["conversation"]]
    for session in ("conversation", fork):
        model = ScriptedModel(draft="Alex.")
        with Agent(root, chat_model=model, session=session) as agent:
            assert agent.ask("What is my name?")["turn"] == 5
            assert agent.undo() == "What is my name?"
        assert "my name is Alex" in model.prompts("draft")[0]
    run("sessions", "export", "conversation", "-o", tmp_path / "mixed.json")
    mixed = json.loads((tmp_path / "mixed.json").read_text())
    assert mixed["turns"][:4] == EXPORT["turns"]
    assert mixed["format"] == mixed["turns"][4]["entries"]["start"]["format"] == FORMAT
    verified = json.loads(run("replay", tmp_path / "mixed.json", "--verify", "--json"))
    assert [turn["verified"] for turn in verified] == [None] * 4 + [True]


def test_an_unfinished_turn_can_be_dropped_but_not_continued(root):
    with opened() as database:
        turn = StoredTurn(database, get_session(database, "conversation"), 4)
        checkpoints = turn.checkpoints()
        database.saver.delete_thread(turn.config["configurable"]["thread_id"])
        copy_checkpoints(checkpoints[:4], database, turn.config)
        turn.drop("end")
        turn.put("start", {**turn.start(), "workspace": str(root)})
    with chatty(root, session="conversation") as agent:
        assert agent.unfinished() is None
        with pytest.raises(UsageError, match="another version of Handrail"):
            agent.continue_turn()
        assert agent.ask("Hello")["turn"] == 5
    assert [turn["status"] for turn in reports("conversation")[3:]] == ["cancelled", "general"]
    assert "cut off here" in run("replay", "conversation", "--turn", 4)


def test_a_new_turns_report_is_read_as_it_was_stored(root, monkeypatch):
    with chatty(root, session="s") as agent:
        report = agent.ask("Hello")
    monkeypatch.setattr("handrail.sessions.reports.build_report", None)
    assert reports("s") == [report]
    with opened() as database:
        assert record.record_report(record.read_records(database, "s")[0]) == report
