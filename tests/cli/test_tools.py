import json

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail


@pytest.fixture
def tools(project):
    root = project({"a.txt": "see [/api/v1]\x1b[2J and\tlist[int]\n", "../outside.txt": "private"})
    return lambda *args: CliRunner().invoke(handrail, ["tools", *args, "-C", root], catch_exceptions=False)


def test_list_gives_each_tool_one_line_with_its_arguments(tools):
    specs = json.loads(tools("list", "--json").stdout)
    lines = tools("list").stdout.splitlines()[1:]
    assert [line.split()[0] for line in lines] == [spec["name"] for spec in specs]
    assert "path, start_line?, end_line?" in next(line for line in lines if line.startswith("read_file"))


def test_run_prints_the_output_as_written_or_as_json(tools):
    plain = tools("run", "read_file", '{"path": "a.txt"}')
    assert plain.exit_code == 0
    assert "see [/api/v1] and\tlist[int]" in plain.stdout
    assert json.loads(tools("run", "read_file", '{"path": "a.txt"}', "--json").stdout) == {
        "tool": "read_file",
        "args": {"path": "a.txt"},
        "ok": True,
        "output": plain.stdout.rstrip("\n"),
    }


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("read_file", '{"path": "../outside.txt"}'), "outside the workspace"),
        (("read_file",), "path"),
        (("read_fiel", "{}"), "read_file"),
        (("search_in_file", '{"path": ".", "pattern": "("}'), "regex"),
    ],
)
def test_a_failed_tool_exits_1(tools, args, said):
    result = tools("run", *args, "--json")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (1, False)
    assert said in json.loads(result.stdout)["output"]


@pytest.mark.parametrize("text", ["path=a.txt", "[1]", "[" * 100_000, '{"n": NaN}'], ids=range(4))
def test_arguments_that_are_no_json_object_exit_2(tools, text):
    result = tools("run", "read_file", text)
    assert result.exit_code == 2
    assert "Give an object" in result.stderr


@pytest.mark.parametrize(("policy", "runs"), [("ask", False), ("never", False), ("always", True)])
def test_a_command_obeys_the_policy_and_ask_means_no_without_a_terminal(tools, project, policy, runs):
    result = tools("run", "run_command", '{"command": "touch ran"}', "--commands", policy)
    assert ((project() / "ran").exists(), result.exit_code) == (runs, 0 if runs else 1)
