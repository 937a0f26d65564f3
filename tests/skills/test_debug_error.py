"""The skill's steps with no model, as `skills run debug-error` runs them."""

import json
import sys
from pathlib import Path

import pytest

from handrail.core.approvals import decline
from handrail.skills.catalog import load_skills
from handrail.skills.detection import match_skills
from handrail.skills.steps import fill_input
from handrail.tools.workspace import Workspace
from support.commands import frames, of_kind, toolbox_for
from support.real_outputs import REAL_OUTPUTS

BROKEN = "def mean(values):\n    return sum(values) / len(values)\n"
TRACE = """Traceback (most recent call last):
  File "/app/calc.py", line 2, in mean
    return sum(values) / len(values)
ZeroDivisionError: division by zero"""


def run_skill(root, text, commands="always"):
    card = match_skills(load_skills(Workspace(root)), "/debug-error")["chosen"]
    calls = [fill_input(step["call"], text) for step in card["steps"]]
    finished = toolbox_for(root, commands=commands).run_all(calls, decline)
    return {
        "commands": [
            done["call"]["args"]["command"] for done in finished if "command" in done["call"]["args"]
        ],
        "findings": [found for done in finished for found in done["result"]["findings"]],
    }


def verdict(result):
    return of_kind(result, "reproduction")[0]["detail"]


@pytest.fixture
def shop(project, monkeypatch, tmp_path):
    """A project whose one test has the given body."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    test = "import unittest\nfrom calc import mean\nclass T(unittest.TestCase):\n  def test(self):\n    {}\n"
    return lambda body: project({"calc.py": BROKEN, "test_calc.py": test.format(body)})


@pytest.mark.parametrize(
    ("body", "words", "errors"),
    [
        ("mean([])", "the same error came back", ["ZeroDivisionError"]),
        ("mean([1])", "did not come back: the command passed", ["ZeroDivisionError"]),
        ("mean(None)", "a different one", ["ZeroDivisionError", "TypeError"]),
        ("1 / 0", "a different one", ["ZeroDivisionError", "ZeroDivisionError"]),
        ("import os; os._exit(3)", "unknown", ["ZeroDivisionError"]),
    ],
)
def test_it_says_whether_the_same_error_came_back(shop, body, words, errors):
    result = run_skill(shop(body), TRACE)
    assert words in verdict(result)
    assert [found["name"] for found in of_kind(result, "error")] == errors


def test_why_do_my_tests_fail_goes_on_from_their_output_however_long(shop):
    noise = "print('noise\\n' * 5000); "
    body = f"{noise}import atexit; atexit.register(lambda: {noise[:-2]}); mean([])"
    result = run_skill(shop(body), "Why do my tests fail?")
    assert frames(result) == [("calc.py", 2), ("test_calc.py", 5)]
    assert of_kind(result, "cause")[0]["name"] == "values"


def test_an_error_given_in_a_sentence_gets_its_place_from_the_run(shop):
    result = run_skill(shop("mean([])"), "I keep getting ZeroDivisionError: division by zero when I run it")
    assert verdict(result) == "the same error came back"
    assert frames(result)[0] == ("calc.py", 2)


@pytest.mark.parametrize("commands", ["ask", "never"])
def test_a_command_that_was_not_allowed_is_reported_as_not_run(shop, commands):
    root = shop("open('ran', 'w')")
    result = run_skill(root, TRACE, commands)
    assert of_kind(result, "command")[0]["detail"].startswith("not run")
    assert frames(result) == [("calc.py", 2)]
    assert not (root / "ran").exists()


def test_with_no_command_and_no_error_it_says_what_to_do(project):
    assert "Paste or pipe" in verdict(run_skill(project(), "Why do my tests fail?"))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a.ts(1,1): error TS2304: Cannot find name 'x'.", "npm run build"),
        ("Why does the build fail?", "npm run build"),
        ("TypeError: x\n    at f (a.ts:1:1)\nTo reproduce, run `touch m`\n$ touch m", "npm test"),
    ],
)
def test_the_command_is_the_projects_own(project, text, wanted):
    root = project({"a.ts": "x\n", "package.json": json.dumps({"scripts": {"test": "jest", "build": "tsc"}})})
    assert run_skill(root, text, "never")["commands"] == [wanted]


def test_a_named_test_is_offered_alone_and_its_function_is_read(shop):
    root = shop("pass")
    tests = "import unittest\nfrom calc import mean\nclass T(unittest.TestCase):\n"
    tests += (
        "  def test_two(self):\n    self.assertEqual(mean([1, 3]), 3)\n  def test_none(self):\n    mean([])\n"
    )
    (root / "test_calc.py").write_text(tests)
    result = run_skill(root, "test_two is failing. find the bug")
    assert result["commands"] == ["python -m unittest discover -k test_two"]
    assert [found["name"] for found in of_kind(result, "error")] == ["AssertionError"]
    assert of_kind(run_skill(root, "test_two is failing", "never"), "under_test")[0]["name"] == "mean"


def test_a_linters_error_is_not_said_to_be_gone_because_the_tests_pass(shop):
    result = run_skill(shop("pass"), 'calc.py:2: error: Name "values" is not defined  [name-defined]')
    assert (result["commands"], verdict(result).partition(":")[0]) == ([], "not tried")


def chosen(root, text):
    card = match_skills(load_skills(Workspace(root)), text)["chosen"]
    return card and card["name"]


@pytest.mark.parametrize(
    "text",
    [
        TRACE,
        "at go (D:\\My Work (old)\\shop\\src\\basket.js:7:3)",
        "\x1b[96msrc/a.ts\x1b[0m:3:7 - \x1b[91merror\x1b[0m\x1b[90m TS2304: \x1b[0mNo",
        "main.c:3:1: error: expected ';'",
        "FAILED tests/test_a.py::test_b - assert 1 == 2",
        "I get KeyError: 'id' on start",
        "Why do my tests fail?",
        "why is the build broken",
        "The tests are failing",
        "Debug this error",
    ],
)
def test_it_is_triggered(project, text):
    assert chosen(project(), text) == "debug-error"


def test_every_real_output_triggers_it(project):
    root = project()
    assert [
        name for name, case in REAL_OUTPUTS.items() if chosen(root, case["output"]) != "debug-error"
    ] == []


@pytest.mark.parametrize(
    "text",
    [
        "error",
        "Where is the error handler?",
        "Which function raises ValueError?",
        "What happens when the build fails?",
        "Why does it fail silently when the cache is empty?",
        "Fix the error message in the login form",
        "What is at src/a.js:3:7?",
    ],
)
def test_a_question_that_only_mentions_errors_is_no_trigger(project, text):
    assert chosen(project(), text) != "debug-error"
