"""The time cap, and what the record says of a turn that was stopped or is still running."""

from unittest.mock import Mock

import pytest

from handrail.core.errors import SessionError
from handrail.core.events import Progress, ToolStarted
from handrail.graph import clock
from handrail.graph.agent import Agent
from handrail.graph.mermaid import edges_taken, mermaid
from handrail.graph.verify import verify_turn
from handrail.sessions.entries import of_kind
from handrail.sessions.forking import fork_session
from handrail.sessions.listing import get_session, list_sessions, listed
from handrail.tools.toolbox import Toolbox
from support.agents import PORT_ANSWER, PORT_QUESTION, Asked, chatty, opened, records, reports
from support.scripted import ScriptedModel
from support.shop import CRASH, SHOP, TRACE, WRONG


class Time:
    now = 0.0

    def monotonic(self):
        return self.now

    def passes(self):
        self.now += 1000


@pytest.fixture
def time(monkeypatch):
    monkeypatch.setattr(clock, "time", Time())
    return clock.time


class Slow(ScriptedModel):
    """Its draft takes longer than the cap."""

    def __init__(self, time):
        super().__init__(draft=PORT_ANSWER)
        self.time = time

    def complete(self, request, on_text):
        if request["purpose"] == "draft":
            on_text("The cache uses port 6380. ")
            self.time.passes()
            on_text("It also")
        return super().complete(request, on_text)


def drafts(record):
    calls = of_kind(record["entries"], "model").values()
    return [
        (one["reply"]["text"], one["reply"]["complete"])
        for one in calls
        if one["request"]["purpose"] == "draft"
    ]


def test_a_reply_ends_at_the_cap_with_its_text_so_far_and_replays_the_same(root, time):
    with Agent(root, chat_model=Slow(time), session="s") as agent:
        report = agent.ask(PORT_QUESTION)
    (record,) = records("s")
    assert drafts(record) == [("The cache uses port 6380. It also", False)]
    assert "6380" in report["answer"] + str(report["sources"])
    assert "time cap" in report["answer"]
    assert verify_turn(record) is None


def test_the_drawing_marks_the_edge_that_ended_the_reviews(root):
    with chatty(root, WRONG, session="s") as agent:
        agent.ask(PORT_QUESTION)
    drawn = mermaid([edges_taken(record) for record in records("s")])
    assert 'review ==>|"gave up"| finish' in drawn
    assert 'review -.->|"OK"| finish' in drawn


def test_a_cap_of_zero_is_none(root, time):
    with Agent(root, chat_model=Slow(time), max_seconds=0) as agent:
        assert agent.ask(PORT_QUESTION)["answer"] == PORT_ANSWER


def test_waits_that_are_not_the_turns_own_work_do_not_count(project, time, monkeypatch):
    real = Toolbox.run

    def run(toolbox, call, **options):
        if call["tool"] == "run_command":
            time.passes()
        else:
            toolbox.context.emit(Progress("Indexing", 0, 9, "files"))
            time.passes()
            toolbox.context.emit(Progress("Indexing", 9, 9, "files"))
        return real(toolbox, call, **options)

    monkeypatch.setattr(Toolbox, "run", run)
    options = {"session": "s", "review": "off", "approve": lambda _: time.passes() or "once"}
    with chatty(project(SHOP), PORT_ANSWER, **options) as agent:
        agent.ask("/mark")
        agent.ask(PORT_QUESTION)
    assert time.now >= 3000
    assert [drafts(record) for record in records("s")] == [[(PORT_ANSWER, True)]] * 2


def test_ctrl_c_keeps_what_was_found(project):
    with chatty(project(CRASH), KeyboardInterrupt(), session="s") as agent:
        report = agent.ask(TRACE)
    assert report["status"] == "cancelled"
    assert "KeyError" in [found["name"] for found in report["findings"]]
    assert report["sources"][0]["path"] == "app.py"
    assert report["usage"]["model_calls"]
    assert reports("s") == [report]


def test_a_command_that_was_stopped_stays_in_the_record_after_a_decline(project, monkeypatch):
    with chatty(project(SHOP), "Done.", session="s", approve=Asked("once", "no")) as agent:
        with monkeypatch.context() as patch:
            patch.setattr(Toolbox, "run", Mock(side_effect=KeyboardInterrupt))
            assert [call["unfinished"] for call in agent.ask("/mark")["tool_calls"]] == ["stopped"]
        report = agent.continue_turn()
    assert [call["unfinished"] for call in report["tool_calls"]] == ["stopped", "not_run"]
    assert "started, then stopped" in report["answer"]
    assert reports("s") == [report]
    assert verify_turn(records("s")[0]) is None


def test_a_running_turn_reads_as_running_and_is_not_forked(project):
    seen = []

    def look(event):
        if isinstance(event, ToolStarted):
            with opened() as database:
                seen.append(
                    (reports("s")[0]["status"], listed(database, list_sessions(database))[0]["running"])
                )
                with pytest.raises(SessionError, match="still running"):
                    fork_session(database, get_session(database, "s"), 1)
            raise KeyboardInterrupt

    with chatty(project(SHOP), session="s", on_event=look, commands="always") as agent:
        assert agent.ask("/mark")["status"] == agent.continue_turn()["status"] == "cancelled"
        assert seen == [("running", True)] * 2
        assert not listed(agent.database, list_sessions(agent.database))[0]["running"]
    assert reports("s")[0]["status"] == "cancelled"
