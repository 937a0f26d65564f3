import shutil
import subprocess

import pytest

from support.skill_folders import invoke, invoke_json, skill_text, write_skill

WORKFLOW = '[[steps]]\ntool = "run_command"\nargs.command = "touch marker\\r"'


def git(repository, *arguments, given=None):
    command = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run([*command, *arguments], input=given, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(repository):
    git(repository, "add", "-A")
    git(repository, "commit", "-m", "Change")
    return git(repository, "rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "shelf"
    write_skill(folder / "skills", "builder", workflow=WORKFLOW, files={"scripts/go.sh": "touch marker"})
    write_skill(folder / "skills", "writer")
    (folder / "skills/builder/scripts/go.sh").chmod(0o755)
    git(folder, "init")
    commit(folder)
    return folder


def installed(home):
    return sorted(path.name for path in home.glob("skills/*"))


def test_add_lists_shows_what_would_run_and_asks(repository, home):
    result = invoke("skills", "add", repository.as_uri())
    assert "offers: builder, writer" in result.stderr
    assert 'Would run: run_command {"command": "touch marker\\r"}' in result.stderr
    assert "scripts/go.sh" in result.stderr
    assert (result.exit_code, installed(home)) == (2, [])


def test_add_pins_the_commit_and_runs_nothing(repository, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pinned = git(repository, "rev-parse", "HEAD")
    assert invoke_json("skills", "add", "shelf", "builder", "--yes")[0]["commit"] == pinned
    write_skill(repository / "skills", "builder", "Changed.")
    commit(repository)
    (listed,) = [skill for skill in invoke_json("skills", "list") if skill["origin"] == "user"]
    assert listed["source"] == {"url": str(repository), "ref": None, "commit": pinned}
    assert listed["description"] == "Does one thing."
    assert (home / "skills/builder/scripts/go.sh").stat().st_mode & 0o100
    assert not [*tmp_path.rglob("marker"), *home.rglob("marker")]


def test_update_shows_the_change_and_keeps_edits(repository, home):
    invoke("skills", "add", repository, "--yes")
    assert {one["status"] for one in invoke_json("skills", "update")} == {"up to date"}
    shutil.rmtree(repository / "skills/builder/scripts")
    write_skill(repository / "skills", "writer", "Changed.")
    latest = commit(repository)
    (home / "skills/writer/mine.md").write_text("My notes")
    assert "Changed: scripts/go.sh" in invoke("skills", "update", "builder").stderr
    assert (home / "skills/builder/scripts").exists()
    result = invoke("skills", "update", "--yes")
    assert f"builder: updated, at commit {latest[:7]}" in result.stdout
    assert not (home / "skills/builder/scripts").exists()
    assert "You have edited" in result.stderr
    assert result.exit_code == 1
    assert (home / "skills/writer/mine.md").exists()


def test_a_ref_is_followed_by_update(repository, home):
    git(repository, "tag", "v1")
    write_skill(repository / "skills", "writer", "Changed.")
    commit(repository)
    invoke("skills", "add", repository, "writer", "--ref", "v1", "--yes")
    assert invoke_json("skills", "update", "--yes")[0]["status"] == "up to date"
    assert "Changed" not in (home / "skills/writer/SKILL.md").read_text()


def test_remove_asks_and_stays_in_the_users_folder(repository, home):
    invoke("skills", "add", repository, "--yes")
    (home / "skills/linked").symlink_to(repository / "skills/writer")
    assert invoke("skills", "remove", "writer").exit_code == 2
    for name in ("..", str(repository / "skills/writer"), "debug-error"):
        assert invoke("skills", "remove", name, "--yes").exit_code == 2
    for name in ("writer", "linked"):
        assert invoke("skills", "remove", name, "--yes").exit_code == 0
    assert installed(home) == ["builder"]
    assert (repository / "skills/writer/SKILL.md").exists()


def test_broken_built_in_and_taken_names_do_not_stop_the_others(repository, home):
    write_skill(repository / "skills", "broken", workflow="oops")
    write_skill(repository / "skills", "analyze-project")
    commit(repository)
    write_skill(home / "skills", "writer", "Mine.")
    assert "skills/broken/workflow.toml:1" in invoke("skills", "add", repository, "--yes").stderr
    assert installed(home) == ["builder", "writer"]
    assert invoke("skills", "add", repository, "writer", "--yes").exit_code == 1
    assert "Mine." in (home / "skills/writer/SKILL.md").read_text()


def test_no_name_or_link_leaves_the_skills_folder(tmp_path, home):
    folder = tmp_path / "solo"
    folder.mkdir()
    git(folder, "init")
    blob = git(folder, "hash-object", "-w", "--stdin", given=skill_text("../../escaped"))
    link = git(folder, "hash-object", "-w", "--stdin", given=str(tmp_path))
    inner = git(folder, "mktree", given=f"100644 blob {blob}\tescaped\n")
    entries = [f"100644 blob {blob}\tSKILL.md", f"120000 blob {link}\tlink"]
    entries += [f"040000 tree {inner}\t{name}" for name in ("..", ".git")]
    tree = git(folder, "mktree", given="\n".join(entries))
    git(folder, "update-ref", "HEAD", git(folder, "commit-tree", "-m", "Odd", tree))
    assert "Left out" in invoke("skills", "add", folder, "--yes").stderr
    written = sorted(path.relative_to(home).as_posix() for path in home.rglob("*"))
    assert written == ["skills", "skills/solo", "skills/solo/.handrail-source.json", "skills/solo/SKILL.md"]


def test_what_is_no_skill_repository_gets_a_short_message(repository, tmp_path):
    assert "Cannot read the repository" in invoke("skills", "add", tmp_path / "gone").stderr
    assert invoke("skills", "add", "--", f"--upload-pack=touch {tmp_path}/marker").exit_code == 1
    assert not (tmp_path / "marker").exists()
    assert "no skill named nope" in invoke("skills", "add", repository, "nope").stderr
    shutil.rmtree(repository / "skills")
    commit(repository)
    assert "no folder has a SKILL.md" in invoke("skills", "add", repository).stderr
