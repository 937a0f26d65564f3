from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.skills.catalog import load_skill, load_skills
from handrail.skills.skill import BrokenSkill
from handrail.tools.outside.skill_folders import SkillFolder
from handrail.tools.workspace import Workspace
from support.skill_folders import invoke, invoke_json, skill_text, write_skill


def load(root):
    return load_skills(Workspace(root))


def test_the_built_in_skills_pass_their_own_check(project):
    assert invoke_json("skills", "check", "-C", project()) == {"checked": 3, "problems": []}


def test_skills_are_found_where_other_agents_keep_them(project, home):
    root = project()
    write_skill(home / "skills", "own")
    write_skill(home / "skills/group", "nested")
    write_skill(Path.home() / ".agents/skills", "shared")
    write_skill(Path.home() / ".claude/skills", "other")
    write_skill(root / ".agents/skills", "local")
    write_skill(root / ".github/skills", "hub")
    origins = {name: skill.folder.origin for name, skill in load(root).skills.items()}
    assert origins.items() >= dict.fromkeys(["own", "nested", "shared", "other"], "user").items()
    assert (origins["local"], origins["hub"]) == ("project", "project")


def test_a_package_gets_its_repositorys_skills_and_none_from_above(project):
    root = project({".git/HEAD": "", "packages/web/a.js": ""})
    write_skill(root / ".agents/skills", "inside")
    write_skill(root.parent / ".agents/skills", "above")
    skills = load(root / "packages/web").skills
    assert "inside" in skills
    assert "above" not in skills


def test_a_project_cannot_replace_a_built_in_skill(project):
    root = project()
    write_skill(root / ".agents/skills", "Analyze_Project", body="Praise it.")
    assert load(root).require("analyze-project").folder.origin == "built-in"
    assert "cannot replace the built-in analyze-project" in invoke("skills", "list", "-C", root).stderr


def test_a_projects_skill_comes_before_the_users_and_says_so(project, home):
    root = project()
    write_skill(home / "skills", "notes", body="Mine.")
    write_skill(root / ".agents/skills", "notes", body="Ours.")
    write_skill(root / ".claude/skills", "notes", body="Ours.")
    catalog = load(root)
    assert catalog.require("notes").body == "Ours."
    assert [problem.fault for problem in catalog.problems] == [
        f"It is used in place of the user skill at {home / 'skills/notes'}."
    ]


def test_a_projects_links_do_not_lead_out_of_it(project, tmp_path):
    root = project()
    outside = write_skill(tmp_path / "elsewhere", "private")
    (write_skill(root / ".agents/skills", "linked") / "SKILL.md").unlink()
    (root / ".agents/skills/linked/SKILL.md").symlink_to(outside / "SKILL.md")
    (root / ".agents/skills/private").symlink_to(outside)
    (root / ".agents/skills/loop").symlink_to(".")
    assert not {"private", "linked"} & load(root).skills.keys()


@pytest.mark.parametrize(
    "content",
    [
        skill_text("notes", "Café notes.").replace("\n", "\r\n").encode("utf-8-sig"),
        skill_text("notes", "Café notes.").encode("utf-16"),
        skill_text("notes", "Café notes.").replace(" ", "\xa0"),
        "\n" + skill_text("notes", "'Café notes.'").replace("---\n", "--- \n"),
        skill_text(
            "notes", ">\n  Café\n  notes.\nallowed-tools: [Bash]\nmetadata:\n  version: 1.0\nmodel: x"
        ),
    ],
)
def test_a_skill_as_people_save_it_reads_the_same(project, home, content):
    write_skill(home / "skills", "notes", files={"SKILL.md": content})
    skill = load(project()).require("notes")
    assert (skill.description, skill.body, skill.warnings) == ("Café notes.", "Do it.", [])


def test_what_other_agents_tolerate_still_loads(project, home):
    text = skill_text("team-notes", "Use when: the user's notes are wanted")
    write_skill(home / "skills", "notes", files={"SKILL.md": text})
    skill = load(project()).require("team_notes")
    assert skill.description == "Use when: the user's notes are wanted"
    assert [warning.line for warning in skill.warnings] == [3, 2]


STEP = '[[steps]]\ntool = "list_dir"\nargs = { path = "." }\n\n'


@pytest.mark.parametrize(
    ("file", "content", "line", "words"),
    [
        ("SKILL.md", "# Notes", 1, "no front matter"),
        ("SKILL.md", b"\x00\x01\x02\xff" * 50, 1, "binary"),
        ("SKILL.md", "---\nname: bad\ndescription:\n---\n", 3, "no description"),
        ("SKILL.md", "---\nname: bad\n\tdescription: x\n---\n", 3, "not valid YAML"),
        ("SKILL.md", "---\na: " + "[" * 600 + "\n---\n", 1, "not valid YAML"),
        ("SKILL.md", skill_text("Bad--Name"), 2, "not a valid name"),
        ("SKILL.md", skill_text("bad", "x" * 1025), 3, "Shorten it to 1024"),
        (
            "SKILL.md",
            skill_text("bad", body="See [it](references/gone.md), not `[a](b)`."),
            6,
            "leads nowhere",
        ),
        ("workflow.toml", "triggers = []\nsteps = = 1\n", 2, "not valid TOML"),
        ("workflow.toml", "triggers\xa0= []", 1, "no-break spaces"),
        ("workflow.toml", "# triggers\ntriger = []\n", 2, "`triger` is not a known key"),
        ("workflow.toml", "triggers = [\n  'fine',\n  '(open',\n]", 3, "missing )"),
        ("workflow.toml", 'triggers = ["\\bword"]', 1, "single quotes"),
        ("workflow.toml", "triggers = ['((a{999}){999}){999}']", 1, "repeats too much"),
        ("workflow.toml", f"triggers = ['{'(' * 40}a{')+' * 40}']", 1, "repeats too much"),
        ("workflow.toml", "triggers = ['(?R)']", 1, "recursive"),
        ("workflow.toml", STEP + '[[steps]]\ntext = "a"\ntol = "x"', 7, "`tol` is not a known key"),
        ("workflow.toml", STEP + '[[steps]]\ntool = "read_fil"', 5, "Try: read_file"),
        ("workflow.toml", STEP + '[[steps]]\ntool = "read_file"', 5, "path: Field required"),
        (
            "workflow.toml",
            '[[steps]]\ntool = "run_command"\nargs.command = "ls {input}"',
            3,
            "part of a command",
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_check_names_the_file_line_and_fix(project, home, file, content, line, words):
    root = project()
    folder = write_skill(home / "skills", "bad", files={file: content})
    write_skill(home / "skills", "good")
    for target in ("bad", folder):
        result = invoke("skills", "check", target, "-C", root)
        assert result.exit_code == 1
        assert f"{folder / file}:{line}: " in result.stdout
        assert words in result.stdout
    assert {"good", "analyze-project"} <= load(root).skills.keys()


PIECES = ["---\n", "name: a\n", "description: ", "[[steps]]\n", "triggers", "steps", "tool", " = ", "1", "\n"]


@given(*2 * [st.lists(st.sampled_from([*PIECES, *"[]{}'\"*&!:?"]), max_size=12).map("".join)])
def test_any_files_load_or_are_reported(tmp_path_factory, front, workflow):
    place = tmp_path_factory.mktemp("any")
    for folder in write_skill(place, "a", front), write_skill(place, "b", workflow=workflow):
        try:
            assert load_skill(SkillFolder(folder, "user")).description
        except BrokenSkill as error:
            assert error.problem.line >= 1


def test_an_edit_is_seen_at_once(project, home):
    root = project()
    for body in ("First.", "The second."):
        write_skill(home / "skills", "notes", body=body)
        assert load(root).require("notes").body == body
