import json
import shlex
import subprocess

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from support.editing import BUGGY, CALC, HALF, MENDED, RIGHT, levy
from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel
from support.terminal import HANDRAIL, Terminal

TRACE = 'Trace%sback (most recent call last):\\n  File "calc.py", line 4, in levy\\nValueError: 25\\n'
# A shell is on every PATH, in the sandbox too. The trace leads to the function.
CHECK = f"grep -q '// 5' calc.py || {{ printf '{TRACE}'; false; }}"


def writing(*replies):
    """A server cannot tell a rewrite from a draft."""
    return ScriptedModel(draft=list(replies))


@pytest.fixture
def root(project, monkeypatch):
    monkeypatch.chdir(root := project(CALC))
    return root


@pytest.fixture
def server(root, monkeypatch):
    with MockOllama(writing(RIGHT)) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


def run(*args):
    return CliRunner().invoke(handrail, args, catch_exceptions=False)


def test_fix_with_no_terminal_keeps_the_edit_for_later(root, server):
    result = run("fix", "--check", CHECK, "--commands", "always", "--json")
    report = json.loads(result.stdout)
    edit = report["edit"]
    assert (result.exit_code, edit["proof"], edit["applied"]) == (0, "proved", False)
    assert "✓ Attempt 1, calc.py:1-4 levy" in result.stderr
    subprocess.run(["git", "apply", "--check"], input=edit["diff"].encode(), check=True)
    assert edit["id"] in run("edits").stdout
    assert edit["diff"] in run("edits", "show").stdout
    assert run("edits", "show", edit["id"], "--patch").stdout == edit["diff"]
    assert run("edits", "apply").exit_code == 2
    assert run("edits", "apply", edit["id"], "--yes").exit_code == 0
    assert (root / "calc.py").read_text() == MENDED + HALF
    assert run("fix", "--check", CHECK, "--commands", "always").exit_code == 0
    assert run("edits", "undo", "--yes").exit_code == 0
    assert "nothing to undo" in run("edits", "undo", "--yes").stderr
    assert "+    return amount // 5" in run("replay", report["session"]).stdout
    assert "path and answer match" in run("replay", report["session"], "--verify").stdout
    assert (
        "```diff\n--- a/calc.py"
        in run("sessions", "export", report["session"], "--format", "markdown").stdout
    )
    assert (root / "calc.py").read_text() == BUGGY + HALF


def test_fix_exits_with_1_when_the_check_does_not_pass(server):
    server.model = writing(levy("0"))
    result = run("fix", "--check", CHECK, "--commands", "always", "--max-attempts", "1")
    assert (result.exit_code, result.stdout.splitlines()[-1][:13]) == (1, "Proof: failed")
    declined = run("fix", "--check", CHECK)
    assert declined.exit_code == 1
    assert "--commands sandbox" in declined.stdout


def test_a_piped_failure_still_leaves_the_keyboard_for_the_questions(root, server, monkeypatch):
    server.model = writing(levy("amount // 50"), RIGHT)
    monkeypatch.setattr("support.terminal.HANDRAIL", "/bin/sh")
    with Terminal("-c", f"echo failed | {shlex.join([HANDRAIL, 'fix', '--check', CHECK])}") as terminal:
        terminal.wait_for("Allow? [y/a/N]")
        terminal.type("y\r")
        terminal.wait_for("Apply this edit? [y/N/r]")
        terminal.type("r\r")
        terminal.wait_for("Hint:")
        terminal.type("a fifth\r")
        terminal.wait_until(lambda: terminal.text.count("Apply this edit?") == 2)
        terminal.type("y\r")
        assert terminal.exit_code() == 0
        assert terminal.text.count("+    return amount // 5\n") == 1
        assert "\x1b[32m+    return amount // 5" in terminal.raw
    assert (root / "calc.py").read_text() == MENDED + HALF
