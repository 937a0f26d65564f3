import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda

from handrail.core.errors import Cancelled, ModelError, SessionError, UsageError
from handrail.core.events import DraftText, NodeStarted, ToolStarted, TurnFinished, TurnStarted
from handrail.core.ports import MAX_MESSAGE_CHARS
from handrail.graph.agent import Agent
from handrail.graph.verify import verify_turn
from handrail.sessions.listing import list_sessions
from support.agents import CACHE, PORT_ANSWER, PORT_QUESTION, Asked, chatty, commanding, records, reports
from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel


@pytest.fixture
def root(project):
    return project(CACHE)


def test_events_frame_the_turn_and_name_each_node_once(root):
    events = []
    with commanding(root, on_event=events.append, approve=Asked("once")) as agent:
        report = agent.ask("Run it")
    assert events[0] == TurnStarted(agent.session, 1, "Run it")
    assert events[-1] == TurnFinished(report)
    assert "approve" in report["nodes"]
    assert [event.node for event in events if isinstance(event, NodeStarted)] == report["nodes"]
    assert [event.text for event in events if isinstance(event, DraftText)] == ["Done."]
    assert report["usage"]["model_calls"] == len(agent.connect().requests) > 2


@pytest.mark.parametrize(
    ("question", "piped", "message"),
    [
        ("", "", "empty"),
        (" \n\x1b[0m", "text", "empty"),
        ("x" * (MAX_MESSAGE_CHARS + 1), "", "200,001 characters"),
        ("Why?", "x" * MAX_MESSAGE_CHARS, "over the limit"),
    ],
    ids=["empty", "blank", "long question", "long input"],
)
def test_a_bad_message_is_refused_and_stores_nothing(root, question, piped, message):
    with chatty(root) as agent:
        with pytest.raises(UsageError, match=message):
            agent.ask(question, piped=piped)
        assert list_sessions(agent.database) == []


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (KeyboardInterrupt(), "cancelled", "cancelled"),
        (Cancelled(), "cancelled", "cancelled"),
        (ModelError("The server is silent."), "failed", "The server is silent."),
        (OSError("surprise"), "failed", "OSError: surprise"),
    ],
)
def test_a_turn_that_stops_can_be_continued_without_repeating_its_calls(root, error, status, words):
    events = []
    with chatty(root, [error, PORT_ANSWER], session="s", on_event=events.append) as agent:
        stopped = agent.ask(PORT_QUESTION)
        assert (stopped["status"], agent.unfinished()) == (status, PORT_QUESTION)
        assert words in stopped["answer"]
        assert reports("s") == [stopped]
        assert verify_turn(records("s")[0]) is None
        events.clear()
        report = agent.continue_turn()
    assert (report["turn"], report["answer"], report["tool_calls"]) == (1, PORT_ANSWER, stopped["tool_calls"])
    assert not any(isinstance(event, ToolStarted) for event in events)
    assert verify_turn(records("s")[0]) is None


def test_stop_from_another_thread_cancels_only_that_turn(root):
    def stopped_meanwhile(_request):
        thread = threading.Thread(target=agent.stop)
        thread.start()
        thread.join()
        return "Never shown."

    with chatty(root, [stopped_meanwhile, "Hello."]) as agent:
        assert agent.ask("hi")["status"] == "cancelled"
        assert agent.ask("hi")["answer"] == "Hello."


def test_a_server_that_is_down_gives_a_failed_turn_which_another_server_continues(root):
    with MockOllama(ScriptedModel(draft="Hello.")) as server:
        with MockOllama(ScriptedModel()) as gone:
            address = gone.url
        with Agent(root, session="s", model="scripted", base_url=address) as agent:
            assert agent.ask("hi")["status"] == "failed"
        with Agent(root, session="s", model="scripted", base_url=server.url) as agent:
            assert agent.continue_turn()["answer"] == "Hello."
            with pytest.raises(ModelError):
                agent.use_model("absent")
            assert agent.ask("hi")["answer"] == "Hello."
            assert agent.settings.model == "scripted"


def test_the_turn_runs_with_the_window_that_the_model_has(root):
    with Agent(root, chat_model=ScriptedModel(window=2048, draft="Hello."), session="s") as agent:
        agent.ask("hi")
    assert records("s")[0]["entries"]["0:run"]["settings"]["window"] == 2048


def test_undo_and_retry_move_to_forks_and_leave_the_original(root):
    model = ScriptedModel(draft=["One.", "Two.", "Two again."])
    with Agent(root, chat_model=model, session="s", review="off") as agent:
        assert agent.undo() is None
        with pytest.raises(UsageError, match="no turn"):
            agent.retry()
        agent.ask("hi")
        agent.ask("What does this say?", piped="walrus")
        again = agent.retry()
        assert (again["turn"], again["answer"], again["session"]) == (2, "Two again.", agent.session)
        assert model.prompts("draft")[-1] == model.prompts("draft")[-2]
        assert [agent.undo(), agent.undo(), agent.undo()] == ["What does this say?", "hi", None]
        assert agent.ask("hello")["turn"] == 1
        assert list_sessions(agent.database)[0]["title"] == "hello"
    assert [report["answer"] for report in reports("s")] == ["One.", "Two."]


def test_resuming_finds_this_projects_last_session_or_moves_to_anothers(root, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    for folder, name in [(root, "old"), (root, "new"), (other, "elsewhere")]:
        with chatty(folder, session=name) as agent:
            agent.ask("hi")
    with chatty(root) as agent:
        assert agent.resume_latest()
        assert (agent.session, agent.toolbox.context.workspace.root) == ("new", root)
        with pytest.raises(SessionError, match="no session nope"):
            agent.resume("nope")
        agent.resume("elsewhere")
        assert agent.toolbox.context.workspace.root == other
    with chatty(tmp_path) as agent:
        assert not agent.resume_latest()


def test_pins_last_until_they_are_removed(project):
    root = project({**CACHE, ".env": "TOKEN=1"})
    with chatty(root, PORT_ANSWER, session="s") as agent:
        agent.pin("./conf/cache.toml")
        agent.pin(root / "conf/cache.toml")
        for path in ("absent.py", ".env", "..", "conf"):
            with pytest.raises(UsageError, match="Cannot pin"):
                agent.pin(path)
        calls = agent.ask("Which port is used?")["tool_calls"]
        assert any(call["args"].get("path") == "conf/cache.toml" for call in calls)
    with chatty(root, session="s") as agent:
        assert agent.pins == ["conf/cache.toml"]
        agent.unpin("conf/cache.toml")
        with pytest.raises(UsageError, match="not pinned"):
            agent.unpin("conf/cache.toml")
    with chatty(root, session="s") as agent:
        assert agent.pins == []


def test_a_callers_own_langchain_run_sees_nothing_of_the_turn(root):
    names = []

    class Watcher(BaseCallbackHandler):
        def on_chain_start(self, _serialized, _inputs, **details):
            names.append(details["name"])

    with chatty(root) as agent:
        report = RunnableLambda(lambda text: agent.ask(text), name="outer").invoke(
            "hi", {"callbacks": [Watcher()]}
        )
    assert (report["answer"], names) == ("Hello.", ["outer"])


TRACED = """
import os, sys
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.langchain import wait_for_all_tracers
from handrail.graph.agent import Agent

RunnableLambda(len).invoke("canary")
wait_for_all_tracers()
os.environ["LANGCHAIN_TRACING"] = "true"
with Agent(sys.argv[1], model="scripted", base_url=sys.argv[2]) as agent:
    print(agent.ask("Hi, my name is Quux")["answer"])
wait_for_all_tracers()
"""


def test_tracing_variables_send_nothing(root):
    """The canary, which is traced before Handrail starts, shows that the server would hear a leak."""
    with MockOllama(ScriptedModel(draft="Hello.")) as server, MockOllama(ScriptedModel()) as collector:
        for path in ("/info", "/runs/batch", "/runs/multipart"):
            collector.routes[path] = lambda exchange: exchange.reply({})
        variables = {"LANGSMITH_TRACING": "true", "LANGCHAIN_TRACING_V2": "true", "NO_PROXY": "127.0.0.1"}
        variables |= {"LANGSMITH_ENDPOINT": collector.url, "LANGCHAIN_ENDPOINT": collector.url}
        command = [sys.executable, "-c", TRACED, root, server.url]
        done = subprocess.run(command, env=os.environ | variables, cwd=Path.home(), capture_output=True)
    assert done.stdout.strip() == b"Hello.", done.stderr
    heard = repr([request.body for request in collector.received])
    assert "canary" in heard
    assert "Quux" not in heard
