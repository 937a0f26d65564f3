import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.index.passages import cut
from handrail.index.roles import role_of
from handrail.index.symbols.parsing import parse_file
from handrail.tools.indexed import with_index
from support.file_tools import context_for


def outline(path, text):
    return [(one.first, one.last, one.label) for one in cut(path, text, parse_file(path, text))]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.py",
            "import os\n\n# Why.\nLIMIT = 3\n\nclass Cart:\n    size = 1\n\n    def total(self):\n"
            "        def inner(): ...\n        self.sum = 2\n",
            [(1, 1, ""), (3, 4, "LIMIT"), (6, 7, "Cart"), (9, 11, "Cart.total")],
        ),
        (
            "a.go",
            "package a\n\n// Cart holds.\ntype Cart struct {\n\tSize int\n}\n",
            [(1, 1, ""), (3, 6, "Cart")],
        ),
        (
            "a.md",
            "# Use\n\n```\n# no heading\n```\n## Options\ntext\n",
            [(1, 5, "Use"), (6, 7, "Use > Options")],
        ),
        ("a.rst", "Use\n===\n\nMore\n----\ntext\n", [(1, 2, "Use"), (4, 6, "Use > More")]),
        ("a.toml", "x = 1\n[tool.ruff]\ny = 2\n", [(1, 1, ""), (2, 3, "tool.ruff")]),
        (
            "a.yml",
            "jobs:\n  steps:\n  - run: a\nname: b\n",
            [(1, 1, "jobs"), (2, 3, "jobs > steps"), (4, 4, "")],
        ),
        ("a.json", '{\n  "scripts": {\n    "a": "b"\n  }\n}\n', [(2, 4, "scripts")]),
    ],
)
def test_a_file_is_cut_at_its_definitions_or_sections(path, text, expected):
    assert outline(path, text) == expected


PIECES = [
    "def f():",
    "    x = 1",
    "",
    "class A:",
    "    def g(self):",
    "        y()",
    "# Z",
    "[t]",
    "k:",
    "  j:",
    "===",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=90), st.sampled_from(["py", "md", "toml", "yml", "js", "x"])
)
def test_each_line_with_a_word_is_in_one_passage(lines, ending):
    covered = [
        n for first, last, _ in outline(f"a.{ending}", "\n".join(lines)) for n in range(first, last + 1)
    ]
    assert covered == sorted(set(covered))
    assert {number for number, line in enumerate(lines, 1) if line.strip("=")} <= set(covered)


@pytest.mark.parametrize(
    "name", ["_", "z", "$", "$el", "if_", "__init__", "empty?", "größe", "fooBar", "x" * 200]
)
def test_every_file_with_an_identifier_is_listed(project, name):
    context = context_for(project({"a.js": f"use(1-{name}-other)\n", "b.js": f"{name}\n"}))
    assert with_index(context, lambda index: index.files_containing(name)) == ["a.js", "b.js"]


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        (
            "source",
            "src/latest.py lib/contest.js src/main/java/com/example/App.java src/build/plan.rs Makefile",
        ),
        ("test", "tests/a.py a_test.go a.spec.ts src/CartTest.java Shop.Tests/A.cs"),
        ("prose", "README docs/conf.py guide.md LICENSE"),
        ("settings", "package.json requirements-dev.txt .github/workflows/ci.yml go.mod"),
        ("generated", "package-lock.json dist/a.js a.min.js vendor/a.go"),
        ("example", "examples/a.py"),
        ("history", "CHANGELOG.md"),
        ("declarations", "index.d.ts"),
    ],
)
def test_roles(role, paths):
    assert {path: role_of(path) for path in paths.split()} == dict.fromkeys(paths.split(), role)
