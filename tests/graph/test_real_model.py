"""Whole turns on the real `starter` model, through the installed command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.integration

FILES = {
    "package.json": '{"name": "kiosk", "version": "1.0.0", "dependencies": {"left-pad": "1.3.0"}}\n',
    "index.js": "const dayjs = require('dayjs');\n",
    "conf/cache.toml": "[cache]\nport = 6380\n\n[mail]\nport = 2525\n",
}


@pytest.fixture
def ask(project):
    root = project(FILES)

    def ask(question, *options):
        command = [Path(sys.executable).with_name("handrail"), "ask", "--json", "--model", "starter"]
        run = subprocess.run(
            [*command, "--seed", "1", "-C", root, *options, question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert run.returncode == 0, run.stderr + run.stdout
        return json.loads(run.stdout)

    return ask


def test_a_look_up_passes_review_at_once_and_cites_its_line(ask):
    turn = ask("Which port does the cache use in conf/cache.toml?")
    assert "6380" in turn["answer"]
    assert [review["verdict"] for review in turn["reviews"]] == ["OK"]
    assert {"path": "conf/cache.toml", "line": 2, "text": "port = 6380"} in turn["sources"]


def test_a_name_is_remembered_across_processes(ask):
    ask("Hi, my name is Alex", "--session", "chat")
    assert "Alex" in ask("What is my name?", "--session", "chat")["answer"]


def test_a_skills_findings_stand_whatever_the_model_says(ask):
    turn = ask("Check the dependencies")
    found = {(finding["kind"], finding["name"]) for finding in turn["findings"]}
    assert {("missing", "dayjs"), ("unused", "left-pad")} <= found
    assert turn["usage"]["model_calls"] >= 1


def test_the_model_plans_and_chooses_a_valid_call_by_itself(ask):
    turn = ask(
        "Read conf/cache.toml in this project", "--no-rules", "--max-turn-calls", "1", "--max-reviews", "2"
    )
    [call] = turn["tool_calls"]
    assert call["args"].get("path", ".") in [".", *FILES]
    assert "Bad arguments" not in call["output"]
