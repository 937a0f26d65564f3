import re
from pathlib import Path

import pytest

from handrail.core.approvals import decline
from handrail.core.errors import Cancelled
from handrail.graph.agent import Agent
from support.outside import call, opened
from support.scripted import ScriptedModel, use
from support.skill_folders import invoke_json

GREET = 'def greet(name: str) -> str:\n    """Greet someone."""\n    return f"Hello, {name}"\n'


@pytest.fixture
def add(home):
    (home / "tools").mkdir()
    return lambda name, source: (home / "tools" / name).write_text(source)


def test_the_documented_tool_is_chosen_and_its_result_reviewed(project, add):
    page = (Path(__file__).parents[2] / "docs/adding-tools.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(example.splitlines()) <= 10
    add("words.py", example)
    model = ScriptedModel(select=[use("count_words", path="notes.txt")], draft="notes.txt has 137 words.")
    with Agent(project({"notes.txt": "word " * 137}), chat_model=model) as agent:
        report = agent.ask("How many words are in notes.txt?")
    assert report["tool_calls"][0]["output"] == "notes.txt has 137 words."
    assert report["status"] == "grounded"


def test_a_tool_needs_approval_unless_it_is_declared_read_only(project, add):
    add("greet.py", GREET)
    with opened(project()) as (toolbox, _):
        assert "not run" in toolbox.run_permitted(call("greet", name="Al"), decline)["output"]
        assert toolbox.run_permitted(call("greet", name="Al"), lambda _: "once")["output"] == "Hello, Al"
        assert "greet takes name" in toolbox.check(call("greet", nam="Al"))
    with opened(project(), commands="never") as (toolbox, _):
        assert not {"greet", "run_command"} & {spec["name"] for spec in toolbox.fitting("Greet someone")}


def test_only_the_few_tools_that_fit_are_offered(project, add):
    add("greet.py", GREET)
    add("many.py", "".join(f'def convert_{n}(a: int):\n    """Convert a currency."""\n' for n in range(50)))
    with opened(project()) as (toolbox, _):
        general = [spec["name"] for spec in toolbox.fitting("Which port does the cache use?")]
        assert general == [
            "search_project",
            "read_symbol",
            "find_references",
            "search_in_file",
            "read_file",
            "list_dir",
            "run_command",
        ]
        assert [spec["name"] for spec in toolbox.fitting("Greet Al") if spec.get("outside")] == ["greet"]
        assert len(toolbox.fitting("Convert the currency")) == len(general) + 3
        assert toolbox.fitting("What is the time?")[0]["name"] == "get_current_time"


def test_any_signature_and_value(project, add):
    source = """
from __future__ import annotations
import enum
from pydantic import BaseModel

class Unit(enum.Enum):
    CM = "cm"

class Node(BaseModel):
    children: list[Node] = []

async def measure(schema: Unit, *, tree: Node | None = None) -> dict:
    "Measure it."
    print("working")
    return {"unit": schema.name, "children": len(tree.children)}
"""
    add("measure.py", source)
    args = '{"schema": "cm", "tree": {"children": [{}]}}'
    result = invoke_json("tools", "run", "measure", args, "-C", project(), "--commands", "always")
    assert result["output"] == '{"unit":"CM","children":1}'
    with opened(project()) as (toolbox, _):
        schema = toolbox.tools["measure"].spec["schema"]
    assert schema["properties"]["schema"]["enum"] == ["cm"]
    assert "$ref" not in str(schema)


def test_a_broken_tool_is_reported_and_hides_no_other(project, add):
    add("a.py", "x = 1\nimport not_installed_anywhere")
    add("b.py", "raise SystemExit(3)")
    add("c.py", 'def untyped(a):\n    "Doc."\ndef bare(a: int): ...\ndef _helper(): ...\n' + GREET)
    add("d.py", 'def read_file(path: str):\n    "Mine."')
    with opened(project()) as (toolbox, notices):
        assert "greet" in toolbox.tools
        assert toolbox.tools["read_file"].spec["description"] != "Mine."
    expected = [
        "a.py:2: ModuleNotFoundError",
        "b.py:1",
        "`a: str`",
        "no docstring",
        "second tool named read_file",
    ]
    assert all(words in notice for words, notice in zip(expected, notices, strict=True))


def test_a_tool_that_fails_exits_or_hangs_gives_a_failed_result(project, add):
    add("bad.py", 'import sys, time\ndef fail():\n "a"; 1 / 0\ndef leave():\n "a"; sys.exit(2)')
    add("slow.py", 'import time\ndef hang():\n "a"; time.sleep(60)')
    with opened(project()) as (toolbox, _):
        assert "ZeroDivisionError" in toolbox.run(call("fail"))["output"]
        assert "tried to exit" in toolbox.run(call("leave"))["output"]
        toolbox.context.stop.set()
        with pytest.raises(Cancelled):
            toolbox.run(call("hang"))
    with opened(project(), command_timeout=0.1) as (toolbox, _):
        assert "no result in 0.1 s" in toolbox.run(call("hang"))["output"]


def test_an_entry_point_counts_when_installed_and_not_when_it_is_the_projects(project, tmp_path, monkeypatch):
    root = project(
        {
            "greeting_tools.py": GREET,
            "greeting-1.dist-info/METADATA": "Name: greeting\nVersion: 1\n",
            "greeting-1.dist-info/entry_points.txt": "[handrail.tools]\ngreet = greeting_tools:greet\n",
        }
    )
    monkeypatch.syspath_prepend(root)
    with opened(root) as (toolbox, _):
        assert "greet" not in toolbox.tools
    with opened(tmp_path) as (toolbox, _):
        assert toolbox.run(call("greet", name="Al"))["output"] == "Hello, Al"
