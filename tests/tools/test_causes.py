"""Each program is really run, and its real trace is diagnosed."""

import sys
import traceback

import pytest

from support.commands import diagnose, needs_node, of_kind, output_of

HELPERS = "def parse_price(text, currency='EUR'):\n    return None\n\nclass Cart:\n    def total(self): ...\n"


def assert_cause(result, subject, words):
    [cause] = of_kind(result, "cause")
    assert cause["name"] == subject
    assert words in cause["detail"]


@pytest.mark.parametrize(
    ("source", "subject", "words"),
    [
        ("total = 1\nprint(totl)", "totl", "closest name is `total`"),
        ("def f(count):\n    return cuont\ndef g(cuonts): ...\nf(1)", "cuont", "closest name is `count`"),
        ("pirnt(1)", "pirnt", "`print`"),
        ("json.dumps(1)", "json", "`import json`"),
        ("parse_price('1')", "parse_price", "shop_helpers.py:1 defines it"),
        ("def f():\n    if 0:\n        x = 1\n    return x\nf()", "x", "line 3 sets it"),
        ("import shop_helper", "shop_helper", "closest name is `shop_helpers`"),
        ("import cv2", "cv2", "`opencv-python` is neither installed nor declared"),
        ("import bs4", "bs4", "requirements.txt declares `beautifulsoup4`, but it is not installed"),
        ("import hidden_tool", "hidden_tool", "not on Python's path"),
        ("from shop_helpers import parse_prize", "parse_prize", "`parse_price`"),
        ("import shop_helpers\nshop_helpers.parse_prices", "shop_helpers.parse_prices", "`parse_price`"),
        ("from shop_helpers import Cart\nCart().totl()", "Cart().totl", "`total`"),
        ("[].apend(1)", "[].apend", "`append`"),
        (
            "user = {}.get(1)\nprint(print.__name__, user.name)",
            "user",
            "is None, so it has no `name`; line 1",
        ),
        ("a, b = 'x', None\na.upper() + b.upper()", "b", "is None"),
        ("rows = {'a': None}\nrows['a'][0]", "rows['a']", "is None"),
        ("rows = None\nfor row in rows: ...", "rows", "is None"),
        ("done = None\nprint(done())", "done", "cannot be called"),
        ("def f(n):\n    return 1 + n\nf(None)", "n", "comes from the caller"),
        ("n = 1\n'a' + n", "'a'", "`n` has type int"),
        ("xs = []\nsum(xs) / len(xs)", "xs", "is empty"),
        ("a, b = 1, 0\n(1 / a) + (a % b)", "b", "is zero"),
        ("xs = []\nxs[-1]", "xs", "is empty"),
        ("xs, i = [1], 3\nxs[i]", "xs", "no item at index `i`"),
        ("xs = []\nprint(max(xs))", "xs", "is empty"),
        ("xs = []\nxs.pop()", "xs", "is empty"),
        ("a, b = {}, {}\na['id'] = b['id']", "b", "no key `'id'`"),
        ("from shop_helpers import parse_price\nparse_price(1, curency=2)", "parse_price", "`currency`"),
        ("from shop_helpers import parse_price\nparse_price()", "parse_price", "(text, currency='EUR')"),
        ("class A:\n    def __init__(self, x): ...\nA()", "A", "`(self, x)`"),
    ],
)
def test_python(project, monkeypatch, source, subject, words):
    files = {"shop_helpers.py": HELPERS, "requirements.txt": "beautifulsoup4\n", "bin/hidden_tool.py": ""}
    root = project({"main.py": source + "\n", **files})
    monkeypatch.syspath_prepend(root)
    with pytest.raises(Exception) as raised:
        exec(compile(source, root / "main.py", "exec"), {})
    sys.modules.pop("shop_helpers", None)
    assert_cause(diagnose(root, "".join(traceback.format_exception(raised.value))), subject, words)


def test_without_an_underline_two_possible_expressions_are_both_named(project):
    trace = (
        "  File \"a.py\", line 1, in f\n    a.x + b.x\nAttributeError: 'NoneType' object has no attribute 'x'"
    )
    assert_cause(diagnose(project({"a.py": "a.x + b.x\n"}), trace), "a", "this or `b` is None")


def test_a_circular_import(project):
    root = project(
        {"a.py": "from b import g\ndef f(): ...\n", "b.py": "from a import f\n", "main.py": "import a"}
    )
    assert_cause(diagnose(root, output_of(root, sys.executable, "main.py")), "a", "circular import")


@needs_node
@pytest.mark.parametrize(
    ("source", "subject", "words"),
    [
        ("const total = 1\nconsole.log(totl)", "totl", "`total`"),
        ("const a = { n: 1 }, b = null\nconsole.log('é', a.n + b.n)", "b", "is null"),
        ("const a = { user: {} }\na.usr.name", "a.usr", "closest is `user`"),
        ("const rows = []\nrows[0].id", "rows[0]", "is undefined"),
        ("let a, b = { n: 1 }\na.n = b.n", "a", "set on it; line 1 declares it with no value"),
        ("let user\nconst { id } = user", "user", "is undefined"),
        ("const n = 1\nfor (const x of n) {}", "n", "not iterable"),
        ("'a'.toUppercase()", "'a'.toUppercase", "`toUpperCase`"),
        ("const f = 1\nf()", "f", "line 1 sets it"),
        ("x + 1\nconst x = 1", "x", "line 2 sets it"),
        ("const x = 1\nx = 2", "x", "`const`"),
        ("import './lib/prize.mjs'", "./lib/prize.mjs", "lib/price.mjs"),
        ("import './lib/price'", "./lib/price", "lacks the file's ending"),
        ("import { cots } from './lib/price.mjs'", "cots", "`cost`"),
        ("import { rate } from './lib/price.mjs'", "rate", "does not export it"),
        ("import '@shop/ui/button'", "@shop/ui", "package.json declares `@shop/ui`, but it is not installed"),
    ],
)
def test_javascript(project, source, subject, words):
    files = {"lib/price.mjs": "export const cost = 1\nconst rate = 2\n"}
    root = project({"main.mjs": source, "package.json": '{"dependencies": {"@shop/ui": "1"}}', **files})
    assert_cause(diagnose(root, output_of(root, "node", "main.mjs")), subject, words)


@pytest.mark.parametrize(
    ("line", "message", "subject", "words"),
    [
        ("user.nmae", "TS2339: Property 'nmae' does not exist on type 'User'.", "user.nmae", "`name`"),
        ("user.name", "TS18048: 'user' is possibly 'undefined'.", "user", "possibly undefined"),
        ("greet()", "TS2554: Expected 1 arguments, but got 0.", "greet", "`(user: User)`"),
        ("user = 1", "TS2322: Type 'number' is not assignable to type 'User'.", "user", "given `number`"),
        (
            "import { Usr } from './b'",
            """TS2305: Module '"./b"' has no exported member 'Usr'.""",
            "Usr",
            "`User`",
        ),
    ],
)
def test_typescript(project, line, message, subject, words):
    types = "export interface User { name: string }\nexport function greet(user: User) {}\n"
    root = project({"a.ts": f"import {{ User, greet }} from './b'\n{line}\n", "b.ts": types})
    assert_cause(diagnose(root, f"a.ts(2,1): error {message}"), subject, words)
