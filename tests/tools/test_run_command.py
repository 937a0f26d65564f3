import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from handrail.core.errors import Cancelled
from handrail.tools.commands import process
from support.commands import PYTHON, command, needs_node, toolbox_for


def run(root, text, **settings):
    return toolbox_for(root, **settings).run(command(text))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True)
    return state.stdout.strip()[:1] in (b"", b"Z")


SLEEPER = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait"


def test_a_command_runs_in_the_workspace_and_gives_evidence_and_a_finding(project):
    result = run(project({"a.txt": "hello"}), "cat a.txt; echo ' there' >&2")
    assert result["ok"]
    assert "hello there" in result["output"]
    [evidence], [found] = result["evidence"], result["findings"]
    assert evidence["kind"] == found["kind"] == "command"
    assert "hello there" in evidence["text"]
    assert (found["name"], found["detail"]) == ("cat a.txt; echo ' there' >&2", "passed with exit code 0")


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("exit 3", "failed with exit code 3"),
        ("no-such-program", "failed with exit code 127"),
        ("kill -9 $$", "failed, ended by signal 9"),
    ],
)
def test_a_failure_says_how(project, text, detail):
    result = run(project(), text)
    assert not result["ok"]
    assert result["findings"][0]["detail"] == detail


def test_a_command_that_waits_for_input_ends_at_once(project):
    result = run(project(), f'{PYTHON} -c "input()"')
    assert "EOFError" in result["output"]
    assert "exit code 1" in result["output"]


def test_a_watcher_times_out_with_its_output_kept_and_its_children_ended(project):
    root = project()
    result = run(root, f"trap '' TERM; echo 3 tests passed, watching; {SLEEPER}", command_timeout=2)
    assert "\n3 tests passed, watching\n" in result["output"]
    assert result["findings"][0]["detail"].startswith("timed out after 2 s")
    wait_until(lambda: has_ended(root / "pid"))


def test_a_background_child_neither_holds_the_result_up_nor_outlives_it(project):
    root = project()
    assert run(root, "sleep 600 & echo $! > pid")["ok"]
    wait_until(lambda: has_ended(root / "pid"))


def test_a_flood_of_coloured_lines_gives_bounded_plain_text(project):
    flood = "print(''.join(f'\\x1b[32mok {n}\\x1b[0m\\n' for n in range(200_000)) + 'FAILED t9'); exit(1)"
    result = run(project({"flood.py": flood}), f"{PYTHON} flood.py")
    for text in (result["output"], result["evidence"][0]["text"]):
        shown = sum(line.startswith("ok ") for line in text.split("\n"))
        assert len(text) < 8500
        assert "\x1b" not in text
        assert "ok 0\n" in text
        assert "FAILED t9" in text
        assert f"{200_000 - shown:,} lines omitted" in text
        assert "exit code 1" in text


def test_one_giant_line_of_bad_bytes_is_bounded(project):
    script = "import sys; sys.stdout.buffer.write(b'start' + b'\\xff' * 3_000_000 + b'end')"
    output = run(project({"a.py": script}), f"{PYTHON} a.py")["output"]
    assert len(output) < 8500
    assert "start" in output
    assert "end\n" in output


@pytest.mark.parametrize("ending", [Cancelled, KeyboardInterrupt])
def test_stop_and_ctrl_c_end_the_whole_group(project, ending):
    root = project()
    toolbox = toolbox_for(root)

    def interrupt():
        wait_until((root / "pid").exists)
        toolbox.context.stop.set() if ending is Cancelled else os.kill(os.getpid(), signal.SIGINT)

    # A test run that was started in the background inherits an ignored SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(ending):
        toolbox.run(command(SLEEPER))
    signal.signal(signal.SIGINT, handler)
    wait_until(lambda: has_ended(root / "pid"))


def test_the_command_ends_when_handrail_is_killed(project):
    root = project()
    script = (
        "import os, pathlib, threading; from handrail.tools.commands.process import run_program;"
        f"run_program(['sh', '-c', {SLEEPER!r}], pathlib.Path(), os.environ, 600, threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=root) as handrail:
        wait_until((root / "pid").exists)
        handrail.kill()
    wait_until(lambda: has_ended(root / "pid"))


def test_handrails_secrets_and_environment_are_not_inherited(project, monkeypatch):
    own_programs = str(Path(sys.prefix, "bin"))
    monkeypatch.setenv("HANDRAIL_API_KEY", "key-5521")
    monkeypatch.setenv("SAME_KEY", "key-5521")
    monkeypatch.setenv("OLLAMA_API_KEY", "key-7730")
    monkeypatch.setenv("HANDRAIL_DATABASE", "postgresql://me:pass-9914@db/x")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", f"{own_programs}:/usr/bin:/bin")
    monkeypatch.setenv("SHOP_MODE", "testing")
    root = project()
    run(root, "env > seen")
    seen = (root / "seen").read_text()
    assert "SHOP_MODE=testing" in seen
    assert "\nPATH=/usr/bin:/bin\n" in f"\n{seen}"
    for hidden in ("key-5521", "key-7730", "pass-9914", "VIRTUAL_ENV="):
        assert hidden not in seen


def test_an_environment_shared_with_the_project_is_kept(project, monkeypatch):
    root = project()
    monkeypatch.setattr(sys, "prefix", str(root / ".venv"))
    monkeypatch.setenv("PATH", f"{root}/.venv/bin:/usr/bin:/bin")
    assert f"{root}/.venv/bin:" in run(root, "echo $PATH")["output"]


@pytest.mark.parametrize("text", ["", "  ", "ls\0", "echo " + "x" * 5000])
def test_a_command_that_cannot_run_is_refused_before_anyone_is_asked(project, text):
    assert "a command" in toolbox_for(project()).check(command(text))


@needs_node
def test_a_test_runner_that_is_not_installed_is_the_stated_cause(project):
    manifest = '{"scripts": {"test": "mocha"},\n"devDependencies": {"mocha": "^10.0.0"}}'
    result = run(project({"package.json": manifest}), "npm test")
    outcome, cause = result["findings"]
    assert outcome["detail"] == "failed with exit code 127"
    assert (cause["kind"], cause["name"], cause["path"]) == ("missing_program", "mocha", "package.json")
    assert re.search("mocha: (command )?not found.*declares mocha.*`npm install`", cause["detail"])
    assert re.search("mocha: (command )?not found", result["evidence"][0]["text"])


@pytest.mark.parametrize(
    "text",
    [
        "seq 3000; lintel --all; seq 3000; exit 1",
        "bash -c lintel",
        "env lintel",
        "echo 'make: lintel: No such file or directory'; exit 2",
        f"{PYTHON} -m lintel",
    ],
)
def test_a_missing_program_is_named_however_it_was_started(project, text):
    result = run(project(), text)
    assert [(found["kind"], found["name"]) for found in result["findings"][1:]] == [
        ("missing_program", "lintel")
    ]
    assert "lintel" in result["evidence"][0]["text"]


@pytest.mark.parametrize("text", ["cat lintel", "echo 'user: kim: not found'; exit 1", "lintel; true"])
def test_other_things_that_are_not_found_are_no_missing_program(project, text):
    assert [found["kind"] for found in run(project(), text)["findings"]] == ["command"]


@pytest.mark.parametrize("policy", ["ask", "sandbox", "always"])
def test_without_a_shell_the_cause_and_the_remedy_come_instead_of_a_question(project, monkeypatch, policy):
    monkeypatch.setattr(process, "SHELL", "/no/such/sh")
    result = toolbox_for(project(), commands=policy).run_permitted(command("dir"), pytest.fail)
    assert re.match("not run: commands need /no/such/sh.*WSL", result["findings"][0]["detail"])


def test_a_command_whose_secret_was_hidden_does_not_run_with_the_wrong_value(project):
    root = project()
    result = toolbox_for(root).run_permitted(command("DB_PASSWORD=[hidden] touch m"), pytest.fail)
    assert "Set it in your shell" in result["output"]
    assert not (root / "m").exists()


def test_the_values_of_secret_files_are_hidden_where_a_program_prints_them_bare(project):
    root = project({"api/.env": "HOST=localhost\nDB_PASSWORD='otter 4417'\nSEED=q8Zr2LmX0vTb7KdW3n\n"})
    output = run(root, ". api/.env; echo $HOST $SEED; echo $DB_PASSWORD")["output"]
    assert "\nlocalhost [hidden]\n[hidden]\n" in output


def test_an_approval_shows_every_step_but_no_secret(project):
    scripts = {"test": "npm run secret", "secret": "touch m", "pretest": "API_TOKEN=otter4417x node a.js"}
    root = project({"package.json": json.dumps({"scripts": scripts})})
    details = toolbox_for(root).permission(command("npm test"))["request"]["details"]
    assert 'package.json "secret" runs: touch m' in details
    assert 'package.json "pretest" runs: API_TOKEN=[hidden] node a.js' in details
