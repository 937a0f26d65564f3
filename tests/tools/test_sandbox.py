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
    assert_hidden(root, "env | grep DEPLOY", "pass-4417")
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
