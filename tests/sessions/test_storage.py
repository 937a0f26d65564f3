"""What holds for stored sessions on both back ends."""

import multiprocessing
import shutil
import signal
import time

import pytest

from handrail.core.errors import ModelError, SessionError, UsageError
from handrail.core.events import Notice
from handrail.graph.agent import Agent
from handrail.graph.verify import verify_turn
from handrail.sessions import database as database_module
from handrail.sessions.deleting import delete_sessions
from handrail.sessions.forking import fork_session
from handrail.sessions.listing import get_session, list_sessions
from handrail.sessions.turns import StoredTurn
from support.agents import (
    DEADLINE,
    PORT_ANSWER,
    PORT_QUESTION,
    calling,
    chatty,
    child,
    exit_code,
    model_led,
    opened,
    records,
    reports,
)
from support.scripted import ScriptedModel

pytestmark = pytest.mark.usefixtures("either_database")


def stored_text(database):
    """Everything in the store and in the checkpoints, unpacked."""
    return repr([database.under(()), list(database.saver.list(None))])


def test_stored_turns_are_the_reports_that_were_given(root):
    with chatty(root, PORT_ANSWER, session="s") as agent:
        # More than the ten that the store's search gives by default.
        given = [agent.ask(PORT_QUESTION if turn % 4 else "hi") for turn in range(12)]
    assert [report["turn"] for report in given] == list(range(1, 13))
    assert given[1]["status"] == "grounded"
    assert "6380" in given[1]["tool_calls"][0]["output"]
    assert reports("s") == given


def test_another_process_remembers_the_conversation(root):
    def introduce():
        with chatty(root, session="s") as agent:
            agent.ask("Hi, my name is Alex")

    with child(introduce) as process:
        assert exit_code(process) == 0
    model = ScriptedModel(draft="Your name is Alex.")
    with Agent(chat_model=model, session="s") as agent:
        assert agent.workspace.root == root
        assert agent.ask("What is my name?")["turn"] == 2
    assert "my name is Alex" in model.prompts("draft")[0]


def test_names_that_look_alike_are_separate_sessions(root):
    names = ["v1.2", "v1", "a_b", "axb", "a%", "../up", "it's", "名前", "V1"]
    for name in names:
        with chatty(root, session=name) as agent:
            agent.ask(f"hi {name}")
    for name in names:
        assert [report["question"] for report in reports(name)] == [f"hi {name}"]


@pytest.mark.parametrize("name", ["", " ", "a\nb", "x" * 101, "\udcff"])
def test_a_bad_name_is_refused(root, name):
    with pytest.raises(UsageError, match="name"):
        chatty(root, session=name)


def test_any_text_can_be_stored(root):
    with chatty(root, "a\0b \ud800 é 😀", session="s", review="off") as agent:
        given = agent.ask("hi \0 \udcff there 😀", piped="\x1b[31mred\x1b[0m\0")
    assert given["status"] == "unchecked"
    assert "é 😀" in given["answer"]
    assert reports("s") == [given]
    assert verify_turn(records("s")[0]) is None


def test_a_failed_turn_is_stored_and_loses_no_other(root):
    model = ScriptedModel(draft=["Hello Alex.", ModelError("The server is down."), "Alex."])
    with Agent(root, chat_model=model, session="s") as agent:
        given = [agent.ask(text) for text in ("Hi, my name is Alex", "hello", "What is my name?")]
    assert (given[1]["status"], given[1]["answer"]) == ("failed", "The server is down.")
    assert reports("s") == given
    assert "my name is Alex" in model.prompts("draft")[-1]


def test_ctrl_c_lets_a_write_finish_first(monkeypatch):
    with opened() as database:
        write = database.store.batch

        def interrupted_write(_store, operations):
            signal.raise_signal(signal.SIGINT)
            return write(operations)

        # A test run in the background starts with Ctrl-C ignored.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(type(database.store), "batch", interrupted_write)
            database.put((("notes",), "key", "value"))
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
        assert database.get(("notes",), "key") == "value"


def test_secrets_are_not_stored_even_when_quoted(project, either_database):
    key = "sk-very-secret-key"
    root = project({"notes.txt": f"key {key}\nurl {either_database}\n"})
    with model_led(root, calling("read_file", path="notes.txt"), api_key=key) as agent:
        assert "[hidden]" in agent.ask(f"Is {key} there?")["tool_calls"][0]["output"]
    with chatty(root, ModelError(f"Bad key {key}"), api_key=key) as agent:
        assert agent.ask("hi")["answer"] == "Bad key [hidden]"
        text = stored_text(agent.database)
    assert "notes.txt" in text
    assert key not in text
    assert "correct-horse" not in text


def test_a_dummy_key_that_is_a_plain_word_changes_no_text(project):
    root = project({"form.html": "<input placeholder=Name>"})
    with model_led(root, calling("read_file", path="form.html"), api_key="placeholder") as agent:
        assert "placeholder=Name" in agent.ask("Read it")["tool_calls"][0]["output"]


def test_listing_is_newest_first_and_searches_every_question(root, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    for name, folder, question in [
        ("a", root, "hi\n there"),
        ("b", other, "hello"),
        ("a", root, "thanks, Zoë"),
    ]:
        with chatty(folder, session=name) as agent:
            agent.ask(question)
    with opened() as database:
        listed = [(one["id"], one["title"], one["turns"]) for one in list_sessions(database)]
        assert listed == [("a", "hi there", 2), ("b", "hello", 1)]
        assert [one["id"] for one in list_sessions(database, "ZOË there")] == ["a"]
        assert [one["id"] for one in list_sessions(database, workspace=other)] == ["b"]
        assert list_sessions(database, "zoë walrus") == []
        assert [one["id"] for one in list_sessions(database, "zoë hello.")] == ["a"]


def test_a_session_follows_its_moved_project(root, tmp_path):
    with chatty(root, session="s") as agent:
        agent.ask("hi")
    moved = shutil.move(root, tmp_path / "moved")
    with pytest.raises(SessionError, match=r"no longer at .* -C"):
        chatty(None, session="s")
    with chatty(moved, PORT_ANSWER, session="s") as agent:
        assert agent.ask(PORT_QUESTION)["status"] == "grounded"
    with chatty(None, session="s") as agent:
        assert agent.workspace.root == moved


def test_a_fork_is_independent_and_outlives_its_parent(root):
    with chatty(root, session="parent") as agent:
        given = [agent.ask(text) for text in ("Hi, my name is Alex", "hello", "Hi, my name is Sam")]
        fork = fork_session(agent.database, get_session(agent.database, "parent"), 2)["id"]
        assert reports("parent") == given
        delete_sessions(agent.database, ["parent"])
    assert reports(fork) == [{**report, "session": fork} for report in given[:2]]
    other = ScriptedModel(draft="Alex.")
    with Agent(chat_model=other, session=fork) as agent:
        assert agent.ask("What is my name?")["turn"] == 3
    assert "Alex" in other.prompts("draft")[0]
    assert "Sam" not in other.prompts("draft")[0]
    assert [verify_turn(record) for record in records(fork)] == [None] * 3


def test_deleting_leaves_no_row_and_spares_other_sessions(root):
    with chatty(root, session="kept") as agent:
        kept = agent.ask("hi")
        before = stored_text(agent.database)
        agent.reset()
        for _ in range(3):
            agent.ask("Hi, my name is Quux")
        assert delete_sessions(agent.database, [agent.session]) == [agent.session]
        assert sorted(stored_text(agent.database)) == sorted(before)
    assert reports("kept") == [kept]


@pytest.mark.parametrize("work", ["delete", "fork"])
def test_what_an_interrupted_deletion_or_fork_left_is_swept_later(root, monkeypatch, work):
    def interrupt(*_args):
        raise KeyboardInterrupt

    with chatty(root, session="s") as agent:
        database = agent.database
        agent.ask("Hi, my name is Quux")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(database.saver, "delete_thread", interrupt)
            patch.setattr(StoredTurn, "start", interrupt)
            if work == "delete":
                delete_sessions(database, ["s"])
            fork_session(database, get_session(database, "s"), 1)
        listed = [one["id"] for one in list_sessions(database)]
        assert listed == ([] if work == "delete" else ["s"])
        assert "Quux" in stored_text(database)
        delete_sessions(database, listed)
        assert stored_text(database) == "[[], []]"


def test_pruning_passes_over_a_session_in_use_or_used_since(root):
    with chatty(root) as agent, opened() as other:
        names = []
        for _ in range(3):
            agent.reset()
            since = time.time()
            names.append(agent.ask("hi")["session"])
        with other.hold(names[0]):
            assert delete_sessions(agent.database, names, unused_since=since) == [names[1]]
            with pytest.raises(SessionError, match="in use"):
                delete_sessions(agent.database, names[:1])


def ask_thrice(root, session, writer):
    with chatty(root, session=session) as agent:
        for turn in range(3):
            assert agent.ask(f"hi {writer} {turn}")["answer"] == "Hello."


@pytest.mark.parametrize("sessions", [list("abcdefgh"), ["same"] * 4], ids=["eight sessions", "one session"])
def test_processes_that_start_together_lose_nothing(root, sessions, monkeypatch):
    monkeypatch.setattr(database_module, "LOCK_WAIT_SECONDS", DEADLINE)
    jobs = [(root, session, writer) for writer, session in enumerate(sessions)]
    with multiprocessing.get_context("fork").Pool(len(jobs)) as pool:
        pool.starmap_async(ask_thrice, jobs, chunksize=1).get(DEADLINE)
    stored = [report for session in set(sessions) for report in reports(session)]
    asked = [f"hi {writer} {turn}" for writer in range(len(jobs)) for turn in range(3)]
    assert sorted(report["question"] for report in stored) == asked
    assert {report["answer"] for report in stored} == {"Hello."}


def test_a_second_writer_is_told_the_holder_and_goes_on_when_it_dies(root, monkeypatch):
    drafting = multiprocessing.get_context("fork").Event()

    def hang(_request):
        drafting.set()
        time.sleep(DEADLINE)

    def hold():
        with chatty(root, hang, session="s") as agent:
            agent.ask("hi")

    notices = []
    with child(hold) as holder:
        assert drafting.wait(DEADLINE)

        def kill_holder(event):
            if isinstance(event, Notice):
                notices.append(event.text)
                holder.kill()

        with chatty(root, session="s", on_event=kill_holder) as agent:
            with (
                monkeypatch.context() as patch,
                pytest.raises(SessionError, match=f"process {holder.pid} on"),
            ):
                patch.setattr(database_module, "LOCK_WAIT_SECONDS", -1)
                agent.ask("hello")
            assert agent.ask("hello")["turn"] == 2
    assert f"process {holder.pid} on" in notices[0]
    assert [report["status"] for report in reports("s")] == ["cancelled", "general"]
