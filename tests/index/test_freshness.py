import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from handrail.core.errors import Cancelled, ToolError
from handrail.index import freshness
from handrail.index.terms import word_term
from handrail.tools.search_project import search_project
from handrail.tools.workspace import Workspace
from support.file_tools import context_for

MANY_FILES = {f"m{number}.py": f"LIMIT_{number} = {number}\n" for number in range(450)}


def first_text(context, query):
    return search_project(context, query)["evidence"][0]["text"]


def absent(context, query, path="."):
    return search_project(context, query, path)["search"]["absent"]


@pytest.fixture
def settled(monkeypatch):
    """Files count as old, so that their stamps are trusted."""
    monkeypatch.setattr(freshness, "_CLOCK_TICK_NS", -(10**12))


def test_an_edit_that_keeps_size_and_time_is_seen(project):
    root = project({"a.py": "OLD_NAME = 1\n"})
    context, before = context_for(root), (root / "a.py").stat()
    assert absent(context, "OLD_NAME NEW_NAME") == ["NEW_NAME"]
    (root / "a.py").write_text("NEW_NAME = 2\n")
    os.utime(root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert absent(context, "OLD_NAME NEW_NAME") == ["OLD_NAME"]


def test_added_deleted_renamed_and_newly_ignored_files_are_seen(project, settled):
    root = project({"a.py": "alpha", "b.py": "beta", "c.py": "gamma", "d.py": "delta"})
    context = context_for(root)
    assert absent(context, "alpha beta gamma delta omega") == ["omega"]
    (root / "a.py").unlink()
    (root / "b.py").rename(root / "moved.py")
    project({".gitignore": "c.py", "d.py": "omega, edited"})
    assert absent(context, "alpha beta gamma delta omega") == ["alpha", "gamma", "delta"]
    assert search_project(context, "beta")["evidence"][0]["path"] == "moved.py"


def test_unchanged_files_are_not_read_again(project, settled, monkeypatch):
    context = context_for(project(MANY_FILES))
    first_text(context, "LIMIT_7")
    read, original = set(), Workspace.read_text
    monkeypatch.setattr(Workspace, "read_text", lambda self, path: read.add(path) or original(self, path))
    assert absent(context, "kafka") == ["kafka"]
    assert not read & MANY_FILES.keys()


def test_an_ignored_file_is_searched_only_when_named(project):
    context = context_for(project({".gitignore": "*.log", "build.log": "segfault\n"}))
    assert absent(context, "segfault", "build.log") == []
    assert absent(context, "segfault") == ["segfault"]


def test_the_index_is_private_and_holds_no_secret(project, home):
    context = context_for(project({".env.staging": "TOKEN=hunter2\n", ".env.example": "TOKEN=changeme\n"}))
    result = search_project(context, "TOKEN hunter2")
    assert result["search"]["absent"] == ["hunter2"]
    assert [piece["path"] for piece in result["evidence"]] == [".env.example"]
    with pytest.raises(ToolError, match="holds secrets"):
        search_project(context, "TOKEN", ".env.staging")
    stored = [path.read_bytes() for path in (home / "indexes").iterdir()]
    assert any(b".env.example" in data for data in stored) and not any(b"hunter2" in data for data in stored)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [home / "indexes", *(home / "indexes").iterdir()])


@pytest.mark.parametrize("damage", ["garbage", "cut", "middle"])
def test_a_damaged_index_is_built_again(project, home, settled, damage):
    context = context_for(project({"a.py": "PORT = 80\n"}))
    first_text(context, "PORT")
    (index,) = home.rglob("*.sqlite")
    data = index.read_bytes()
    forms = {
        "garbage": b"junk" * 999,
        "cut": data[:40_000],
        "middle": data[:32_768].ljust(len(data), b"\xff"),
    }
    index.write_bytes(forms[damage])
    assert first_text(context, "PORT") == "PORT = 80"


def test_a_data_folder_that_cannot_be_written_is_named(project, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HANDRAIL_HOME", str(tmp_path / "file/home"))
    with pytest.raises(ToolError, match=r"index cannot be kept in .*HANDRAIL_HOME"):
        search_project(context_for(project({"a.py": ""})), "x")


def test_indexes_of_another_version_or_unused_for_long_are_deleted(project, home):
    root = project({"one/a.py": "", "two/a.py": "", "three/a.py": ""})
    absent(context_for(root / "one"), "x")
    (unused,) = home.rglob("*.sqlite")
    absent(context_for(root / "two"), "x")
    os.utime(unused, (0, time.time() - 61 * 86_400))
    released = home / "indexes/0123456789abcdef0123.sqlite"
    released.touch()
    absent(context_for(root / "three"), "x")
    assert not unused.exists() and not released.exists() and len(list(home.rglob("*.sqlite"))) == 2


@pytest.mark.parametrize("rest", ["OTHER = 1\n", None])
def test_what_leaves_a_file_leaves_the_bytes_of_the_index(project, home, rest):
    root = project({**MANY_FILES, "keys.py": "def xylophone():\n    return 'marimba'\n"})
    traces = [b"xylophone", word_term("marimba").to_bytes(4, sys.byteorder)]

    def stored():
        absent(context_for(root), "x")
        data = b"".join(path.read_bytes() for path in (home / "indexes").iterdir())
        return [trace in data for trace in traces]

    assert stored() == [True, True]
    if rest:
        project({"keys.py": rest})
    else:
        (root / "keys.py").unlink()
    assert stored() == [False, False]


def test_a_stopped_first_index_shows_progress_and_carries_on(project, settled):
    context, events = context_for(project(MANY_FILES)), []

    def stop_midway(event):
        if event.done == 200:
            context.stop.set()

    with pytest.raises(Cancelled):
        search_project(replace(context, emit=stop_midway), "LIMIT_449")
    context.stop.clear()
    assert first_text(replace(context, emit=events.append), "LIMIT_449") == "LIMIT_449 = 449"
    assert [(event.done, event.total) for event in events] == [(0, 250), (200, 250), (250, 250)]


def test_too_many_files_are_refused(project, monkeypatch):
    monkeypatch.setattr(freshness, "MAX_FILES", 2)
    with pytest.raises(ToolError, match="over 2 files"):
        search_project(context_for(project({"a": "", "b": "", "c": ""})), "x")


def test_two_processes_index_at_once(project):
    script = """
import sys
from handrail.core.settings import Settings
from handrail.index.terms import word_term
from handrail.tools.search_project import search_project
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace
print(search_project(ToolContext(Workspace(sys.argv[1]), Settings()), "LIMIT_449")["evidence"][0]["text"])
"""
    command = [sys.executable, "-c", script, str(project(MANY_FILES))]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [run.communicate(timeout=180)[0] for run in runs] == ["LIMIT_449 = 449\n"] * 2
