"""Sessions that a real model took part in, as `python -m evals.record_fixtures` stored them."""

import json
import shutil
from pathlib import Path

import pytest

from handrail.graph.verify import can_verify, verify_turn
from handrail.sessions.exporting import read_export
from handrail.sessions.record import record_report
from support.agents import reports

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["look-ups", "conversation", "skill"])
def test_a_recorded_session_takes_the_same_path_to_the_same_answer(name):
    """If a change is meant to alter one, record them again."""
    turns = read_export(FIXTURES / "recorded" / f"{name}.json")["turns"]
    assert any(record_report(turn)["usage"]["model_calls"] for turn in turns)
    assert all(map(can_verify, turns))
    assert [verify_turn(turn) for turn in turns] == [None] * len(turns)


def test_sessions_stored_in_format_2_open_whole(home):
    stored = FIXTURES / "format-2"
    shutil.copyfile(stored / "sessions.db", home / "sessions.db")
    expected = json.loads((stored / "reports.json").read_text())
    assert {session: reports(session) for session in expected} == expected
    assert list(map(record_report, read_export(stored / "export.json")["turns"])) == expected["conversation"]
