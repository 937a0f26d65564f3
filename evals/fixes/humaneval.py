"""HumanEvalFix, from the OctoPack repository (Muennighoff and others, 2023). The example tests are shown."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handrail.index.symbols.languages import language_of

from .case import Case, passes

DATA = "evaluation/create/humaneval-x/data/{}/data/humanevalpack.jsonl"
# In a seeded order, the first items whose example tests show the bug and whose own solution passes.
ITEMS = {
    "python": """
        146 67 68 94 54 97 71 6 14 27 9 148 108 104 121 2 29 88 48 39 152 131 59 123 151 47 1 139 12
        21 132 7 20 61 22 115 162 46 86 74
    """,
    "js": """
        146 67 68 94 54 97 71 6 14 27 9 148 104 121 2 82 29 88 119 48
    """,
}
CHECKS = {"python": "python -m pytest -q", "js": "node --test"}
CPU_SECONDS = 2


def humaneval_cases(octopack: Path) -> Iterator[Case]:
    for language, numbers in ITEMS.items():
        items = map(json.loads, (octopack / DATA.format(language)).read_text("utf-8").splitlines())
        by_number = {item["task_id"].partition("/")[2]: item for item in items}
        for item in (by_number[number] for number in numbers.split()):
            build, judge = partial(_write, item, language), partial(_judge, item, language)
            yield Case(item["task_id"].replace("/", "-"), CHECKS[language], build, judge)


def _passes(language: str, root: Path) -> bool:
    direct = "python -S -c 'import test_solution as t; t.test_examples()'"
    command = direct if language == "python" else "node solution.test.js"
    return passes(f"ulimit -t {CPU_SECONDS}; {command}", root)


def _judge(item: dict[str, str], language: str, root: Path) -> bool:
    _write_tests(item, language, "test", root)
    return _passes(language, root)


def _write(item: dict[str, str], language: str, root: Path) -> None:
    root.mkdir(parents=True)
    code = (item["prompt"] + item["buggy_solution"]).strip() + "\n"
    if language == "python":
        (root / "solution.py").write_text(code, "utf-8")
    else:
        (root / "solution.js").write_text(f"{code}\nmodule.exports = {{ {item['entry_point']} }}\n", "utf-8")
    _write_tests(item, language, "example_test", root)


def _write_tests(item: dict[str, str], language: str, tests: str, root: Path) -> None:
    name, code = item["entry_point"], item[tests].strip()
    if language == "python":
        body = code.rpartition(f"check({name})")[0] if code.endswith(f"check({name})") else code
        text = (
            f"from solution import *\nfrom solution import {name}\n\n\n{body.strip()}\n\n\n"
            f"def test_examples():\n    check({name})\n"
        )
        (root / "test_solution.py").write_text(text, "utf-8")
    else:
        head = (
            "const test = require('node:test')\nconst assert = require('node:assert')\n"
            f"const {{ {name} }} = require('./solution')"
        )
        text = f"{head}\n\ntest('examples', () => {{\n{_with_real_assertions(code)}\n}})\n"
        (root / "solution.test.js").write_text(text, "utf-8")


def _with_real_assertions(code: str) -> str:
    """`console.assert` does not fail a run, and tells no value."""
    language = language_of("test.js")
    assert language is not None
    data = code.encode()
    waiting, calls = [language.parse(data).root_node], []
    while waiting:
        node = waiting.pop()
        is_assertion = node.type == "call_expression" and node.children[0].text == b"console.assert"
        (calls if is_assertion else waiting).extend([node] if is_assertion else node.children)
    for call in sorted(calls, key=lambda one: -one.start_byte):
        tested = call.children[1].named_children[0]
        if tested.type == "binary_expression" and tested.children[1].type == "===":
            written = b"assert.strictEqual(%b, %b)" % (tested.children[0].text, tested.children[2].text)
        else:
            written = b"assert.ok(%b)" % tested.text
        data = data[: call.start_byte] + written + data[call.end_byte :]
    return data.decode()
