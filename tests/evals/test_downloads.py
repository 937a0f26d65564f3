import pytest

from evals.downloads import DownloadError, fetch
from support.repositories import commit, git


@pytest.mark.parametrize(
    "spec",
    [
        "click",
        "pypi:click",
        "pypi:--index-url==1",
        "npm:../x@1",
        "npm:a@latest",
        "git:a/b@main",
        f"git:a/..@{'0' * 40}",
        f"git:-a/b@{'0' * 40}",
    ],
)
def test_only_a_pinned_package_is_fetched(spec):
    with pytest.raises(DownloadError, match="is not pypi:NAME==VERSION"):
        fetch(spec)


def test_a_missing_client_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DownloadError, match="needs npm"):
        fetch("npm:express@4.21.2")


def test_a_clone_holds_the_history_up_to_its_commit(tmp_path, monkeypatch):
    origin = tmp_path / "origin"
    for number in (1, 2, 3):
        commit(origin, {"version.txt": f"{number}\n"}, f"Version {number}")
    second = git(origin, "rev-parse", "HEAD~1")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{origin}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/owner/shop")

    clone = fetch(f"git:owner/shop@{second}")
    assert (clone / "version.txt").read_text() == "2\n"
    assert git(clone, "log", "--all", "--format=%s").splitlines() == ["Version 2", "Version 1"]
    with pytest.raises(DownloadError, match="git could not fetch"):
        fetch(f"git:owner/shop@{'1' * 40}")
    assert [path for path in clone.parent.iterdir() if path.is_dir()] == [clone]
