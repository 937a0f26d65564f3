"""The examples in docs/python-api.md run as they stand."""

import re
from pathlib import Path

import pytest

from handrail.graph.agent import Agent
from support.agents import CACHE, PORT_ANSWER
from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel

PAGE = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
DRAFTS_AND_OUTPUT = [
    (PORT_ANSWER, f"{PORT_ANSWER} grounded\nconf/cache.toml:2\n"),
    ("It printed hello.", "run_command True\n"),
    ("Hello Alex.", "turn 2\ndetect_skill plan draft review finish\nverified\n"),
]


@pytest.mark.parametrize(
    ("example", "case"), list(zip(EXAMPLES, DRAFTS_AND_OUTPUT, strict=True)), ids=range(3)
)
def test_an_example_prints_what_it_should(example, case, project, monkeypatch, capsys):
    draft, output = case
    monkeypatch.chdir(project(CACHE))
    with MockOllama(ScriptedModel(draft=draft)) as server:
        monkeypatch.setenv("HANDRAIL_BASE_URL", server.url)
        monkeypatch.setenv("HANDRAIL_MODEL", "scripted")
        exec(example, {})
    assert capsys.readouterr().out == output


def test_every_method_is_on_the_page():
    methods = [name for name, value in vars(Agent).items() if callable(value) and not name.startswith("_")]
    assert [name for name in methods if f"`{name}(" not in PAGE] == []
