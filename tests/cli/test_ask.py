import json
import os
import signal
import subprocess
import threading

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.core.ports import MAX_MESSAGE_CHARS
from support.agents import chatty, reports
from support.mock_ollama import MockOllama
from support.model_servers import closed_address
from support.scripted import ScriptedModel, plan, use
from support.shop import ANSWER, QUESTION
from support.terminal import HANDRAIL, PATIENCE, Terminal

TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 1\n    go()\n\nValueError: no\n'


@pytest.fixture
def server(project, monkeypatch):
    monkeypatch.chdir(project({"conf/cache.toml": "[cache]\nport = 6380\n", "app.py": "go()\n"}))
    with MockOllama(ScriptedModel(draft=ANSWER)) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


def run(*args, piped=None):
    return CliRunner().invoke(handrail, args, input=piped, catch_exceptions=False)


def test_a_pipe_gets_only_the_final_answer_with_sources_and_status(server):
    server.model = ScriptedModel(draft=["The cache uses port 9999.", ANSWER])
    result = run("ask", QUESTION)
    assert result.exit_code == 0
    assert result.stdout == (
        f"{ANSWER} [1]\n\nSources:\n  [1] conf/cache.toml:2  port = 6380\n"
        "Status: grounded (the stated facts trace to evidence)\n"
    )
    assert "Plan: " in result.stderr
    assert "Ralph rejected a draft" in result.stderr
    assert "\x1b" not in result.output


def test_json_is_one_object_and_a_look_up_takes_one_draft(server):
    report = json.loads(run("ask", QUESTION, "--json", "--session", "mine").stdout)
    assert (report["session"], report["turn"], report["answer"]) == ("mine", 1, ANSWER)
    assert report["sources"] == [{"path": "conf/cache.toml", "line": 2, "text": "port = 6380"}]
    assert report["usage"]["model_calls"] == len(server.bodies("/api/chat"))
    assert len(server.model.prompts("draft")) == 1


def test_continue_takes_this_projects_last_session(server, tmp_path):
    server.model = ScriptedModel(draft="Hello.")
    first = run("ask", "-c", "--json", "Hi,", "my", "name", "is", "Alex")
    assert "no earlier session" in first.stderr
    (tmp_path / "other").mkdir()
    run("ask", "hi", "-C", str(tmp_path / "other"))
    second = json.loads(run("ask", "-c", "--json", "What is my name?").stdout)
    assert (second["session"], second["turn"]) == (json.loads(first.stdout)["session"], 2)
    assert "Hi, my name is Alex" in server.model.prompts("draft")[-1]


@pytest.mark.parametrize("command", ["chat", "ask"])
def test_a_piped_command_is_understood_and_never_drops_the_cut_turn(server, command):
    with chatty(".", KeyboardInterrupt(), session="s") as agent:
        agent.ask(QUESTION)
    refused = run(command, "-c", piped="/pin app.py\n")
    assert (refused.exit_code, "/pin works only in" in refused.stderr) == (2, True)
    assert ANSWER in run(command, "-c", piped="/continue\n").stdout
    assert [(turn["question"], turn["answer"]) for turn in reports("s")] == [(QUESTION, ANSWER)]
    assert "no unfinished turn" in run(command, "-c", piped="/continue\n").stderr
    assert ANSWER in run(command, "-c", piped="/retry\n").stdout
    assert len(reports("s")) == 1


@pytest.mark.parametrize("args", [("ask", "-"), ("ask",)])
def test_standard_input_is_one_message(server, args):
    assert json.loads(run(*args, "--json", piped=TRACEBACK).stdout)["question"] == TRACEBACK.rstrip()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_piped_text_beside_a_question_is_evidence(server, encoding):
    piped = "\x1b[31mthe zebra count is 42\x1b[0m\r\n".encode(encoding)
    server.model = ScriptedModel(draft="The zebra count is 42.")
    report = json.loads(run("ask", "What is the zebra count?", "--json", piped=piped).stdout)
    assert (report["question"], report["status"]) == ("What is the zebra count?", "grounded")
    assert "the zebra count is 42" in server.model.prompts("draft")[0]


@pytest.mark.parametrize("args", [(), ("ask", "-"), ("ask", "Why does this fail?")])
def test_with_a_traceback_piped_in_a_command_is_declined(server, project, args):
    root = project({"package.json": '{"scripts": {"test": "touch ran"}}'})
    wanted = use("run_command", command="touch ran")
    server.model = ScriptedModel(plan=plan("Run it"), select=[wanted], draft="It raises ValueError.")
    result = run(*args, "--no-rules", piped=TRACEBACK + "y\n")
    assert result.exit_code == 0
    assert result.stdout.count("Status: ") == 1
    assert "not run" in result.stdout
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    ("args", "piped", "said"),
    [
        (("ask",), "", "There is no question"),
        (("ask", "  "), "", "There is no question"),
        (("ask", "x" * (MAX_MESSAGE_CHARS + 1)), "", "over the limit"),
        (("ask", "Why?"), "line\n" * MAX_MESSAGE_CHARS, "tail -n"),
        (("ask", "Why?"), "line\n" * MAX_MESSAGE_CHARS * 3, "tail -n"),
        (("ask", "Why?"), b"\x00\x01\xfe\xff\x00" * 500, "binary"),
        (("ask", "Why?", "--max-reviews", "0"), "", "--max-reviews"),
        (("ask", "Why?", "--commands", "maybe"), "", "--commands"),
        (("ask", "Why?", "-C", "nowhere"), "", "does not exist"),
        (("ask", "Why?", "-c", "--session", "a"), "", "Give one of them"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_usage_exits_2_before_the_model_is_asked(server, args, piped, said):
    result = run(*args, piped=piped)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr
    assert not server.received


def test_a_failed_turn_exits_1_with_the_cause_on_stderr():
    with closed_address() as url:
        plain, result = (run("ask", "hi", "--base-url", url, *more) for more in ((), ("--json",)))
    assert (plain.exit_code, plain.stdout) == (1, "")
    assert url in plain.stderr
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (1, "failed")


def test_a_silent_pipe_is_explained_and_ctrl_c_exits_130(server):
    asked = threading.Event()
    server.routes["/api/chat"] = lambda exchange: (asked.set(), exchange.pause())
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [HANDRAIL, "ask", "hi", "--json"],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        text=True,
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "Waiting for standard input" in process.stderr.readline()
        process.stdin.close()
        assert asked.wait(PATIENCE)
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert json.loads(process.stdout.read())["status"] == "cancelled"
        assert "Traceback" not in process.stderr.read()


def test_no_color_gets_plain_text_on_a_terminal_too(server):
    with Terminal("ask", QUESTION, NO_COLOR="1") as terminal:
        assert terminal.exit_code() == 0
    assert ANSWER in terminal.raw
    assert "\x1b" not in terminal.raw
