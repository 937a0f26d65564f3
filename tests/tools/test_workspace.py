import shutil
import subprocess
import sys

import pytest

from handrail.core.errors import ToolError, UsageError
from handrail.core.secret_files import is_secret
from handrail.tools.named_paths import named_paths
from handrail.tools.unsearched import Unsearched
from handrail.tools.workspace import Workspace
from support.file_tools import link


def test_the_root_must_be_a_folder(tmp_path):
    with pytest.raises(UsageError, match="not a folder"):
        Workspace(tmp_path / "nowhere")


@pytest.mark.parametrize(
    "path", ["../outside.txt", "../missing.txt", "out/outside.txt", "src/../../outside.txt"]
)
def test_nothing_outside_is_read(project, tmp_path, path):
    root = project({"src/a.py": ""})
    (tmp_path / "outside.txt").write_text("private")
    link(root / "out", tmp_path)
    with pytest.raises(ToolError, match="outside the workspace"):
        Workspace(root).read_text(path)


def test_a_loop_of_links_does_not_hide_a_link_that_leads_out(project, tmp_path):
    root = project()
    (tmp_path / "outside.txt").write_text("private")
    link(root / "loop", "loop")
    link(root / "out", tmp_path / "outside.txt")
    with pytest.raises(ToolError):
        Workspace(root).read_text("loop/../out")


@pytest.mark.parametrize("path", ["a\0b", "\udcff.txt", "x" * 300, "x/" * 5000])
def test_impossible_paths_are_refused_briefly(project, path):
    workspace = Workspace(project())
    with pytest.raises(ToolError) as refusal:
        workspace.read_text(path)
    assert len(str(refusal.value).encode()) < 300
    assert not workspace.is_file(path)


def test_absolute_and_windows_paths_inside_work(project):
    root = project({"src/a.py": "text"})
    assert Workspace(root).read_text(str(root / "src/a.py")) == "text"
    assert Workspace(root).read_text("src\\a.py") == "text"


@pytest.mark.parametrize("typed", ["config.py", "src/confg.py", "SRC/Config.py", "src/config.js"])
def test_a_missing_file_names_its_close_match(project, typed):
    with pytest.raises(ToolError, match=r"does not exist\. Did you mean src/config\.py\?"):
        Workspace(project({"src/config.py": "", "README.md": ""})).find(typed)


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "api/.env.staging",
        ".ENV",
        ".env~",
        "prod.env",
        ".envrc",
        "tls/server.key",
        "id_ed25519",
        ".aws/config",
        ".git/config",
        ".envs/.production/.django",
        "config/secrets.yml",
        "terraform.tfstate",
        "example.com.key",
        ".npmrc",
    ],
)
def test_secret_files(path):
    assert is_secret(path)


@pytest.mark.parametrize(
    "path",
    [".env.example", ".env.local.sample", "id_rsa.pub", "secrets.py", "env.js", "src/credentials/a.py"],
)
def test_templates_and_source_are_not_secret(path):
    assert not is_secret(path)


def test_a_link_does_not_launder_a_secret(project):
    root = project({".env": "TOKEN=1", "values.txt": "TOKEN=2"})
    link(root / "notes.txt", ".env")
    link(root / ".env.local", "values.txt")
    for name in ("notes.txt", ".env.local"):
        with pytest.raises(ToolError, match="holds secrets"):
            Workspace(root).read_text(name)


def test_installed_and_ignored_folders_are_not_walked(project):
    names = ["a.py", "node_modules/x/i.js", "env3/pyvenv.cfg", "env3/lib/x.py", "gen/g.py", "t/CACHEDIR.TAG"]
    workspace = Workspace(project({".gitignore": "gen/\n", **dict.fromkeys(names, "")}))
    assert list(workspace.walk()) == [".gitignore", "a.py"]
    assert list(workspace.walk("gen")) == ["gen/g.py"]


def test_handrails_own_folder_is_not_walked(project, monkeypatch):
    root = project({"a.py": "", "data/history": "an earlier question"})
    monkeypatch.setenv("HANDRAIL_HOME", str(root / "data"))
    assert list(Workspace(root).walk()) == ["a.py"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")
@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("*.log\n/top.txt\nbuild/\n", "!keep.log\n/a.py\n"),
        ("*\n!*/\n!*.py\n", ""),
        ("**/deep/**\n!\n[\ntrailing\\\n# comment\n", "build\n"),
        ("\ufeffsub/*\r\n!sub/deep\r\n*.lo?\r\n", "*.txt\n"),
        ("build/\n", "!build/\n"),
        ("/*\n!/sub\n", "deep/*.py\n"),
    ],
)
def test_ignore_rules_agree_with_git(project, outer, inner):
    names = ["a.py", "top.txt", "x.log", "keep.log", "build/b.py"]
    files = {folder + name: "" for folder in ("", "sub/", "sub/deep/") for name in names}
    root = project({**files, ".gitignore": outer, "sub/.gitignore": inner})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    listed = subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout.split()
    shutil.rmtree(root / ".git")
    assert sorted(Workspace(root).walk()) == sorted(listed)
    assert sorted(Workspace(root).walk("sub")) == sorted(name for name in listed if name.startswith("sub/"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_in_another_encoding_is_reported_and_passed_over(project):
    root = project({"a b [1]*.txt": "", "日本.txt": "", "caf\udce9.txt": ""})
    gaps = Unsearched()
    assert list(Workspace(root).walk(".", gaps)) == ["a b [1]*.txt", "日本.txt"]
    assert list(gaps.reasons.values()) == ["named in another encoding"]


def test_a_home_folder_is_no_project(project, monkeypatch):
    root = project({"notes.txt": "", "shop/a.py": ""})
    monkeypatch.setenv("HOME", str(root))
    for folder in (root, root.parent):
        with pytest.raises(ToolError, match="is not a project"):
            Workspace(folder).walk()
    with pytest.raises(ToolError, match="is not a project"):
        Workspace(root).read_text("notes.txt")
    assert list(Workspace(root / "shop").walk()) == ["a.py"]


@pytest.mark.parametrize(
    ("paths", "typed", "count"),
    [
        (["examples/a/app.py", "tests/b/app.py"], "app.py", 0),
        (["examples/a/app.py", "tests/b/app.py"], "@app.py", 2),
        (["examples/a/app.py"], "app.py", 1),
        (["examples/a/app.py", "src/app.py"], "app.py", 2),
    ],
)
def test_a_name_that_only_several_samples_bear_names_none_of_them(project, paths, typed, count):
    workspace = Workspace(project(dict.fromkeys(paths, "x = 1\n")))
    assert len(named_paths(workspace, f"Does it find my {typed} by itself?")["found"]) == count
