import json

import pytest

from handrail.tools.named_symbols import named_symbols
from handrail.tools.read_symbol import read_symbol
from support.file_tools import context_for

SHOP = {
    "shop/cart.py": "class Cart:\n    # With tax.\n    @cached\n    def total(self):\n"
    "        return 1\n\nclass Gift(Cart): ...\n",
    "shop/bill.py": "from .cart import Cart as Basket\nclass Bill:\n    def total(self): ...\n",
    "tests/test_cart.py": "def total():\n    a = 1\n    b = 2\n    return a + b\n",
    "lib/response.js": "res.json = function json() {};\n",
}


def labels(root, name, path="."):
    return [piece["label"] for piece in read_symbol(context_for(root), name, path)["evidence"]]


@pytest.mark.parametrize(
    "name",
    [
        "Cart.total",
        "Cart::total",
        "Cart#total",
        "`Cart.total()`",
        "$cart->total",
        "shop.cart.Cart.total",
        "Gift.total",
    ],
)
def test_a_qualified_name_gives_the_whole_definition(project, name):
    result = read_symbol(context_for(project(SHOP)), name)
    (piece,) = result["evidence"]
    assert (piece["label"], piece["line"]) == ("Cart.total", 2)
    assert piece["text"] == "    # With tax.\n    @cached\n    def total(self):\n        return 1"
    assert result["output"].startswith("shop/cart.py:2-5 (method Cart.total)\n2:     # With tax.")


def test_source_comes_before_tests_and_a_path_narrows(project):
    root = project(SHOP)
    assert labels(root, "total") == ["Cart.total", "Bill.total", "total"]
    assert labels(root, "total", "shop/bill.py") == ["Bill.total"]
    assert labels(root, "Basket") == ["Cart"]


def test_a_name_in_another_file_than_the_given_one_comes_with_a_note(project):
    result = read_symbol(context_for(project(SHOP)), "Bill", "lib")
    piece, note = result["evidence"]
    assert "not defined in lib, but in shop/bill.py" in result["output"]
    assert note["text"] == "Bill is not defined in lib, but in shop/bill.py."
    assert piece["label"] == "Bill"


def test_an_ignored_file_is_read_when_it_is_named(project):
    root = project({".gitignore": "local.py\n", "local.py": "PORT = 1\n"})
    assert (labels(root, "PORT"), labels(root, "PORT", "local.py")) == ([], ["PORT"])


@pytest.mark.parametrize(("name", "advice"), [("totl", "total"), ("Order.total", "Cart.total")])
def test_a_miss_names_what_is_close(project, name, advice):
    result = read_symbol(context_for(project(SHOP)), name)
    assert not result["ok"] and f"Did you mean {advice}" in result["output"]


def test_a_long_class_is_its_head_and_its_signatures(project):
    methods = "".join(f"    def m{n}(self):\n" + "        pass\n" * 50 for n in range(3))
    result = read_symbol(context_for(project({"a.py": f'class Big:\n    """Big."""\n{methods}'})), "Big")
    assert [(piece["line"], piece["text"]) for piece in result["evidence"]] == [
        (1, 'class Big:\n    """Big."""'),
        (3, "    def m0(self):"),
        (54, "    def m1(self):"),
        (105, "    def m2(self):"),
    ]


@pytest.mark.parametrize(
    ("path", "text", "name", "right"),
    [
        (
            "a.yml",
            "web:\n  # Open.\n  ports:\n  - 80\n  b: 1\ndb:\n  ports: 1\n",
            "web.ports",
            "  # Open.\n  ports:\n  - 80",
        ),
        ("a.toml", "[tool.ruff]\nline-length = 110\nb = 1\n", "ruff.line-length", "line-length = 110"),
        ("a.json", '{\n "retry": {\n  "n": 1\n },\n "b": 1\n}\n', "retry", ' "retry": {\n  "n": 1\n },'),
        (
            "a.py",
            'defaults = {\n    "MAX_SIZE": 4,\n}\nf(\n    MAX_SIZE=1)\n',
            "MAX_SIZE",
            '    "MAX_SIZE": 4,',
        ),
    ],
)
def test_settings(project, path, text, name, right):
    assert [one["text"] for one in read_symbol(context_for(project({path: text})), name)["evidence"]] == [
        right
    ]


def test_a_notebook_s_cells_are_code(project):
    cells = [{"cell_type": "code", "source": ["%time 1\n", "def tide():\n", "    return 1\n"], "outputs": []}]
    root = project({"a.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})})
    assert read_symbol(context_for(root), "tide")["evidence"][0]["text"] == "def tide():\n    return 1"


def test_a_secret_value_is_hidden(project):
    root = project({"local_settings.py": 'DB_PASSWORD = "kT9x2mQv7LpZ"\n'})
    result = read_symbol(context_for(root), "DB_PASSWORD")
    assert "[hidden]" in result["output"] and "kT9x2mQv7LpZ" not in str(result)


def test_the_words_that_the_project_defines(project):
    found = named_symbols(context_for(project(SHOP)), ["where", "total", "res.json", "config.py", "?"])
    assert found == [
        {
            "typed": "total",
            "name": "Cart.total",
            "kind": "method",
            "path": "shop/cart.py",
            "line": 4,
            "last_line": 5,
            "count": 2,
            "constant": "",
        },
        {
            "typed": "res.json",
            "name": "res.json",
            "kind": "function",
            "path": "lib/response.js",
            "line": 1,
            "last_line": 1,
            "count": 1,
            "constant": "",
        },
    ]
