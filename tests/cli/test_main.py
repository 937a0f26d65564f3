import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.cli.options import FLAGS
from handrail.core.errors import SessionError, UsageError
from handrail.core.settings import Settings
from handrail.graph.agent import Agent
from support.scripted import ScriptedModel
from support.terminal import HANDRAIL


def run(*args, **options):
    return CliRunner().invoke(handrail, args, catch_exceptions=False, **options)


def test_help_loads_no_heavy_library():
    code = "import sys; from handrail.cli.main import handrail as h; h(['--help'], standalone_mode=False); "
    shown = subprocess.check_output([sys.executable, "-c", code + "print(*sys.modules)"], text=True)
    assert "Commands:" in shown
    assert not {"rich", "pydantic", "langgraph", "httpx", "prompt_toolkit"} & set(
        shown.split("\n")[-2].split()
    )


def test_version():
    assert run("--version").stdout == f"handrail {version('handrail')}\n"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("replya", "Did you mean replay?"),
        ("Why?", "handrail ask"),
        ("-C . ask Why?", "Options follow the command"),
    ],
)
def test_an_unknown_or_misplaced_command_gets_advice(typed, advice):
    result = run(*typed.split())
    assert result.exit_code == 2
    assert advice in result.stderr


def test_every_setting_but_the_key_has_a_flag_whose_help_is_true():
    assert set(FLAGS) == set(Settings.model_fields) - {"api_key"}
    for name, flag in FLAGS.items():
        if name in ("window", "context_tokens"):
            assert Settings().chosen(name) is None
        elif flag.default is not None:
            assert flag.default == getattr(Settings(), name)
        if isinstance(flag.takes, list):
            assert tuple(flag.takes) == Settings.model_fields[name].annotation.__args__


@pytest.mark.parametrize(
    ("kind", "code"), [(UsageError, 2), (SessionError, 1), (OSError, 1), (ValueError, 1), (EOFError, 1)]
)
def test_an_error_is_a_short_message_printed_as_written(monkeypatch, kind, code):
    def fail(*_):
        raise kind("see [/api/v1] \x1b]0;title\x07and list[int]")

    monkeypatch.setattr("handrail.graph.mermaid.mermaid", fail)
    result = run("graph", color=True)
    assert (result.exit_code, result.stdout) == (code, "")
    assert "see [/api/v1] and list[int]" in result.stderr
    assert len(result.stderr.splitlines()) <= 2


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_a_completion_script(shell):
    assert f"_HANDRAIL_COMPLETE={shell}_complete" in run("completion", shell).stdout


def test_bash_completes_commands_options_and_values():
    script = f'eval "$({HANDRAIL} completion bash)"\n' + "".join(
        f"COMPREPLY=(); COMP_WORDS=(handrail {words}); COMP_CWORD={len(words.split())}; "
        f"_handrail_completion {HANDRAIL}; echo ${{COMPREPLY[@]}}\n"
        for words in ("rep", "ask --max-r", "ask --commands s")
    )
    assert subprocess.check_output(["bash", "-c", script], text=True) == "replay\n--max-reviews\nsandbox\n"


def test_a_closed_pipe_and_an_ascii_terminal_give_no_traceback(project):
    root = project({"a.txt": "größe\n"})
    command = [HANDRAIL, "tools", "run", "read_file", '{"path": "a.txt"}', "-C", root]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"gr??e" in done.stdout
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_graph_marks_the_path_of_a_session_or_a_turn(project):
    with Agent(project({"a.txt": "port = 1\n"}), chat_model=ScriptedModel(draft="Hi."), session="s") as agent:
        reports = [agent.ask("hi"), agent.ask("Show a.txt")]
    assert run("graph").stdout.startswith("flowchart TD\n")
    assert "==>" not in run("graph").stdout
    assert 'execute ==>|"result (2 times)"| select_tool' in run("graph", "--session", "s").stdout
    assert 'execute -.->|"result"| select_tool' in run("graph", "--session", "s", "--turn", "1").stdout
    drawn = json.loads(run("graph", "--session", "s", "--json").stdout)
    assert drawn["paths"] == [report["nodes"] for report in reports]
    assert {"source": "approve", "target": "execute", "label": "yes"} in drawn["edges"]
    assert run("graph", "--session", "s", "--turn", "3").exit_code == 1
    assert run("graph", "--session", "unknown").exit_code == 1
    assert run("graph", "--turn", "1").exit_code == 2


def test_the_settings_page_has_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    rows = {
        row.split("`")[1]: row.split("|")[2].strip() for row in page.splitlines() if row.startswith("| `--")
    }
    assert set(rows) == {"--" + name.replace("_", "-") for name in FLAGS}
    for name, flag in FLAGS.items():
        if flag.default is not None:
            assert rows["--" + name.replace("_", "-")].partition("](")[0].strip("`[") == str(flag.default)
