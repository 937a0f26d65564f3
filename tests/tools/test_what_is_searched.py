"""What counts as the project, as a search sees it."""

import json

import pytest

from handrail.tools.search_project import search_project
from support.file_tools import context_for, link
from support.repositories import commit, git, write


def search(root, query):
    return search_project(context_for(root), query)


def found(root, query):
    pieces = search(root, query)["evidence"]
    return {piece["path"]: piece["text"] for piece in pieces if piece["kind"] == "file"}


def test_committed_code_is_found_under_an_ignored_name_and_in_a_submodule(tmp_path):
    inner = commit(tmp_path / "inner", {"lib/core.js": "function startEngine() {}\n"})
    root = commit(
        tmp_path / "shop", {".gitignore": "lib/\n", "src/lib/api.js": "function fetchOrders() {}\n"}
    )
    git(root, "submodule", "add", inner, "engine")
    assert "src/lib/api.js" in found(root, "fetchOrders")
    assert "engine/lib/core.js" in found(root, "startEngine")


def test_a_file_leaves_the_results_once_a_rule_above_ignores_it(tmp_path):
    write(commit(tmp_path, {"api/app.py": ""}), {"api/local_settings.py": "SHELF_COUNT = 3\n"})
    assert "local_settings.py" in found(tmp_path / "api", "SHELF_COUNT")
    write(tmp_path, {".gitignore": "local_settings.py\n"})
    assert found(tmp_path / "api", "SHELF_COUNT") == {}


def test_a_link_that_was_not_followed_makes_the_search_incomplete(project, tmp_path):
    root = project({"app.py": "import shared\n"})
    link(root / "shared", write(tmp_path, {"away/rates.py": "SHELF_COUNT = 3\n"}) / "away")
    result = search(root, "SHELF_COUNT")
    assert result["search"]["complete"] is False
    assert "shared/ (a link that leads out of the project, and was not followed)" in result["output"]


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "Привет"), ("shift_jis", "表")])
def test_a_value_is_found_in_its_declared_encoding(project, encoding, word):
    root = project({"a.py": f'# coding: {encoding}\nGREETING = "{word}"\n'.encode(encoding)})
    assert f'GREETING = "{word}"' in found(root, word)["a.py"]


def test_a_notebook_is_searched_by_its_cells(project):
    cell = {"cell_type": "code", "source": ["def tide_height():\n", "    return 3"], "outputs": ["marmalade"]}
    root = project({"a.ipynb": json.dumps({"cells": [cell]})})
    assert "def tide_height():\n    return 3" in found(root, "tide_height")["a.ipynb"]
    assert search(root, "marmalade")["search"]["absent"] == ["marmalade"]
