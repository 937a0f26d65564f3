import os
import shutil

import pytest

from handrail.tools.list_dir import list_dir
from handrail.tools.search_in_file import search_in_file
from handrail.tools.unsearched import Unsearched
from handrail.tools.workspace import Workspace
from support.file_tools import context_for, link
from support.repositories import commit, git, write


def walked(root, under="."):
    gaps = Unsearched()
    return sorted(Workspace(root).walk(under, gaps)), gaps.reasons


def test_a_tracked_file_counts_though_a_rule_ignores_it(tmp_path):
    commit(tmp_path, {".gitignore": "lib/\n", "src/lib/api.js": "", "gone.js": ""})
    write(tmp_path, {"src/lib/built.js": "", "new [1].js": ""})
    (tmp_path / "gone.js").unlink()
    assert walked(tmp_path) == ([".gitignore", "new [1].js", "src/lib/api.js"], {})
    assert walked(tmp_path, "src/lib") == (["src/lib/api.js"], {})
    assert list_dir(context_for(tmp_path), "src/lib")["output"].endswith("api.js\nbuilt.js (ignored)")


@pytest.fixture
def parent(tmp_path):
    inner = commit(tmp_path / "inner", {"lib/core.js": "", ".gitignore": "*.tmp\n"})
    root = commit(tmp_path / "parent", {".gitignore": "lib/\n"})
    git(root, "submodule", "add", inner, "engine")
    return commit(root)


def test_a_submodule_has_its_own_list(parent):
    write(parent, {"engine/a.tmp": "", "engine/lib/new.js": ""})
    inside = ["engine/.gitignore", "engine/lib/core.js", "engine/lib/new.js"]
    assert walked(parent) == ([".gitignore", ".gitmodules", *inside], {})
    assert walked(parent, "engine/lib")[0] == inside[1:]


def test_a_submodule_that_is_not_checked_out_is_said(parent, tmp_path):
    git(tmp_path, "clone", parent, "clone")
    assert walked(tmp_path / "clone")[1] == {"engine/": "a submodule that is not checked out"}


@pytest.mark.parametrize("outer_is_repository", [True, False])
def test_a_repository_inside_the_project_has_its_own_list(tmp_path, outer_is_repository):
    if outer_is_repository:
        commit(tmp_path)
    commit(tmp_path / "api", {".gitignore": "lib/\n", "lib/a.py": ""})
    write(tmp_path, {"api/lib/b.py": ""})
    assert walked(tmp_path) == (["api/.gitignore", "api/lib/a.py"], {})


def test_rules_from_above_hold_in_a_subfolder(tmp_path):
    commit(tmp_path, {".gitignore": "local_settings.py\n", "[api]/app.py": "", "a/other.py": ""})
    write(tmp_path, {"[api]/local_settings.py": "", "only/local_settings.py": ""})
    assert walked(tmp_path / "[api]") == (["app.py"], {})
    assert walked(tmp_path / "only") == ([], {})


def test_a_worktree_obeys_the_shared_and_the_users_excludes(tmp_path):
    root = commit(tmp_path / "main", {"a.py": ""})
    write(tmp_path, {"main/.git/info/exclude": "notes.txt\n", "everywhere": "*.bak\n"})
    git(root, "config", "--global", "core.excludesFile", tmp_path / "everywhere")
    git(root, "worktree", "add", tmp_path / "second")
    assert walked(write(tmp_path / "second", {"notes.txt": "", "a.bak": ""})) == (["a.py"], {})


def test_a_project_in_an_ignored_folder_goes_by_its_own_rules(tmp_path):
    commit(tmp_path, {".gitignore": "*\n"})
    write(tmp_path, {"code/shop/a.py": "", "code/shop/.gitignore": "*.log\n", "code/shop/a.log": ""})
    assert walked(tmp_path / "code/shop") == ([".gitignore", "a.py"], {})


def test_installed_and_secret_files_stay_out_though_tracked(tmp_path):
    names = ["a.py", ".env", "node_modules/x/i.js", "env3/pyvenv.cfg", "env3/bin/x.py"]
    assert walked(commit(tmp_path, dict.fromkeys(names, ""))) == (["a.py"], {})


def test_without_git_the_ignore_files_decide(tmp_path, monkeypatch):
    commit(tmp_path, {".gitignore": "lib/\n", "lib/a.py": "", "b.py": ""})
    monkeypatch.setenv("PATH", "")
    assert walked(tmp_path) == ([".gitignore", "b.py"], {})


def test_gits_variables_do_not_lead_to_another_repository(tmp_path, monkeypatch):
    root = commit(tmp_path / "one", {".gitignore": "lib/\n", "lib/a.py": ""})
    monkeypatch.setenv("GIT_DIR", str(commit(tmp_path / "two", {"b.py": ""}) / ".git"))
    assert walked(root)[0] == [".gitignore", "lib/a.py"]


def test_a_damaged_repository_is_walked_and_its_fault_is_said(tmp_path):
    files, gaps = walked(write(commit(tmp_path, {"a.py": ""}), {".git/index": "damaged"}))
    assert files == ["a.py"]
    assert "index" in gaps["./"]


def test_a_sparse_checkout_is_said(tmp_path):
    commit(tmp_path, {"api/a.py": "", "web/b.js": ""})
    git(tmp_path, "sparse-checkout", "set", "api")
    assert walked(tmp_path) == (["api/a.py"], {"web/b.js": "left out of this sparse checkout"})


@pytest.mark.parametrize("in_git", [True, False])
def test_only_a_link_to_code_outside_is_a_gap(tmp_path, in_git):
    write(tmp_path, {"common/rates.py": "RATE = 3\n", "env/pyvenv.cfg": ""})
    root = write(tmp_path / "shop", {"src/a.py": "", ".gitignore": "data\n"})
    targets = {"shared": "../common", "data": "../common", "venv": "../env", "alias": "src", "dead": "../no"}
    for name, target in targets.items():
        link(root / name, target)
    if in_git:
        git(root, "init")
    assert search_in_file(context_for(root), ".", "RATE")["output"].split("\n")[1:] == [
        "Not searched: shared/ (a link that leads out of the project, and was not followed)."
    ]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="root can read everything")
def test_an_unreadable_folder_is_said(tmp_path):
    write(commit(tmp_path), {"closed/a.py": ""})
    (tmp_path / "closed").chmod(0)
    gaps = walked(tmp_path)[1]
    (tmp_path / "closed").chmod(0o700)
    shutil.rmtree(tmp_path / "closed")
    assert gaps == {"closed/": "could not be read"}


def test_files_without_readable_text_are_said_and_pictures_are_not(tmp_path):
    files = {"a.py": "RATE = 3\n".encode("utf-16-le"), "b.ipynb": "<<<<<<< HEAD\n{", "c.png": b"\x89PNG\0\0"}
    assert search_in_file(context_for(write(tmp_path, files)), ".", "RATE")["output"].split("\n")[1:] == [
        "Not searched: a.py (not text in a known encoding).",
        "Not searched: b.ipynb (not a valid notebook).",
    ]
