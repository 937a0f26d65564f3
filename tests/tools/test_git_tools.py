import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.errors import ToolError
from handrail.tools.git.comparison import uncommitted_hunks
from handrail.tools.git.hunks import earlier_lines, edits, hunks
from handrail.tools.git_diff import git_diff
from handrail.tools.git_history import git_history
from handrail.tools.workspace import Workspace
from support.file_tools import context_for, link
from support.repositories import commit, git, write

CART = "RATE = 2\n\n\nclass Cart:\n    def total(self):\n        price = 1\n        return price * RATE\n"
# No masking rule knows these, so only the file's name can keep them out.
PRIVATE = "".join(f"SHELF_{number}=marmalade{number}\n" for number in range(6))


def diff(root, **args):
    return git_diff(context_for(root), **args)


def history(root, *args):
    return git_history(context_for(root), *args)


def subjects(result):
    return [
        found["detail"].removeprefix("2024-03-05 ").removesuffix(" (Tester)") for found in result["findings"]
    ]


def test_each_hunk_is_a_piece_and_source_comes_first(tmp_path):
    commit(tmp_path, {"shop/cart.py": CART, "a.lock": "1\n", "old.py": "def gone(): ...\n", "same.py": "a\n"})
    changed = {"shop/cart.py": CART.replace("* RATE", "+ RATE"), "a.lock": "2\n", "same.py": "a\n"}
    write(tmp_path, {**changed, "a_test.py": "x = 1\n", "env/pyvenv.cfg": "", "env/a.py": ""})
    os.utime(tmp_path / "same.py", (1, 1))
    (tmp_path / "old.py").unlink()
    index = (tmp_path / ".git/index").read_bytes()
    result = diff(tmp_path)
    assert result["evidence"][0] == {
        "kind": "command",
        "label": "shop/cart.py:4-7 Cart.total",
        "path": "shop/cart.py",
        "line": 4,
        "text": " class Cart:\n     def total(self):\n         price = 1\n"
        "-        return price * RATE\n+        return price + RATE",
    }
    assert [piece["label"] for piece in result["evidence"][1:]] == ["a_test.py:1-1", "a.lock:1-1", "git diff"]
    assert result["output"].split("\n")[:5] == [
        "4 files changed since the last commit:",
        "- old.py: deleted (1 line, which defined gone)",
        "- shop/cart.py: changed, +1 -1",
        "- a_test.py: new, +1 -0",
        "- a.lock: changed, +1 -1",
    ]
    assert (tmp_path / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("new", "gist"),
    [
        ("ok = all(size >= 1000)", "`any` became `all`"),
        ("ok = any(size > 1000)", "`>=` became `>`"),
        ("ok = any(size)", "`>= 1000` was removed"),
        ("ok = not any(size >= 1000)", "`not` was added"),
        ("ok = any(size >= 1000.)", "`1000)` became `1000.)`"),
        ("ok = any(size >= f(`a`))", "`1000` became `` f(`a`) ``"),
        ("\n    ".join(f"step_{number}(size)" for number in range(20)), "20 lines added, 1 line removed"),
    ],
)
def test_a_small_edit_is_a_finding_in_words(tmp_path, new, gist):
    commit(tmp_path, {"a.py": "def f():\n    ok = any(size >= 1000)\n"})
    write(tmp_path, {"a.py": f"def f():\n    {new}\n"})
    assert diff(tmp_path)["findings"] == [
        {"kind": "change", "name": "f", "path": "a.py", "line": 2, "detail": gist}
    ]


def test_a_subfolder_sees_only_its_own_part(tmp_path):
    commit(tmp_path, {"api/a.py": "a = 1\n", "web/b.js": "1\n"})
    commit(tmp_path, {"web/b.js": "2\n"}, "Only the page")
    write(tmp_path, {"api/a.py": "a = 2\n", "web/b.js": "3\n", "web/c.js": ""})
    assert diff(tmp_path / "api")["output"].endswith(
        "commit:\n- a.py: changed, +1 -1\n\na.py:1-1 a\n-a = 1\n+a = 2"
    )
    assert subjects(history(tmp_path / "api")) == subjects(history(tmp_path / "api", "a.py", 1)) == ["Start"]
    for tool in (git_diff, git_history):
        with pytest.raises(ToolError, match="outside the workspace"):
            tool(context_for(tmp_path / "api"), path="../web/gone.js")


def test_changes_since_a_branch_leave_out_what_it_gained(tmp_path):
    commit(tmp_path, {"a.py": "a = 1\n"})
    git(tmp_path, "branch", "topic")
    commit(tmp_path, {"theirs.py": "b = 1\n"})
    git(tmp_path, "checkout", "topic")
    commit(tmp_path, {"a.py": "a = 2\n"})
    assert diff(tmp_path)["output"] == "There are no changes since the last commit."
    assert [piece["path"] for piece in diff(tmp_path, ref="main")["evidence"]] == ["a.py", None]


def test_a_submodule_answers_for_its_own_files(tmp_path):
    inner = commit(tmp_path / "inner", {"core.py": "a = 1\n"}, "Inner")
    root = commit(tmp_path / "outer")
    git(root, "submodule", "add", inner, "engine")
    write(commit(root), {"engine/core.py": "a = 2\n"})
    assert diff(root)["output"].endswith("engine/core.py:1-1 a\n-a = 1\n+a = 2")
    assert subjects(history(root, "engine/core.py", 1)) == ["Inner"]


def test_lines_are_compared_as_they_are_read(tmp_path):
    def files(word, picture):
        cells = [{"cell_type": "code", "source": f"x = '{word}'", "outputs": [picture]}]
        return {
            "a.ipynb": json.dumps({"cells": cells}),
            "b.py": f"# coding: cp1251\r\n'{word}'".encode("cp1251"),
        }

    commit(tmp_path, {**files("да", "AAAA"), "c.png": b"\0\1", "d.txt": "same\n"})
    write(tmp_path, {**files("нет", "BBBB"), "c.png": b"\0\2", "d.txt": "same\r\n"})
    result = diff(tmp_path)
    assert [piece["text"] for piece in result["evidence"][:-1]] == [
        " # %%\n-x = 'да'\n+x = 'нет'",
        " # coding: cp1251\n-'да'\n+'нет'",
    ]
    assert "c.png: changed (binary" in result["output"]
    assert "d.txt: changed (only in its line ends" in result["output"]
    assert subjects(history(tmp_path, "a.ipynb", 2)) == ["Start"]


def test_the_hunks_of_some_files_and_an_ignored_one(tmp_path):
    assert uncommitted_hunks(context_for(tmp_path), ["a.py"]) == []
    commit(tmp_path, {"a.py": "a = 1\n", ".gitignore": "c.py\n"})
    write(tmp_path, dict.fromkeys(["a.py", "b.py", "c.py"], "a = 2\n"))
    found = uncommitted_hunks(context_for(tmp_path), ["a.py"])
    assert [(path, hunk.first, hunk.text) for path, hunk in found] == [("a.py", 1, "-a = 1\n+a = 2")]
    assert diff(tmp_path, path="c.py")["output"].startswith("Git ignores c.py")


def test_a_link_is_not_followed(tmp_path):
    root = commit(tmp_path / "shop")
    link(root / "notes.txt", write(tmp_path, {"away.txt": PRIVATE}) / "away.txt")
    git(root, "add", ".")
    assert diff(root)["output"].endswith("- notes.txt: new (a link or a repository)")


def test_a_large_change_is_cut_and_counted(tmp_path):
    write(commit(tmp_path), {f"m{number}.py": "value = 'some words'\n" * 500 for number in range(70)})
    output = diff(tmp_path)["output"]
    assert output.startswith("70 files changed") and len(output) < 50_000
    assert "10 more files left off" in output and "hunks left off" in output and "… 380 more lines" in output


@pytest.fixture
def renamed(tmp_path):
    commit(tmp_path, {"basket.py": CART})
    commit(tmp_path, {"basket.py": CART.replace("= 2", "= 3")}, "Raise the rate\n\nThe tax went up.")
    git(tmp_path, "mv", "basket.py", "[my] cart é.py")
    commit(tmp_path, message="Rename")
    return commit(tmp_path, {"other.py": ""}, "Other")


def test_history_follows_a_rename(renamed):
    assert subjects(history(renamed)) == ["Other", "Rename", "Raise the rate", "Start"]
    assert subjects(history(renamed, "[my] cart é.py")) == ["Rename", "Raise the rate", "Start"]
    assert subjects(history(renamed, "basket.py"))[0] == "Rename"
    result = history(renamed, "[my] cart é.py", 1)
    short = git(renamed, "rev-parse", "--short", "HEAD~2")
    assert [piece["text"].split(" ", 1)[1] for piece in result["evidence"][:2]] == [
        "2024-03-05 Raise the rate (Tester)\nThe tax went up.\n-RATE = 2\n+RATE = 3",
        "2024-03-05 Start (Tester)\n+RATE = 2",
    ]
    assert (result["findings"][0]["kind"], result["findings"][0]["name"]) == ("commit", short)


def test_lines_are_those_on_the_disk(renamed):
    git(renamed, "mv", "[my] cart é.py", "cart.py")
    write(renamed, {"cart.py": "import os\n" + CART.replace("= 2", "= 4")[:9] + CART[9:]})
    assert subjects(result := history(renamed, "cart.py", 2)) == ["Raise the rate", "Start"]
    assert "not committed" in result["output"]
    assert subjects(history(renamed, "cart.py", 5, 900)) == ["Start"]
    write(renamed, {"cart.py": "import os\n" + CART.replace("= 2", "= 3")})
    assert history(renamed, "cart.py", 1)["output"] == "cart.py:1 is new, and in no commit yet."


def test_a_long_history_keeps_its_first_commit(tmp_path):
    for number in range(10):
        commit(tmp_path, {"a.py": f"a = {number}\n"}, f"Step {number}")
    result = history(tmp_path, "a.py", 1)
    assert subjects(result) == [f"Step {number}" for number in (9, 8, 7, 6, 5, 4, 3, 0)]
    assert "by 10 commits" in result["output"] and "Left off: 2 commits" in result["output"]


def test_a_shallow_clone_says_that_it_is(renamed, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    git(renamed, "clone", "--depth=1", renamed.as_uri(), clone)
    assert "shallow" in history(clone, "[my] cart é.py", 1)["output"]
    assert "shallow" in history(clone)["output"]
    with pytest.raises(ToolError, match="shallow"):
        diff(clone, ref="HEAD~1")


def test_before_the_first_commit(tmp_path):
    git(write(tmp_path, {"a.py": "a = 1\n", "b.py": "b = 1\n"}), "init")
    git(tmp_path, "add", "a.py")
    assert [piece["text"] for piece in diff(tmp_path)["evidence"][:-1]] == ["+a = 1", "+b = 1"]
    assert history(tmp_path, "a.py", 1)["output"] == "This repository has no commits yet."


@pytest.mark.parametrize("tool", [git_diff, git_history])
def test_no_repository_no_git_and_no_such_file_are_said(tmp_path, monkeypatch, tool):
    with pytest.raises(ToolError, match="not in a git repository"):
        tool(context_for(tmp_path))
    with pytest.raises(ToolError, match=r"Did you mean cart\.py"):
        tool(context_for(commit(tmp_path, {"cart.py": ""})), path="card.py")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ToolError, match="git is not installed"):
        tool(context_for(tmp_path))


@pytest.mark.parametrize("ref", ["--output=made", "-p", "HEAD:.env", "HEAD\nHEAD", "HEAD -- .env", "a\0"])
def test_a_ref_is_only_ever_a_commit(tmp_path, ref):
    with pytest.raises(ToolError, match="names no commit"):
        diff(commit(tmp_path, {".env": PRIVATE}), ref=ref)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("name", ["--output=made", "*"])
def test_a_path_is_only_ever_a_path(tmp_path, name):
    commit(tmp_path, {name: "a\n"})
    write(commit(tmp_path, {"other": ""}, "Other"), {name: "b\n", "other": "b\n"})
    assert subjects(history(tmp_path, name)) == subjects(history(tmp_path, name, 1)) == ["Start"]
    assert diff(tmp_path, path=name)["output"].startswith("1 file")
    assert not (tmp_path / "made").exists()


def test_a_secret_file_is_named_and_never_shown(tmp_path):
    write(commit(tmp_path, {".env": PRIVATE}), {".env": PRIVATE + "MORE=marmalade\n", "a.pem": PRIVATE})
    results = [diff(tmp_path), diff(tmp_path, path=".env"), history(tmp_path, ".env")]
    assert "marmalade" not in json.dumps(results)
    assert ".env: changed (it holds or held secrets" in results[0]["output"]
    with pytest.raises(ToolError, match="holds secrets"):
        history(tmp_path, ".env", 1)


@pytest.mark.parametrize("committed_steps", range(4))
def test_a_secret_files_past_stays_hidden_across_renames(tmp_path, committed_steps):
    commit(tmp_path, {".env": PRIVATE})
    steps = [
        lambda: git(tmp_path, "mv", ".env", "values.txt"),
        lambda: git(tmp_path, "mv", "values.txt", "sample.txt"),
        lambda: write(tmp_path, {"sample.txt": PRIVATE.replace("marmalade3", "")}),
    ]
    for number, step in enumerate(steps):
        step()
        if number < committed_steps:
            commit(tmp_path)
    results = [diff(tmp_path, ref=f"HEAD~{back}") for back in range(committed_steps + 1)]
    results += [history(tmp_path, "sample.txt", 4), history(tmp_path, "sample.txt", 1, 6)]
    assert "marmalade3" not in json.dumps(results)
    assert "once in a secret file" in results[-1]["output"]


def test_a_file_that_became_secret_is_not_shown_as_deleted_lines(tmp_path):
    commit(tmp_path, {"values.txt": PRIVATE, ".gitignore": ".env\n"})
    (tmp_path / "values.txt").rename(tmp_path / ".env")
    assert diff(tmp_path)["output"].endswith("values.txt: deleted (6 lines)")


def test_a_secret_inside_a_file_or_a_message_is_hidden(tmp_path):
    def key(middle):
        rows = ["Qk9PS1NIRUxG" * 5] * 9
        return "\n".join(["-----BEGIN PRIVATE KEY-----", *rows, middle, *rows, "-----END PRIVATE KEY-----"])

    commit(tmp_path, {"deploy": key("T2xkS2V5TGluZQ" * 4)}, "Use postgres://app:Zq81xLw0pTn@db/shop")
    commit(tmp_path, {"deploy": "removed\n" + key("TmV3S2V5TGluZQ" * 4)})
    shown = json.dumps([diff(tmp_path, ref="HEAD~1"), history(tmp_path, "deploy", 11, 13), history(tmp_path)])
    assert not any(part in shown for part in ("Qk9PS1NI", "T2xkS2V5", "TmV3S2V5", "Zq81xLw0pTn"))


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_no_program_that_the_repository_names_is_run(tmp_path):
    log = tmp_path / "ran"
    program = write(tmp_path, {"program": f'#!/bin/sh\necho "$0 $@" >> {log}\nexit 1\n'}) / "program"
    program.chmod(0o755)
    files = {"a.py": "a = 1\n", "b.md": "b\n", ".gitattributes": "*.py filter=a.B diff=x\n*.md filter=p\n"}
    root = commit(tmp_path / "outer", files)
    git(root, "submodule", "add", commit(tmp_path / "inner", files), "engine")
    commit(root, {"a.py": "a = 2\n"})
    signed = git(root, "cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n", 1
    )
    write(tmp_path, {"signed": signed})
    git(root, "update-ref", "HEAD", git(root, "hash-object", "-w", "-t", "commit", tmp_path / "signed"))
    keys = "core.fsmonitor core.pager pager.log diff.external diff.x.command diff.x.textconv gpg.program"
    for folder, own in ((root, "outer"), (root / "engine", "inner")):
        write(folder, {"a.py": "a = 3\n", "b.md": "b\n", "c.txt": f"{own}\n"})
        write(folder, {".gitattributes": files[".gitattributes"].replace("=p", f"={own}")})
        for key in [*keys.split(), "filter.a.B.clean", "filter.a.B.smudge", f"filter.{own}.process"]:
            git(folder, "config", key, program)
        for key in ("log.showSignature", "filter.a.B.required"):
            git(folder, "config", key, "true")
    link(root / ".git/hooks/post-index-change", program)

    assert "engine/a.py" in list(Workspace(root).walk())
    assert {"a.py", "engine/a.py"} <= {piece["path"] for piece in diff(root, ref="HEAD~1")["evidence"]}
    assert len(subjects(history(root, "a.py"))) == len(subjects(history(root, "a.py", 1))) == 2
    assert not log.exists()
    git(root, "ls-files")
    assert log.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell command")
def test_a_partial_clone_fetches_nothing(renamed, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    git(renamed, "config", "uploadpack.allowFilter", "true")
    git(renamed, "clone", "--filter=blob:none", renamed.as_uri(), clone)
    git(clone, "config", "remote.origin.uploadpack", f"touch {clone}/ran; false")
    git(clone, "config", "protocol.file.allow", "always")
    with pytest.raises(ToolError, match="partial clone"):
        history(clone, "[my] cart é.py", 1)
    assert "+RATE = 2" in diff(write(clone, {"[my] cart é.py": CART}))["output"]
    assert not (clone / "ran").exists()


LINES = st.lists(st.sampled_from("abcde"), max_size=25)


@given(LINES, LINES)
def test_hunks_and_earlier_lines_agree_with_both_versions(old, new):
    made = edits(old, new)
    rebuilt = list(new)
    for hunk in reversed(list(hunks(old, new, made))):
        rows = hunk.text.split("\n")
        assert [row[1:] for row in rows if row[0] != "-"] == new[hunk.first - 1 : hunk.last]
        rebuilt[hunk.first - 1 : hunk.last] = [row[1:] for row in rows if row[0] != "+"]
    assert rebuilt == old
    for at in set(range(len(new))).difference(*(edit.new for edit in made)):
        assert [old[was] for was in earlier_lines(range(at, at + 1), made)] == [new[at]]


@pytest.fixture
def with_a_past(tmp_path):
    commit(tmp_path, {"cart.py": CART, "notes.txt": "0\n"})
    signed = CART.replace("price = 1", "price = 1\n        sign = -1")
    commit(tmp_path, {"cart.py": signed}, "Handle refunds")
    commit(tmp_path, {"cart.py": signed.replace("price = 1", "price = 2")}, "Tidy up")
    commit(tmp_path, {"notes.txt": "1\n"}, "Drop the vouchers")
    for number in range(2, 6):
        commit(tmp_path, {"notes.txt": f"{number}\n"}, f"Note {number}")
    return tmp_path


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("when was the sign added?", "Handle refunds"),
        ("since when does it do refunds", "Handle refunds"),
        ("why did vouchers go away", "Drop the vouchers"),
    ],
)
def test_a_query_finds_its_commit_by_message_or_by_what_it_changed(with_a_past, query, subject):
    assert subjects(history(with_a_past, "cart.py", 5, 8, query))[0] == subject


def test_a_query_without_lines_keeps_to_the_path(with_a_past):
    assert subjects(history(with_a_past, ".", None, None, "vouchers")) == ["Drop the vouchers"]
    assert subjects(history(with_a_past, "cart.py", None, None, "vouchers"))[0] == "Tidy up"


def test_a_query_is_never_an_option(with_a_past):
    history(with_a_past, "cart.py", 5, 8, "`--output=made` and '--output=made' \0")
    assert not (with_a_past / "made").exists()
