import pytest

from handrail.tools.describe_project import describe_project
from handrail.tools.outline import outline
from support.file_tools import context_for

SHOP = {
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/cart.py": (
        '# Copyright 2020\n"""Holds what is bought. And more."""\n'
        "from .tax import levy\n\ndef spare(): ...\n\n"
        "class Cart:\n    def total(\n        self,\n    ):\n        return levy(1)\n"
    ),
    "shop/tax.py": 'def levy(a):\n    """Adds the tax."""\n',
    "shop/alone.py": "".join(f"def unused_{n}(): ...\n" for n in range(30)),
    "shop/web.py": "import shop\nshop.Cart()\n",
    "tests/test_cart.py": "from shop import Cart\nCart()\n",
}


def ranked(root, path="."):
    return [piece["label"] for piece in outline(context_for(root), path)["evidence"]]


def test_a_file_s_definitions(project):
    assert outline(context_for(project(SHOP)), "shop/cart.py")["output"].split("\n") == [
        "shop/cart.py has 3 definitions in 11 lines.",
        "shop/cart.py:5 def spare(): ...",
        "shop/cart.py:7-11 class Cart",
        "shop/cart.py:8-11   def total( self, )",
    ]


def test_a_folder_is_ranked_by_what_the_rest_uses(project):
    root = project(SHOP)
    assert ranked(root)[:3] == ["shop/cart.py", "shop/tax.py", "shop/alone.py"]
    assert ranked(root, "tests") == ["tests/test_cart.py"]
    assert outline(context_for(root))["evidence"][0]["text"].split("\n") == [
        "shop/cart.py:1-11 (used by 3 files) “Holds what is bought.”",
        "shop/cart.py:7-11 class Cart",
        "shop/cart.py:5 def spare(): ...",
    ]


@pytest.mark.parametrize(
    "files",
    [
        {
            "A.cs": "class A { Shelf a; int b, c, d; }",
            "B.cs": "class B { Shelf a; }",
            "Z.cs": "class Shelf {}",
        },
        {
            "a.go": "package a\nvar a, b, c Shelf",
            "b.go": "package a\nvar d Shelf",
            "Z.go": "package a\ntype Shelf int",
        },
        {"a.js": "const s = require('./Z'); s(1, 2, 3)", "Z.js": "module.exports = function shelf() {}"},
    ],
)
def test_other_languages_are_ranked(project, files):
    assert ranked(project(files))[0].startswith("Z.")


def test_what_has_no_code_says_so(project):
    context = context_for(project({"notes.md": "# Notes\n"}))
    assert "read_file shows it" in outline(context, "notes.md")["output"]
    assert "list_dir shows them" in outline(context)["output"]


def test_the_analysis_names_the_core_files_and_where_to_start(project):
    findings = describe_project(context_for(project(SHOP)))["findings"]
    cart, tax, *_ = (one["detail"] for one in findings if one["kind"] == "core_file")
    assert cart == "“Holds what is bought.” Defines `Cart`, `spare`; used by 3 files"
    assert tax == "`levy`: “Adds the tax.” Defines `levy`; used by 1 file"
    (start,) = (one for one in findings if one["kind"] == "start_reading")
    assert (start["path"], start["line"]) == ("shop/cart.py", 7)
    assert start["detail"] == "begin with `Cart`, then what it uses: `shop/tax.py`"


def test_an_application_is_read_from_the_file_that_drives_it_and_not_from_its_settings(project):
    parts = {
        f"app/{name}.py": f"from .settings import option\n\n\ndef {name}():\n    return option()\n"
        for name in ("load", "check", "store")
    }
    driver = "".join(f"from .{name} import {name}\n" for name in ("load", "check", "store"))
    files = {
        "app/__init__.py": "",
        "app/settings.py": "def option():\n" + "    value = 1\n" * 30,
        "app/core.py": driver + "\n\ndef handle():\n    return load(), check(), store()\n",
        "app/__main__.py": "from .core import handle\n\nhandle()\n",
    }
    findings = describe_project(context_for(project(files | parts)))["findings"]
    assert [one["path"] for one in findings if one["kind"] == "start_reading"] == ["app/core.py"]


def test_the_analysis_names_the_parts_before_the_inventory(project):
    files = {
        "src/shop/__init__.py": "",
        "src/shop/store/__init__.py": '"""Keeps the orders."""\n',
        "src/shop/store/disk.py": "def save():\n    pass\n",
        "src/shop/pages/cart.py": '"""A."""\nfrom shop.store.disk import save\n\n\ndef show():\n    save()\n',
        "tests/test_cart.py": "def test_it():\n    pass\n",
    }
    findings = describe_project(context_for(project(files)))["findings"]
    parts = [(one["name"], one["detail"]) for one in findings if one["kind"] == "part"]
    assert parts == [("src/shop/store/", "“Keeps the orders.” `disk.py`"), ("src/shop/pages/", "`cart.py`")]
    kinds = list(dict.fromkeys(one["kind"] for one in findings))
    assert kinds[:5] == ["project", "start_reading", "core_file", "part", "languages"]
