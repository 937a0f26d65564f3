import errno
import os
import stat
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evals.fixes.kills import run_kill
from handrail.edits.diffs import FileChange
from handrail.edits.errors import EditError
from handrail.edits.guard import writable_place
from handrail.edits.history import Edits
from handrail.edits.journal import Journal
from support.editing import snapshot

FILES = {"a.py": b"a = 1\r\n", "lib/b.sh": b"echo 1"}
CHANGES = [
    FileChange("a.py", b"a = 1\r\n", b"a = 2\r\n"),
    FileChange("new/deep/c.py", None, b"c = 3\n"),
    FileChange("lib/b.sh", b"echo 1", b"echo 2"),
]


@pytest.fixture
def root(project):
    root = project(FILES)
    (root / "lib/b.sh").chmod(0o751)
    return root


def test_apply_keeps_the_mode_and_undo_restores_everything(root):
    before, edit = snapshot(root), Journal(root).add(CHANGES)
    Edits(root).apply(edit)
    assert [(root / one.path).read_bytes() for one in CHANGES] == [one.after for one in CHANGES]
    assert stat.S_IMODE((root / "lib/b.sh").stat().st_mode) == 0o751
    with pytest.raises(EditError, match="already applied"):
        Edits(root).apply(edit)
    Edits(root).undo()
    assert snapshot(root) == before


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.sampled_from(["a", "b/c", "b/d/e", "é f"]),
        st.tuples(st.none() | st.binary(), st.binary()),
        min_size=1,
    )
)
def test_any_bytes_are_applied_and_undone_exactly(tmp_path, files):
    root = Path(tempfile.mkdtemp(dir=tmp_path))
    for path, (old, _) in files.items():
        if old is not None:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(old)
    before = snapshot(root)
    Edits(root).apply(Journal(root).add([FileChange(path, *pair) for path, pair in files.items()]))
    assert {path: (root / path).read_bytes() for path in files} == {
        path: new for path, (_, new) in files.items()
    }
    Edits(root).undo()
    assert snapshot(root) == before


@pytest.mark.parametrize("action", ["apply", "undo"])
@pytest.mark.parametrize("path", ["lib/b.sh", "new/deep/c.py"])
def test_a_file_that_changed_since_is_named_and_nothing_is_written(root, action, path):
    edit = Journal(root).add(CHANGES)
    if action == "undo":
        Edits(root).apply(edit)
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text("mine")
    before = snapshot(root)
    with pytest.raises(EditError, match=f"{path} changed since"):
        getattr(Edits(root), action)(edit)
    assert snapshot(root) == before


@pytest.mark.parametrize("failing", range(5))
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_full_disk_at_any_step_changes_all_or_nothing(root, monkeypatch, call, failing):
    before, edit, real, calls = snapshot(root), Journal(root).add(CHANGES), getattr(os, call), []

    def full(*given):
        calls.append(given)
        if len(calls) == failing + 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*given)

    monkeypatch.setattr(os, call, full)
    try:
        Edits(root).apply(edit)
    except EditError as error:
        assert "No space left on device. Nothing was changed." in str(error)
    else:
        # A folder that cannot be synced is no reason to stop.
        assert all((root / one.path).read_bytes() == one.after for one in CHANGES)
        Edits(root).undo()
    assert snapshot(root) == before


@pytest.mark.parametrize("seed", range(6))
def test_a_kill_changes_all_or_nothing(tmp_path, seed):
    assert run_kill(seed, tmp_path).is_whole


@pytest.mark.parametrize(
    "path",
    [
        "../out.py",
        "/etc/x",
        ".git/hooks/pre-commit",
        "sub/.GIT/x",
        ".env",
        "keys/id_rsa",
        "link.py",
        "linked/x.py",
        "dangling.py",
        "a\nb",
        "n.ipynb",
    ],
)
def test_some_places_are_never_written(root, tmp_path, path):
    (root / "link.py").symlink_to("a.py")
    (root / "linked").symlink_to(tmp_path)
    (root / "dangling.py").symlink_to(tmp_path / "nothing")
    with pytest.raises(EditError):
        writable_place(root, path)


def test_a_folder_that_became_a_link_is_not_written_through(root, tmp_path):
    edit = Journal(root).add(CHANGES)
    (root / "lib").rename(tmp_path / "outside")
    (root / "lib").symlink_to(tmp_path / "outside")
    with pytest.raises(EditError, match="link"):
        Edits(root).apply(edit)
    assert (tmp_path / "outside/b.sh").read_bytes() == b"echo 1"


def test_a_hard_link_elsewhere_keeps_its_bytes_and_a_read_only_file_is_refused(root, tmp_path):
    (tmp_path / "twin").hardlink_to(root / "a.py")
    Edits(root).apply(Journal(root).add(CHANGES))
    assert (tmp_path / "twin").read_bytes() == FILES["a.py"]
    (root / "a.py").chmod(0o444)
    with pytest.raises(EditError, match="read-only"):
        Edits(root).undo()


def test_the_journal_is_private(root):
    Journal(root).add(CHANGES)
    assert stat.S_IMODE(Journal(root).folder.stat().st_mode) == 0o700
