"""The faulty rule is reached through a table, so only the lines that the tests run give it away."""

import shutil

import pytest

from support.editing import CHECK, editor, reply, with_runners, writing

RULES = ("ash", "beech", "cedar", "damson", "elm", "fir", "gum")
FAULTY = "elm"
EXPECTED = [(number, 0 if name == FAULTY else 10 + number) for number, name in enumerate(RULES)]
FUNCTIONS = "".join(
    f"function {name}(amount) {{\n  const sum = amount + {number};\n  return sum;\n}}\n\n"
    for number, name in enumerate(RULES)
)
TABLE = f"const table = [{', '.join(RULES)}];\n"
PRICE = "function price(number) {\n  return table[number](10);\n}\n"
# What is compiled away moves every line after it.
TYPES = "".join(f"interface Shape{number} {{\n  side: number;\n}}\n" for number in range(4))


def described(assertion):
    cases = (
        f"  it('case {number}', () => {{\n    {assertion.format(f'price({number})', value)};\n  }});\n"
        for number, value in EXPECTED
    )
    return f"describe('prices', () => {{\n{''.join(cases)}}});\n"


def first_place(root, check=""):
    model = writing(reply("?"))
    with editor(root, model, max_attempts=1) as agent:
        agent.fix(check=check)
    return model.prompts("edit")[0].rpartition("the whole of ")[2].split()[0]


def test_python_tests_lead_to_the_function_that_only_the_failing_one_runs(project):
    rules = "".join(
        f"def {name}(amount):\n    total = amount + {number}\n    return total\n\n\n"
        for number, name in enumerate(RULES)
    )
    cases = "".join(
        f"    def test_{number}(self):\n        self.assertEqual(price({number}), {value})\n\n"
        for number, value in EXPECTED
    )
    price = f"TABLE = [{', '.join(RULES)}]\n\n\ndef price(number):\n    return TABLE[number](10)\n"
    head = "import unittest\nfrom rules import price\n\n\nclass Prices(unittest.TestCase):\n"
    files = {"rules.py": rules + price, "test_rules.py": head + cases}
    assert first_place(project(files), CHECK) == f"`{FAULTY}`"


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_nodes_own_tests_lead_there(project):
    head = "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\n"
    files = {
        "rules.js": f"{FUNCTIONS}{TABLE}{PRICE}module.exports = {{ price }};\n",
        "rules.test.js": head + "const { price } = require('./rules');\n" + described("assert.equal({}, {})"),
    }
    assert first_place(project(files), "node --test") == f"`{FAULTY}`"


EXPECTING = described("expect({}).toBe({})")
IMPORTING = "import { price } from './rules';\n"
BY_BABEL = {
    "babel.config.js": "module.exports = { presets: ['@babel/preset-env'] };\n",
    "rules.js": f"{FUNCTIONS}{TABLE}export {PRICE}",
    "rules.test.js": IMPORTING + EXPECTING,
    "other.test.js": "it('stands apart', () => {});\n",
}
BY_VITE = {
    "rules.ts": f"{TYPES}{FUNCTIONS}{TABLE}export {PRICE}",
    "rules.test.ts": f"import {{ describe, expect, it }} from 'vitest';\n{IMPORTING}{EXPECTING}",
}
COMPILED = {
    "jest --runInBand": BY_BABEL,
    "jest --maxWorkers=2 --no-cache": BY_BABEL,
    "vitest run": BY_VITE,
    "vitest run --pool=threads": BY_VITE,
}


@pytest.mark.integration
@pytest.mark.parametrize("script", COMPILED)
def test_tests_of_compiled_code_lead_there(project, monkeypatch, script):
    root = with_runners(project(COMPILED[script]), script, monkeypatch)
    assert first_place(root) == f"`{FAULTY}`"
