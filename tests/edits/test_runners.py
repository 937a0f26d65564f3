import pytest

from handrail.edits.runners import Command, failing_tests, narrowed, read_tally, reports_failures
from handrail.tools.traces.reading import read_failures
from support.editing import editor, reply, with_runners, writing


def test_a_name_from_the_output_stays_one_word_or_is_not_used():
    assert narrowed("jest", ["jest:cart › it's (nearly) free"], {}) == Command(
        """jest -t '(it'"'"'s \\(nearly\\) free)'""", {}
    )
    assert narrowed("jest", ["jest:$(touch x)"], {}) is None
    assert narrowed("jest && deploy", ["jest:free"], {}) is None
    assert narrowed("npm test", ["jest:free"], {"test": "jest && deploy"}) is None
    assert narrowed("npm test", ["node:free"], {"test": "node --test test/"}) is None


def test_failing_subtests_are_one_failing_test():
    output = (
        "FAIL: test_a (t.T.test_a) (n=1)\nFAIL: test_a (t.T.test_a) (n=2)\n"
        "Ran 3 tests in 0.1s\n\nFAILED (failures=2, skipped=1)"
    )
    assert read_tally(output) == {"passed": 1, "failed": 1, "skipped": 1}
    assert failing_tests(output) == ["unittest:test_a (t.T.test_a)"]


@pytest.mark.parametrize(
    ("output", "fails"),
    [
        ("=== 2 passed, 1 warning, 2 errors in 0.1s ===", True),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total", True),
        (" Test Files  1 failed | 1 passed (2)\n      Tests  2 passed (2)", True),
        ("Found 0 errors in 3 files\n2 passed, 1 xfailed in 0.1s", False),
    ],
)
def test_a_file_that_does_not_load_is_a_failure(output, fails):
    assert reports_failures(output) == fails


def test_a_difference_between_lists_is_part_of_the_failure():
    output = (
        "not ok 2 - b\n  ---\n  error: |-\n    Expected values to be strictly deep-equal:\n"
        "    + actual - expected\n\n      [\n        1,\n    +   2\n    -   3\n      ]\n"
        "  name: 'AssertionError'\n  stack: |-\n    TestContext.<anonymous> (/p/a.test.js:3:22)\n  ...\n"
    )
    assert read_failures(output)[0].message.endswith("1,\n+ 2\n- 3")


LEVY = "function levy(amount) {\n  return [amount / 4];\n}"
TESTS = (
    "describe('calc', () => {\n  it('takes a fifth', () => {\n"
    "    expect(levy(100)).toEqual([20]);\n  });\n  it('is a list', () => {});\n});\n"
)
PROJECTS = {
    "jest": {
        "calc.js": LEVY + "\nmodule.exports = { levy };\n",
        "calc.test.js": "const { levy } = require('./calc');\n" + TESTS,
    },
    "vitest run": {
        "calc.js": f"export {LEVY}\n",
        "calc.test.js": "import { describe, expect, it } from 'vitest';\nimport { levy } from './calc.js';\n"
        + TESTS,
    },
    "tsc --noEmit --lib es5 --typeRoots none calc.ts": {
        "calc.ts": "export function levy(amount: number): number[] {\n  return amount / 4;\n}\n"
    },
}


@pytest.mark.integration
@pytest.mark.parametrize("script", PROJECTS)
def test_a_fix_with_the_real_runner(project, monkeypatch, script):
    root = with_runners(project(PROJECTS[script]), script, monkeypatch)
    is_typed = script.startswith("tsc")
    model = writing(
        reply(
            LEVY.replace("4", "5").replace(
                "(amount)", "(amount: number): number[]" if is_typed else "(amount)"
            )
        )
    )
    with editor(root, model) as agent:
        report = agent.fix()
    assert report["edit"]["proof"] == "proved"
    assert ("TS2322" if is_typed else "25") in model.prompts("edit")[0]
    assert is_typed or "1 passed, 1 skipped" in report["tool_calls"][1]["output"]
