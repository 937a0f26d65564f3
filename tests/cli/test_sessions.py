"""`sessions`, `replay` and `fork`."""

import json
import resource
import shutil
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.cli.sessions import DAY, describe_age
from handrail.graph.agent import Agent
from handrail.sessions.listing import get_session, session_change
from support.agents import CACHE, PORT_ANSWER, PORT_QUESTION, Asked, chatty, commanding, opened, reports, runs
from support.scripted import ScriptedModel
from support.terminal import HANDRAIL, Terminal

WRONG = "The cache uses port 9999."


def run(*args, code=0):
    result = CliRunner().invoke(handrail, list(map(str, args)))
    assert result.exit_code == code, result.output
    return result.output if code else result.stdout


def listed(*args):
    return [session["id"] for session in json.loads(run("sessions", *args, "--json"))]


@pytest.fixture
def model(project):
    """The model of session `s`, whose project has been deleted."""
    root = project(CACHE)
    model = ScriptedModel(draft=["Hello Alex.", WRONG, PORT_ANSWER])
    with Agent(root, chat_model=model, session="s") as agent:
        agent.ask("Hi, my name is Alex")
        agent.ask(PORT_QUESTION)
    shutil.rmtree(root)
    return model


def test_the_list_shows_title_project_age_and_turns(model, tmp_path):
    heading, row = run("sessions").splitlines()
    assert heading.split() == ["ID", "Title", "Latest", "question", "Project", "Age", "Turns"]
    assert row.startswith(f"s   Hi, my name is Alex  {PORT_QUESTION}  project  ")
    assert row.endswith(" 2")
    assert listed("list", "cache") == listed("-C", tmp_path / "project") == ["s"]
    assert listed("list", "walrus") == listed("-C", tmp_path) == []


def test_rename_keeps_the_turns_and_tells_the_forks(model):
    before, fork = reports("s"), run("fork", "s").strip()
    assert "already" in run("sessions", "rename", "s", fork, code=2)
    assert "one line" in run("sessions", "rename", "s", " ", code=2)
    assert "no session" in run("sessions", "rename", "t", "u", code=1)
    run("sessions", "rename", "s", "cache notes")
    assert reports("cache notes") == [{**turn, "session": "cache notes"} for turn in before]
    assert listed("list", "6380") == [fork, "cache notes"]
    heading, row, _ = run("sessions").splitlines()
    assert row[heading.index("Fork of") :].startswith("cache notes")


def test_a_chat_whose_session_was_deleted_says_so(project):
    events = []
    with chatty(project(), session="s", on_event=events.append) as agent:
        agent.ask("Hi")
        run("sessions", "delete", "s", "--yes")
        assert agent.ask("Hi")["turn"] == 1
    assert sum("deleted or renamed" in getattr(event, "text", "") for event in events) == 1


@pytest.mark.parametrize("command", ["list", "export s", "delete s --yes"])
def test_a_full_disk_is_named(model, command):
    """A limit on the size of files stands for the disk. It is set in a process of its own."""
    done = subprocess.run(
        [HANDRAIL, "sessions", *command.split()],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert (done.returncode, "sessions.db is full" in done.stderr) == (1, True), done.stderr
    assert len(reports("s")) == 2


@pytest.mark.parametrize(
    ("seconds", "age"),
    [(-90, "just now"), (3700, "1 hour ago"), (3 * DAY, "3 days ago"), (800 * DAY, "2 years ago")],
)
def test_ages(seconds, age):
    assert describe_age(time.time() - seconds) == age


def test_listing_does_not_import_langgraph(model):
    code = "from handrail.cli.main import handrail; handrail(['sessions'])"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", code], capture_output=True, text=True)
    assert "my name is Alex" in done.stdout
    assert "langgraph" not in done.stderr


def test_deleting_needs_consent_and_known_names(model):
    assert "--yes" in run("sessions", "delete", "s", code=2)
    assert "no session nope" in run("sessions", "delete", "s", "nope", "--yes", code=1)
    assert listed() == ["s"]
    assert json.loads(run("sessions", "delete", "s", "s", "--yes", "--json")) == {"deleted": ["s"]}
    assert listed() == []


def test_pruning_takes_only_old_sessions(model):
    fork = run("fork", "s").strip()
    with opened() as database:
        database.put(session_change({**get_session(database, "s"), "updated": time.time() - 40 * DAY}))
    assert run("sessions", "prune", "--older-than", "50") == "Deleted 0 sessions.\n"
    assert "--yes" in run("sessions", "prune", code=2)
    assert run("sessions", "prune", "--yes") == "Deleted 1 session.\n"
    assert listed() == [fork]


def test_replay_shows_each_node_edge_result_draft_and_verdict(model):
    shown = run("replay", "s", "--turn", "2")
    position = 0
    for part in [
        PORT_QUESTION,
        "1. detect_skill → plan",
        "plan → select_tool (steps to do)",
        "port = 6380",
        "tokens in",
        WRONG,
        "review → draft (RETRY: rewrite)",
        "Verdict RETRY, by checks",
        PORT_ANSWER,
        "Verdict OK",
        "finish → end",
        "Answer (grounded)",
        "conf/cache.toml:2",
    ]:
        position = shown.index(part, position)
    assert "Hello Alex." not in shown
    assert "Sent as" not in shown


def test_prompts_are_shown_exactly(model):
    shown = run("replay", "s", "--prompts")
    for request in model.requests:
        for message in request["messages"]:
            assert "\n".join(f"   │ {line}" for line in message["content"].split("\n")) in shown
    steps = [step for turn in json.loads(run("replay", "s", "--prompts", "--json")) for step in turn["steps"]]
    assert [call["request"] for step in steps for call in step["model_calls"]] == model.requests


def test_replay_as_json_is_the_list_of_reports(model):
    assert json.loads(run("replay", "s", "--json")) == reports("s")


def test_replay_runs_no_command_and_shows_where_a_turn_was_cut_off(project):
    root = project()
    with commanding(root, session="s", approve=Asked("once", "once", KeyboardInterrupt())) as agent:
        for _ in range(3):
            agent.ask("Run it")
    shown = run("replay", "s")
    assert shown.count("Approval (once)") == 2
    assert "approve → cut off here" in shown
    assert "Turn 3: the path matches as far as it got" in run("replay", "s", "--verify")
    assert runs(root) == 2


def test_an_export_replays_and_verifies_elsewhere_until_it_is_changed(model, tmp_path, monkeypatch):
    file, elsewhere = tmp_path / "s.json", tmp_path / "elsewhere"
    run("sessions", "export", "s", "-o", file)
    assert "exists already" in run("sessions", "export", "s", "-o", file, code=2)
    assert file.read_text() == run("sessions", "export", "s", "--json")
    assert file.stat().st_mode & 0o077 == 0
    shown = run("replay", "s")
    monkeypatch.setenv("HANDRAIL_HOME", str(elsewhere))
    assert run("replay", file) == shown
    assert run("replay", file, "--verify").count("path and answer match") == 2
    assert not elsewhere.exists()

    export = json.loads(file.read_text())
    export["turns"][0]["entries"]["2:model:0"]["reply"]["text"] = "Hello Sam."
    file.write_text(json.dumps(export))
    said = run("replay", file, "--verify", code=1)
    assert "Turn 1: differs first at node 3, draft." in said
    assert "Hello Sam." in said
    assert "Turn 2: path and answer match" in said
    assert [turn["verified"] for turn in json.loads(run("replay", file, "--verify", "--json", code=1))] == [
        False,
        True,
    ]


def test_escape_sequences_in_an_export_do_not_reach_the_terminal(model, tmp_path):
    file = tmp_path / "s.json"
    file.write_text(
        run("sessions", "export", "s", "--json").replace("Alex", r"\u001b]0;x\u0007[bold]\u009b2J")
    )
    shown = CliRunner().invoke(handrail, ["replay", str(file), "--prompts"], color=True).stdout
    assert "[bold]" in shown
    assert not {"\x1b", "\x07", "\x9b"} & set(shown)


def test_the_default_export_is_markdown(model):
    text = run("sessions", "export", "s")
    assert text.startswith("# Session `s`")
    assert (
        f"**Answer** (grounded)\n\n```text\n{PORT_ANSWER}\n```\n\n**Sources**\n\n- `conf/cache.toml:2`"
        in text
    )


def test_fork_prints_only_the_new_id(model, tmp_path):
    fork = run("fork", "s", "--turn", "1").removesuffix("\n")
    assert [report["answer"] for report in reports(fork)] == ["Hello Alex."]
    with chatty(tmp_path, session=fork) as agent:
        assert agent.ask("hi")["turn"] == 2


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["replay", "nope"], 1, "no session nope"),
        (["replay", "nope.json"], 1, "Cannot read nope.json"),
        (["replay", "s", "--turn", "3"], 1, "turns 1 to 2"),
        (["replay", "s", "--step"], 2, "needs a terminal"),
        (["replay", "s", "--step", "--json"], 2, "does not go with"),
        (["fork", "nope"], 1, "no session nope"),
        (["fork", "s", "--turn", "3"], 1, "turns 1 to 2"),
        (["sessions", "export", "nope"], 1, "no session nope"),
    ],
)
def test_mistakes_get_a_short_message(model, args, code, message):
    assert message in run(*args, code=code)


def test_stepping_moves_forward_and_back_by_key(model):
    def press(key, expected):
        # Between two keys the terminal is in line mode for a moment, where a key would be held back.
        terminal.wait_until(lambda: not terminal.child.getecho())
        terminal.type(key)
        terminal.wait_until(lambda: expected in terminal.text and "q: quit" in terminal.text)

    with Terminal("replay", "s", "--step") as terminal:
        terminal.wait_for("q: quit")
        press(" ", "2. plan")
        assert "1. detect_skill" not in terminal.text
        press("\x1b[D", "1. detect_skill")
        press("n", "Turn 2 of")
        press("b", "Hello Alex.")
        terminal.wait_until(lambda: not terminal.child.getecho())
        terminal.type("q")
        assert terminal.exit_code() == 0
