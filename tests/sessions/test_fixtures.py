"""Sessions that a real model took part in, as `python -m evals.record_fixtures` stored them."""

import json
import shutil
from pathlib import Path

import pytest

from handrail.core.state import FORMAT
from handrail.graph.agent import Agent
from handrail.graph.verify import verify_turn
from handrail.sessions.exporting import read_export
from handrail.sessions.listing import list_sessions
from handrail.sessions.record import record_report
from handrail.sessions.steps import read_steps
from support.agents import records, reports
from support.scripted import ScriptedModel

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["look-ups", "conversation", "skill"])
def test_a_recorded_session_takes_the_same_path_to_the_same_answer(name):
    """If a change is meant to alter one, record them again."""
    turns = read_export(FIXTURES / "recorded" / f"{name}.json")["turns"]
    assert any(record_report(turn)["usage"]["model_calls"] for turn in turns)
    assert [verify_turn(turn) for turn in turns] == [None] * len(turns)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_opens_and_goes_on(version, root, home):
    """These files stand for what users have stored. Mend the code, and leave the files as they are."""
    stored = FIXTURES / f"format-{version}"
    shutil.copyfile(stored / "sessions.db", home / "sessions.db")
    expected = json.loads((stored / "reports.json").read_text())
    assert {session: reports(session) for session in expected} == expected
    for turns in (records("conversation"), read_export(stored / "export.json")["turns"]):
        assert [record_report(turn) for turn in turns] == expected["conversation"]
        assert [step["node"] for step in read_steps(turns[1])] == expected["conversation"][1]["nodes"]

    model = ScriptedModel(draft="Alex.")
    with Agent(root, chat_model=model, session="conversation") as agent:
        assert {session["id"] for session in list_sessions(agent.database)} == set(expected)
        assert agent.ask("What is my name?")["turn"] == 5
        assert agent.undo() == "What is my name?"
    assert "my name is Alex" in model.prompts("draft")[0]
