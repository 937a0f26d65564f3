import re
from pathlib import Path

from support.skill_folders import invoke, invoke_json, write_skill


def test_a_new_skill_works_as_it_is(project, home):
    root = project({"a.py": "x = 1\n# TODO: more\n"})
    assert invoke_json("skills", "new", "My_Notes") == {
        "name": "my-notes",
        "path": str(home / "skills/my-notes"),
    }
    assert invoke("skills", "check", "my-notes", "-C", root).exit_code == 0
    assert "a.py:2: # TODO: more" in invoke("skills", "run", "my_notes", "-C", root).stdout
    assert "my-notes" in invoke("skills", "list", "-C", root).stdout


def test_new_refuses_a_bad_or_taken_name(project):
    root = project()
    assert invoke("skills", "new", "ours", "--project", "-C", root).exit_code == 0
    (root / ".agents/skills/ours/SKILL.md").write_text("edited")
    for name in ("ours", "../out", "debug-error"):
        assert invoke("skills", "new", name, "--project", "-C", root).exit_code == 2
    assert (root / ".agents/skills/ours/SKILL.md").read_text() == "edited"


def test_run_takes_piped_text_and_reports_a_command_that_was_not_allowed(project, home):
    root = project({"a.py": "call(x)\n"})
    workflow = """
        [[steps]]
        tool = "search_in_file"
        args = { path = ".", pattern = "{input}" }
        [[steps]]
        tool = "run_command"
        args = { command = "touch marker" }
    """
    write_skill(home / "skills", "uses", workflow=workflow)
    report = invoke_json("skills", "run", "uses", "-C", root, given="call(")
    assert list(report) == ["skill", "tool_calls", "findings"]
    assert "a.py:1" in report["tool_calls"][0]["output"]
    assert report["findings"][0]["detail"].startswith("not run")
    assert not (root / "marker").exists()
    invoke("skills", "run", "uses", "x", "-C", root, "--commands", "always")
    assert (root / "marker").exists()


def test_run_says_why_nothing_came_of_it(project, home):
    root = project()
    write_skill(home / "skills", "plain")
    write_skill(home / "skills", "failing", workflow='[[steps]]\ntool = "read_file"\nargs.path = "gone"')
    assert "has no steps" in invoke("skills", "run", "plain", "-C", root).stderr
    assert invoke("skills", "run", "failing", "-C", root).exit_code == 1
    unknown = invoke("skills", "run", "plane", "-C", root)
    assert unknown.exit_code == 2
    assert "Did you mean plain?" in unknown.stderr


def test_the_documented_skill_runs(project, home):
    page = (Path(__file__).parents[2] / "docs/skills.md").read_text()
    skill, workflow = (re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("markdown", "toml"))
    write_skill(home / "skills", "find-settings", workflow=workflow, files={"SKILL.md": skill})
    root = project({"app.py": 'import os\nport = os.environ["PORT"]\n'})
    assert invoke("skills", "check", "find-settings", "-C", root).exit_code == 0
    assert "app.py:2" in invoke("skills", "run", "find-settings", "port", "-C", root).stdout
