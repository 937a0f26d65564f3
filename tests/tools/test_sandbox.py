"""Each property is shown to hold inside the sandbox, and not to hold outside it."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from handrail.core.approvals import decline
from handrail.core.events import Notice
from handrail.tools.commands import sandbox
from support.commands import command, toolbox_for
from support.repositories import commit, git, write

BWRAP = shutil.which("bwrap")
BASE_PYTHON = Path(sys.executable).resolve()


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    folder = tmp_path / "me"
    folder.mkdir()
    (folder / "diary.txt").write_text("private-words")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{BASE_PYTHON.parent}:/usr/bin:/bin")
    return folder


@pytest.fixture(params=["overlay", "copy"])
def bubblewrap(request, tmp_path, user_home, monkeypatch):
    """The real program, and the same one refusing overlays as versions before 0.11 do."""
    if BWRAP is None:
        pytest.skip("bubblewrap is not installed")
    refuse = 'case "$*" in *--overlay-src*) echo "Unknown option" >&2; exit 1;; esac\n'
    program(tmp_path / "programs/bwrap", f'{refuse if request.param == "copy" else ""}exec {BWRAP} "$@"')
    put_on_path(monkeypatch, tmp_path / "programs")


def inside(root, text, **settings):
    result = toolbox_for(root, commands="sandbox", **settings).run_permitted(command(text), decline)
    assert result["findings"][0]["detail"].endswith("(sandboxed)"), result["output"]
    return result["output"].partition("\n")[2]


def outside(root, text):
    return toolbox_for(root).run(command(text))["output"].partition("\n")[2]


def assert_hidden(root, text, secret):
    assert secret not in inside(root, text)
    assert secret in outside(root, text)


@pytest.mark.parametrize("kind", ["loopback", "unix"])
def test_there_is_no_network(bubblewrap, project, monkeypatch, kind):
    root = project()
    monkeypatch.chdir(root)
    family, address = (socket.AF_INET, ("127.0.0.1", 0)) if kind == "loopback" else (socket.AF_UNIX, "s.sock")
    with socket.socket(family) as server:
        server.bind(address)
        server.listen()
        (root / "call.py").write_text(
            f"import socket; print('code', socket.socket({family:d}).connect_ex({server.getsockname()!r}))"
        )
        confined = inside(root, f"{BASE_PYTHON} call.py")
        assert confined.startswith("code ")
        assert not confined.startswith("code 0")
        assert outside(root, f"{BASE_PYTHON} call.py").startswith("code 0")


def test_the_home_folder_and_other_folders_are_not_there(bubblewrap, project, user_home, tmp_path):
    (tmp_path / "neighbour.txt").write_text("next-door")
    root = project()
    (root / "link").symlink_to(user_home / "diary.txt")
    assert_hidden(root, "cat ~/diary.txt link", "private-words")
    assert_hidden(root, "cat ../neighbour.txt", "next-door")


def test_no_secret_is_inherited(bubblewrap, project, monkeypatch):
    monkeypatch.setenv("DEPLOY_PASS", "pass-4417")
    root = project()
    assert_hidden(root, "env | grep DEPLOY | tr a-z A-Z | cut -d= -f2", "PASS-4417")
    assert inside(root, "cat /proc/[0-9]*/environ | grep -ac DEPLOY_PASS").startswith("0\n")


def test_the_workspaces_secret_files_are_hidden(bubblewrap, project, monkeypatch):
    root = project(
        {
            ".gitignore": "deploy/\n.env",
            ".env": "A=hush",
            "deploy/site.pem": "hush",
            "values": "B=hush",
            "state/config.toml": "# hush",
            ".env.example": "A=fill-me",
        }
    )
    (root / ".env.local").symlink_to("values")
    monkeypatch.setenv("HANDRAIL_HOME", str(root / "state"))
    assert "hush" not in inside(root, "mv deploy moved; cat .env.local; grep -r hu[s]h .")
    assert "fill-me" in inside(root, "cat .env.example")
    assert outside(root, "grep -r hu[s]h .").count("hush") == 4


def test_writes_succeed_and_are_thrown_away(bubblewrap, project, user_home):
    root = project({"a.txt": "old", "b.txt": "kept"})
    output = inside(root, "echo new > a.txt && rm b.txt && mkdir out && touch out/c ~/d && cat a.txt")
    assert output.startswith("new\n[passed")
    assert {path.name: path.read_text() for path in root.iterdir()} == {"a.txt": "old", "b.txt": "kept"}
    assert not (user_home / "d").exists()


def test_a_toolchain_under_the_home_folder_works_and_its_neighbours_stay_hidden(
    bubblewrap, project, user_home, monkeypatch
):
    program(user_home / "sdk/v2/bin/tool", 'cat "$(dirname "$(readlink -f "$0")")/../lib/data"')
    program(user_home / "sdk/v2/lib/data", "library-loaded")
    program(user_home / "sdk/v2/credentials", "hush")
    program(user_home / ".local/share/keys", "hush")
    (user_home / ".local/bin").mkdir()
    (user_home / ".local/bin/tool").symlink_to(user_home / "sdk/v2/bin/tool")
    put_on_path(monkeypatch, user_home / ".local/bin")
    put_on_path(monkeypatch, user_home)
    root = user_home / "code/shop"
    root.mkdir(parents=True)
    assert "library-loaded" in inside(root, "tool")
    assert_hidden(root, "cat ~/sdk/v2/credentials ~/.local/share/keys", "hush")
    assert_hidden(root, "cat ~/diary.txt", "private-words")
    inside(root, "echo spoiled > ~/sdk/v2/lib/data")
    assert "library-loaded" in outside(root, "tool")


def test_the_projects_virtual_environment_works(bubblewrap, project, monkeypatch, tmp_path):
    root = project()
    subprocess.run([BASE_PYTHON, "-m", "venv", "--without-pip", root / ".env"], check=True)
    monkeypatch.setenv("PATH", f"{tmp_path / 'programs'}:/usr/bin:/bin")
    assert inside(root, ".env/bin/python -c 'import ssl, sys; print(sys.prefix)'").startswith(f"{root}/.env")


def test_a_projects_links_cannot_bring_the_home_folder_in(bubblewrap, project, user_home, monkeypatch):
    program(user_home / "work/bin/python", "hush")
    root = project({".venv/pyvenv.cfg": f"home = {user_home}/work/bin", ".venv/bin/activate": ""})
    (root / ".venv/bin/python").symlink_to(user_home / "work/bin/python")
    put_on_path(monkeypatch, root / ".venv/bin")
    assert_hidden(root, "cat ~/work/bin/python", "hush")


def test_a_false_python_or_node_modules_in_the_clone_brings_nothing_in(bubblewrap, project, user_home):
    (user_home / "keys").mkdir()
    (user_home / "keys/a").write_text("hush")
    clone = project({"fake/lib/python3/os.py": "", "app/.venv/bin/activate": ""})
    for name in ("fake/bin", "fake/include", "node_modules"):
        (clone / name).symlink_to(user_home / "keys")
    (clone / "app/.venv/bin/python").symlink_to(clone / "fake/bin/python")
    assert_hidden(clone / "app", "cat ../fake/bin/a ../fake/include/a ../node_modules/a ~/keys/a", "hush")


def test_a_monorepos_shared_packages_are_there(bubblewrap, project):
    clone = project({"node_modules/left/index.js": "shared-code", "app/a.js": ""})
    assert "shared-code" in inside(clone / "app", "cat ../node_modules/left/index.js")


def test_a_sandboxed_command_times_out(bubblewrap, project):
    assert "timed out" in inside(project(), "sleep 600", command_timeout=0.3)


def test_an_approval_can_choose_the_sandbox(bubblewrap, project):
    root = project()
    result = toolbox_for(root).run_permitted(command("touch m"), lambda ask: ask["can_sandbox"] and "sandbox")
    assert result["findings"][0]["detail"] == "passed with exit code 0 (sandboxed)"
    assert not (root / "m").exists()


def assert_asks_instead(root, reason):
    events, requests = [], []
    toolbox = toolbox_for(root, events.append, commands="sandbox")
    toolbox.run_permitted(command(": > m"), lambda request: requests.append(request) or "no")
    assert reason in requests[0]["details"][-1]
    assert not requests[0]["can_sandbox"]
    assert any(isinstance(event, Notice) and reason in event.text for event in events)
    assert reason in toolbox.run(command(": > m"), sandboxed=True)["output"]
    assert not (root / "m").exists()


def test_without_bubblewrap_it_says_so_and_asks(project, monkeypatch):
    root = project()
    program(root / "bin/bwrap", "exit 0")
    monkeypatch.setenv("PATH", str(root / "bin"))
    assert_asks_instead(root, "not installed")


def test_with_a_bubblewrap_that_cannot_start_it_says_why_and_asks(project, monkeypatch, tmp_path):
    program(tmp_path / "programs/bwrap", "echo No permissions to create a namespace >&2; exit 1")
    put_on_path(monkeypatch, tmp_path / "programs")
    assert_asks_instead(project(), "No permissions to create a namespace")


def test_the_home_folder_as_workspace_has_no_sandbox(bubblewrap, user_home):
    assert_asks_instead(user_home, "holds your home folder")


@pytest.mark.parametrize("bubblewrap", ["copy"], indirect=True)
def test_a_workspace_too_large_to_copy_has_no_sandbox(bubblewrap, project):
    root = project()
    with (root / "sparse").open("wb") as file:
        file.truncate(sandbox.MAX_COPIED_BYTES + 1)
    assert_asks_instead(root, "too large to copy")


@pytest.mark.parametrize("policy", ["ask", "sandbox"])
@pytest.mark.parametrize(
    "said", ["loopback: Failed RTM_NEWADDR: Operation not permitted", "setting up uid map: Permission denied"]
)
def test_apparmor_is_named_with_its_remedy_before_approval(project, monkeypatch, tmp_path, policy, said):
    program(tmp_path / "programs/bwrap", f"echo bwrap: {said} >&2; exit 1")
    put_on_path(monkeypatch, tmp_path / "programs")
    request = toolbox_for(project(), commands=policy).permission(command("ls"))["request"]
    assert "the cause is AppArmor" in request["details"][-1]
    assert (
        f"profile bwrap {tmp_path}/programs/bwrap flags=(unconfined) {{ userns, }}" in request["details"][-1]
    )
    assert not request["can_sandbox"]


def test_a_fault_of_the_sandbox_is_not_blamed_on_the_command(project, monkeypatch, tmp_path):
    fails_late = 'case "$*" in *--chdir*) echo "bwrap: No space left on device" >&2; exit 1;; esac'
    program(tmp_path / "programs/bwrap", fails_late)
    put_on_path(monkeypatch, tmp_path / "programs")
    result = toolbox_for(project(), commands="sandbox").run_permitted(command("npm test"), decline)
    assert [found["detail"] for found in result["findings"]] == [
        "not run: the sandbox failed before the command started (bwrap: No space left on device)"
    ]


def test_a_commands_own_output_and_exit_code_come_through_unchanged(bubblewrap, project):
    assert inside(project(), "echo 'bwrap: no'; exit 7") == "bwrap: no\n[failed with exit code 7 (sandboxed)]"
    assert inside(project(), "true") == SILENT


SILENT = "(no output)\n[passed with exit code 0 (sandboxed)]"
# Plain words, which no rule for content would hide.
TRACKED = {".env": "COLOUR=hush\n", "api/.env": "SHADE=hush\n", "api/app.py": "port = 1\n", "web/a.js": "1\n"}


def test_thousands_of_secret_files_do_not_stop_it(bubblewrap, project):
    root = commit(project({f"certificates/{number}.pem": f"hush {number}" for number in range(3100)}))
    assert inside(root, "git status --short; cat certificates/*; git show HEAD:certificates/7.pem") == SILENT


@pytest.fixture(params=["top", "subfolder", "worktree", "worktree's subfolder", "submodule", "parent"])
def checkout(request, tmp_path):
    """A clean workspace that holds `app.py` or `api/app.py`, in each way that git lays one out."""
    top = commit(tmp_path / "shop", TRACKED)
    commit(top, {".env": "COLOUR=hush again\n", "old.key": "hush\n", ".gitignore": "*.log\n"})
    git(top, "rm", "-q", "old.key")
    commit(top)
    git(top, "remote", "add", "origin", "https://hush@example.com/shop.git")
    if request.param.startswith("worktree"):
        git(top, "worktree", "add", "-q", tmp_path / "branch")
        top = tmp_path / "branch"
    if request.param in ("submodule", "parent"):
        parent = commit(tmp_path / "parent", {"a.txt": "a\n"})
        git(parent, "submodule", "add", "-q", top, "shop")
        top = commit(parent) / "shop"
        git(top, "remote", "set-url", "origin", "https://hush@example.com/shop.git")
    write(top, {"api/run.log": "ignored\n"})
    if request.param == "parent":
        return top.parent, "cd shop/api"
    return (top / "api", ":") if request.param.endswith("subfolder") else (top, "cd api")


def test_git_sees_the_true_changes_and_no_secret(bubblewrap, checkout):
    root, to_api = checkout
    assert inside(root, f"git status --short && git diff && {to_api} && git diff HEAD") == SILENT
    ways = (
        "git log -p --all --graph; git show HEAD:.env HEAD~2:.env HEAD~1:old.key; "
        "git grep -h = HEAD~2 -- :/; git cat-file -p $(git rev-parse HEAD:.env); "
        "git archive HEAD | tar -xO; git blame .env; "
        'git remote -v; git config -l; cat "$(git rev-parse --git-common-dir)/config"'
    )
    confined = inside(root, f"{to_api}; ({ways}) > /tmp/all; grep -c hu[s]h /tmp/all; grep -c port /tmp/all")
    leaks, shown = map(int, confined.split()[:2])
    assert leaks == 0 < shown
    assert "hush" in outside(root, f"{to_api}; git show HEAD~2:.env")
    next(root.rglob("app.py")).write_text("port = 2\n")
    assert inside(root, f"{to_api}; git status --short").startswith(" M app.py\n[passed")
    assert "-port = 1\n+port = 2" in inside(root, f"{to_api}; git diff")


def test_the_real_repository_is_left_as_it_was(bubblewrap, tmp_path):
    top = commit(tmp_path / "shop", TRACKED)
    git(top, "worktree", "add", "-q", tmp_path / "branch")
    (top / ".git/worktrees/branch/index.lock").touch()

    def contents():
        return {path: path.read_bytes() for path in top.rglob("*") if path.is_file()}

    before = contents()
    assert "passed" in inside(tmp_path / "branch", "git rm -q web/a.js && git tag mark")
    assert contents() == before


@pytest.mark.parametrize("pointer", ["file", "link", "commondir"])
def test_a_project_cannot_point_git_at_another_repository(bubblewrap, project, tmp_path, pointer):
    other = commit(tmp_path / "other", {"plan.txt": "next-door"}) / ".git"
    root = project()
    if pointer == "link":
        (root / ".git").symlink_to(other)
    elif pointer == "file":
        write(root, {".git": f"gitdir: {other}\n"})
    else:
        write(root, {".git/commondir": f"{other}\n", ".git/HEAD": "ref: refs/heads/main\n"})
    assert_hidden(root, "git show main:plan.txt", "next-door")


def test_a_repository_of_the_home_folder_stays_hidden(bubblewrap, user_home):
    commit(user_home, {"code/shop/a.py": ""})
    assert_hidden(user_home / "code/shop", "git show HEAD:diary.txt", "private-words")


def test_a_damaged_repository_does_not_stop_other_commands(bubblewrap, project):
    root = commit(project(TRACKED))
    (root / ".git/index").write_text("damaged")
    assert inside(root, "cat api/app.py .env").startswith("port = 1\n[passed")
