"""The chat in a real pseudo-terminal. Most tests share one chat, since starting it takes seconds."""

import re
import threading
from types import SimpleNamespace

import pytest

from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel
from support.shop import QUESTION, SHOP, command_skill
from support.terminal import CTRL_C, CTRL_D, PATIENCE, TAB, UP, Terminal

TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 3\n    go()\n\nValueError: no'
FILES = {
    **SHOP,
    **command_skill("mark-more", "echo x >> marks && touch more"),
    **command_skill("script", "npm run tidy"),
    **command_skill("wait-and-mark", "touch waiting; until [ -e go ]; do sleep 0.1; done", "echo x >> marks"),
    "odd.txt": "see [/api/v1] \x1b]0;planted\x07and list[int]\n",
    "package.json": '{"scripts": {"tidy": "node check-everything.js"}}',
}


def write_project(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root, home = write_project(tmp_path_factory.mktemp("shop")), str(tmp_path_factory.mktemp("home"))
    with (
        MockOllama(models={"scripted:latest": {}, "other:3b": {}}) as server,
        Terminal(
            *("-C", root, "--base-url", server.url, "--model", "scripted", "--review", "checks"),
            HANDRAIL_HOME=home,
            HANDRAIL_CACHE=home,
        ) as terminal,
    ):
        terminal.wait_for_prompt()
        yield SimpleNamespace(terminal=terminal, server=server, root=root, banner=terminal.text)


@pytest.fixture
def chat(running):
    """`chat(draft=...)` scripts the model, and gives the terminal in a new session with a clear screen."""

    def start(**replies):
        running.server.model = ScriptedModel(**{"draft": "Hello there."} | replies)
        (running.root / "marks").write_text("")
        running.terminal.say("reset")
        running.terminal.clear()
        return running.terminal

    return start


def drafted_from(running):
    return running.server.model.prompts("draft")


def test_the_banner_names_model_and_project_and_the_model_loads_before_any_message(running):
    assert re.search(rf"Handrail \S+ · scripted · \S*{running.root.name}", running.banner)
    running.terminal.wait_until(lambda: running.server.bodies("/api/generate"))


def test_an_answer_has_its_calls_before_it_and_its_sources_and_status_after(chat):
    reply = chat(draft="The cache uses port **6380**.").say(QUESTION)
    order = ["Plan: ", "✓ ", "The cache uses port 6380.", "conf/cache.toml:2", "Status: grounded"]
    assert re.search(".*".join(map(re.escape, order)), reply, re.DOTALL)


def test_a_draft_streams_and_is_wiped_when_it_is_rejected(chat, running, monkeypatch):
    terminal = chat(draft="The cache uses port 6380.")
    server, seen, real = running.server, threading.Event(), running.server.routes["/api/chat"]

    def slow_and_wrong(exchange):
        server.routes["/api/chat"] = real
        exchange.send(server.piece("The cache uses port 9999."))
        seen.wait(PATIENCE)
        exchange.send(server.last())

    monkeypatch.setitem(server.routes, "/api/chat", slow_and_wrong)
    terminal.type(QUESTION + "\r")
    terminal.wait_for("port 9999")
    terminal.wait_for("Drafting")
    seen.set()
    terminal.wait_for("Status: grounded")
    assert terminal.text.count("The cache uses port 6380.") == 1
    assert "9999" not in terminal.text
    assert "Drafting" not in terminal.text


@pytest.mark.parametrize("paste", ["\x1b[200~{}\x1b[201~\r", "{}\r"], ids=["marked", "unmarked"])
def test_a_pasted_traceback_is_one_message(chat, running, paste):
    terminal = chat()
    terminal.type(paste.format(TRACEBACK.replace("\n", "\r")))
    terminal.wait_for("Status:")
    assert re.search(r"just now +1$", terminal.ask("/sessions", "Resume which?").split("\n")[2])
    terminal.say_to_question("1")
    terminal.ask("/undo", "Went back")
    terminal.wait_for("\n> " + TRACEBACK.replace("\n", "\n  ").replace("\n  \n", "\n\n"))
    terminal.type(CTRL_C)


def test_brackets_are_printed_as_written_and_escapes_never_arrive(chat):
    said = "see [/api/v1] and list[int]"
    planted = f"\x1b]0;planted\x07{said}"
    terminal = chat(draft=[planted, planted, RuntimeError(planted)])
    assert f"\n{said}\n" in "\n" + terminal.say("hi")
    assert f"odd.txt:1  {said}" in terminal.say("What does odd.txt say about /api/v1?")
    assert re.search(f"Error: .*{re.escape(said)}", terminal.say("hello"), re.DOTALL)
    assert "\x1b]0;" not in terminal.raw


def test_ctrl_c_during_a_reply_keeps_the_session(chat, running, monkeypatch):
    terminal = chat()
    terminal.say("Hi, my name is Alex")
    with monkeypatch.context() as patch:
        server = running.server
        patch.setitem(server.routes, "/api/chat", lambda it: (it.send(server.piece("Half a")), it.pause()))
        terminal.ask("hello", "Half a")
        terminal.type(CTRL_C)
        terminal.wait_for("cancelled")
    assert "Hello there." in terminal.say("/continue")
    assert "Half a" not in terminal.text
    assert "Status: general" in terminal.say("What is my name?")
    assert "Alex" in drafted_from(running)[-1]


def test_ctrl_c_during_a_command_and_the_next_question_works(chat, running):
    terminal = chat()
    terminal.ask("/nap", "Allow?")
    terminal.type("y\r")
    terminal.wait_until((running.root / "napping").exists)
    (running.root / "napping").unlink()
    terminal.type(CTRL_C)
    terminal.wait_for("cancelled")
    assert "Hello there." in terminal.say("hi")
    assert not (running.root / "napping").exists()


@pytest.mark.parametrize(("answer", "marks"), [("y", "x\n"), ("n", ""), ("", "")])
def test_a_command_is_shown_and_runs_only_with_a_yes_which_holds_once(chat, running, answer, marks):
    terminal = chat()
    for _ in range(2):
        assert "\n  echo x >> marks\n" in terminal.ask("/mark", "Allow?")
        assert ("not run" in terminal.say_to_question(answer)) == (not marks)
    assert (running.root / "marks").read_text() == marks * 2


def test_a_session_approval_covers_exactly_that_command(chat, running):
    terminal = chat()
    terminal.ask("/mark", "Allow?")
    terminal.say_to_question("a")
    assert "Allow?" not in terminal.say("/mark")
    assert "echo x >> marks && touch more" in terminal.ask("/mark_more please", "Allow?")
    terminal.say_to_question("n")
    assert (running.root / "marks").read_text() == "x\nx\n"


def test_an_approval_shows_what_a_script_runs(chat):
    terminal = chat()
    assert "node check-everything.js" in terminal.ask("/script", "Allow?")
    terminal.type(CTRL_C)
    terminal.wait_for("cancelled")


def test_a_yes_typed_before_the_question_approves_nothing(chat, running):
    terminal = chat()
    terminal.ask("/wait-and-mark", "Allow?")
    terminal.type("y\r")
    terminal.wait_until((running.root / "waiting").exists)
    terminal.type("y\r")
    (running.root / "go").touch()
    terminal.wait_until(lambda: terminal.text.count("Allow?") == 2)
    terminal.say_to_question("n")
    assert (running.root / "marks").read_text() == ""


def test_completion_of_commands_and_paths(chat):
    terminal = chat()
    for typed, offered, completed in [
        ("/ana", "Gives an overview", "/analyze-project"),
        ("explain @cac", "conf/cache.toml", "explain @conf/cache.toml"),
    ]:
        terminal.type(typed)
        terminal.wait_for(offered)
        terminal.type(TAB)
        terminal.wait_for(f"> {completed}")
        terminal.type(CTRL_C)
        terminal.wait_for_prompt()


def test_a_pinned_file_reaches_later_turns_until_it_is_unpinned(chat, running):
    terminal = chat()
    assert "does not exist" in terminal.say("/pin nothing.txt")
    assert terminal.say("/pin @conf/cache.toml") == "Pinned: conf/cache.toml"
    terminal.say("Which port is set?")
    assert "port = 6380" in drafted_from(running)[0]
    assert "Nothing is pinned" in terminal.say("/unpin")


def test_retry_answers_again_and_undo_forgets(chat, running):
    terminal = chat(draft=["Hello there.", "Good day.", "I do not know."])
    assert "no turn to undo" in terminal.say("/undo")
    terminal.say("Hi, my name is Alex")
    assert "Good day." in terminal.say("/retry")
    terminal.ask("/undo", "> Hi, my name is Alex")
    terminal.type(CTRL_C)
    terminal.say("What is my name?")
    assert "Alex" not in drafted_from(running)[-1]


def test_reset_forgets_and_sessions_brings_it_back(chat, running):
    terminal = chat()
    terminal.say("Hi, my name is Quentin")
    terminal.say("/reset")
    terminal.say("hello")
    assert "Quentin" not in drafted_from(running)[-1]
    assert "hello" not in terminal.ask("/sessions quentin", "Resume which?")
    assert "> Hi, my name is Quentin" in terminal.say_to_question("1")
    terminal.say("What is my name?")
    assert "Quentin" in drafted_from(running)[-1]


def test_switching_the_model(chat, running):
    terminal = chat()
    assert "Did you mean other:3b?" in terminal.say("/model other")
    assert "The model is scripted." in terminal.say("/model")
    terminal.say("/model other:3b")
    terminal.say("hi")
    assert running.server.bodies("/api/chat")[-1]["model"] == "other:3b"
    terminal.say("/model scripted")


def test_a_path_is_a_message_and_a_misspelt_command_is_not(chat):
    terminal = chat()
    assert "Status:" in terminal.say("/etc/hosts is for what?")
    assert "Did you mean /help?" in terminal.say("/hlep")
    assert all(word in terminal.say("/help") for word in ("/undo", "/analyze-project", "Alt-Enter"))


def test_a_killed_chat_is_continued_by_the_next_with_its_history_and_no_colour(tmp_path, home):
    root = write_project(tmp_path)
    with MockOllama() as server:
        options = ("-C", root, "--base-url", server.url)
        with Terminal("chat", *options) as terminal:
            terminal.ask("/mark for the record", "Allow?")
            terminal.child.kill(9)
        with Terminal("-c", *options, NO_COLOR="1") as terminal:
            terminal.wait_for("/continue finishes it")
            terminal.ask("/continue", "Allow?")
            assert "Status:" in terminal.say_to_question("y")
            terminal.type(UP + UP)
            terminal.wait_until(lambda: terminal.text.endswith("> /mark for the record"))
            terminal.type(CTRL_C)
            terminal.wait_for_prompt()
            terminal.type(CTRL_D)
            assert terminal.exit_code() == 0
    assert set(re.findall(r"\x1b\[([\d;]*)m", terminal.raw)) <= {"0"}
    assert (root / "marks").read_text() == "x\n"
    holders = [path for path in home.rglob("*") if path.is_file() and b"for the record" in path.read_bytes()]
    assert holders
    assert not [path for path in holders if path.stat().st_mode & 0o077]


def test_with_no_model_one_is_offered_and_a_refusal_leaves_the_chat_usable(tmp_path):
    with (
        MockOllama(models={}, registry=["tiny:1b"]) as server,
        Terminal("-C", tmp_path, "--base-url", server.url) as terminal,
    ):
        terminal.wait_for("Which one?")
        assert re.search(r"starter +0\.7 GB", terminal.text)
        assert "Name one to download it" in terminal.say_to_question("")
        assert not server.bodies("/api/pull")
        assert "The model is tiny:1b." in terminal.say("/model tiny:1b")
        terminal.type("exit\r")
        assert terminal.exit_code() == 0
