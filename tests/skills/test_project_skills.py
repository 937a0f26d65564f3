import pytest

from handrail.graph.agent import Agent
from handrail.skills.catalog import load_skills
from handrail.skills.detection import match_skills
from handrail.tools.workspace import Workspace
from support.dependencies import package_json
from support.scripted import ScriptedModel

SHOP = {"package.json": package_json("left-pad"), "a.js": "import 'ms'; import './b'", "b.js": ""}


def ask(root, question, **settings):
    with Agent(root, chat_model=ScriptedModel(draft="That is all."), review="off", **settings) as agent:
        return {one["kind"]: one for one in agent.ask(question)["findings"]}


@pytest.mark.parametrize(
    ("text", "skill"),
    [
        ("Analyze the project structure", "analyze-project"),
        ("Give me an overview of this repo", "analyze-project"),
        ("What does this project do?", "analyze-project"),
        ("Draw a map of the imports", "analyze-project"),
        ("Check my dependencies", "resolve-dependencies"),
        ("Are there any unused or missing packages?", "resolve-dependencies"),
        ("Which dependencies are not installed?", "resolve-dependencies"),
        ("Which version of react is declared?", None),
        ("What are the dependencies?", None),
        ("Explain the project's cache", None),
        ("What does this project use for logging?", None),
    ],
)
def test_triggers(project, text, skill):
    chosen = match_skills(load_skills(Workspace(project())), text)["chosen"]
    assert (chosen and chosen["name"]) == skill


@pytest.mark.parametrize(
    ("recipe", "commands", "status"),
    [("true", "always", "passed"), ("false", "always", "failed"), ("touch ran", "never", "not run")],
)
def test_the_build_status_is_what_the_command_did(project, recipe, commands, status):
    root = project({**SHOP, "Makefile": f"build:\n\t{recipe}\n"})
    found = ask(root, "Analyze the project", commands=commands)
    assert (found["command"]["name"], found["project"]["name"]) == ("make build", "demo")
    assert found["command"]["detail"].startswith(status)
    assert "import_map" not in found
    assert not (root / "ran").exists()


def test_the_map_is_drawn_on_request(project):
    found = ask(project(SHOP), "Analyze the project and draw a diagram")
    assert '```mermaid\nflowchart LR\n    n0["a.js"] -->|1| n1["b.js"]' in found["import_map"]["detail"]


def test_dependencies_are_checked_and_then_the_build(project):
    found = ask(project(SHOP), "Check the dependencies")
    assert list(found) == ["missing", "unused", "checked", "environment", "build"]
    assert (found["missing"]["name"], found["unused"]["name"]) == ("ms", "left-pad")
