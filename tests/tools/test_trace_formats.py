"""What each program prints. Python, pytest and Node are really run."""

import sys

import pytest

from support.commands import diagnose, frames, needs_node, of_kind, output_of

CALC = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
TEST_CALC = """\
import pytest
from calc import mean


class TestMean:
    @pytest.mark.parametrize("values", [[]], ids=["no - values"])
    def test_empty(self, values):
        print("calc.py:1: ValueError: only a log line")
        assert mean(values) == 0
"""
CART = "function total(cart) {\n  return cart.owner.name\n}\nmodule.exports = { total }\n"


def errors(result):
    return [(found["name"], found["path"], found["line"]) for found in of_kind(result, "error")]


def run_pytest(root, *options):
    return output_of(root, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options)


@pytest.mark.parametrize("options", ["--tb=long --color=yes", "--tb=short", "--tb=line", "--tb=native -q"])
def test_each_pytest_style_gives_the_innermost_frame_and_the_test(project, options):
    root = project({"calc.py": CALC, "test_calc.py": TEST_CALC})
    result = diagnose(root, run_pytest(root, *options.split()))
    assert errors(result) == [("ZeroDivisionError", "calc.py", 3)]
    assert [(one["name"], one["path"]) for one in of_kind(result, "frame")] == [
        ("mean", "calc.py"),
        ("test_empty", "test_calc.py"),
    ]
    assert of_kind(result, "cause")[0]["name"] == "values"


def test_pytest_assertions_chains_fixtures_and_files_that_do_not_load(project):
    tests = """\
from calc import mean

def test_value():
    result = mean([1, 2])
    assert result == 2

def test_chain():
    try:
        mean([])
    except ZeroDivisionError as error:
        raise ValueError("no data") from error

def test_fixture(nothing):
    pass
"""
    root = project(
        {"calc.py": CALC, "test_a.py": tests, "test_b.py": "import broken", "broken.py": "\nx = (1,"}
    )
    output = run_pytest(root, "--continue-on-collection-errors")
    assert errors(diagnose(root, output)) == [
        ("SyntaxError", "broken.py", 2),
        ("Error", "test_a.py", 13),
        ("AssertionError", "test_a.py", 5),
    ]
    failures = output[output.index("= FAILURES") :]
    result = diagnose(root, failures)
    assert of_kind(result, "error")[0]["detail"] == "assert 1.5 == 2"
    assert any("total / len(values)" in evidence["text"] for evidence in result["evidence"])
    assert errors(result)[1] == ("ValueError", "test_a.py", 11)
    assert [(one["name"], one["line"]) for one in of_kind(result, "cause")] == [
        ("ZeroDivisionError", 3),
        ("values", 3),
    ]


def test_pytests_summary_alone_leads_to_the_test(project):
    root = project({"test_calc.py": TEST_CALC})
    result = diagnose(root, "FAILED test_calc.py::TestMean::test_empty[no - values] - KeyError: 'a'")
    assert errors(result) == [("KeyError", "test_calc.py", 7)]


def test_an_error_that_a_test_client_caught_is_found_by_its_subject(project):
    root = project({"app.py": "def f():\n    return totl\n", "test_a.py": "assert not result.exception\n"})
    trace = """test_a.py:1: in test\n    assert not result.exception
E   assert not NameError("name 'totl' is not defined")"""
    assert frames(diagnose(root, trace)) == [("app.py", 2), ("test_a.py", 1)]


@pytest.mark.parametrize(("raising", "first"), [(" from e", ("calc.py", 3)), ("", ("main.py", 5))])
def test_a_chain_leads_to_its_origin_only_when_that_is_the_direct_cause(project, raising, first):
    main = f"import calc\ntry:\n    calc.mean([])\nexcept Exception as e:\n    raise OSError(){raising}\n"
    root = project({"calc.py": CALC, "main.py": main})
    result = diagnose(root, output_of(root, sys.executable, "main.py"))
    assert errors(result) == [("OSError", "main.py", 5)]
    assert frames(result)[0] == first
    earlier = of_kind(result, "cause")[0]
    assert (earlier["name"], earlier["path"], earlier["line"]) == ("ZeroDivisionError", "calc.py", 3)


def test_an_exception_group_gives_its_member_first(project):
    main = """\
import asyncio, calc
async def work():
    calc.mean([])
async def main():
    async with asyncio.TaskGroup() as group:
        group.create_task(work())
asyncio.run(main())
"""
    root = project({"calc.py": CALC, "main.py": main})
    assert errors(diagnose(root, output_of(root, sys.executable, "main.py")))[0] == (
        "ZeroDivisionError",
        "calc.py",
        3,
    )


def test_recursion_gives_each_frame_once(project):
    root = project({"a.py": "def f():\n    return f()\nf()\n"})
    result = diagnose(root, output_of(root, sys.executable, "a.py"))
    assert (errors(result)[0][0], frames(result)) == ("RecursionError", [("a.py", 2), ("a.py", 3)])


def test_an_error_inside_a_library_is_not_blamed_on_the_callers_expression(project):
    root = project(
        {"a.py": "import os\nnames = {'a': 'NO_SUCH_NAME'}\nos.getenv(names['a']) or os.environ['B_B']\n"}
    )
    result = diagnose(root, output_of(root, sys.executable, "a.py"))
    assert frames(result) == [("a.py", 3)]
    assert "names" not in [cause["name"] for cause in of_kind(result, "cause")]


@needs_node
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_nodes_test_runner(project, reporter):
    test = "const test = require('node:test')\ntest('adds up', () => {\n  require('./cart').total({})\n})\n"
    root = project({"cart.js": CART, "cart.test.js": test})
    result = diagnose(root, output_of(root, "node", "--test", f"--test-reporter={reporter}", "cart.test.js"))
    assert errors(result) == [("TypeError", "cart.js", 2)]
    assert frames(result) == [("cart.js", 2), ("cart.test.js", 3)]
    assert of_kind(result, "frame")[1]["name"] == "adds up"


@needs_node
@pytest.mark.parametrize(
    ("name", "source", "error", "first"),
    [
        ("a.js", "\nif (x {\n}", ("SyntaxError", "a.js", 2), ("a.js", 2)),
        ("a b.mjs", "\nawait null\nnull.x", ("TypeError", "a b.mjs", 3), ("a b.mjs", 3)),
        ("a.mjs", "\nimport x from 'not-here'", ("Error", "a.mjs", 2), ("a.mjs", 2)),
        (
            "a.js",
            "try { require('./cart').total({}) }\ncatch (cause) { throw new RangeError('no', { cause }) }",
            ("RangeError", "a.js", 2),
            ("cart.js", 2),
        ),
    ],
)
def test_node(project, name, source, error, first):
    root = project({name: source, "cart.js": CART})
    result = diagnose(root, output_of(root, "node", name))
    assert (errors(result), frames(result)[0]) == ([error], first)


def test_tape_gives_values_that_stand_on_lines_of_their_own(project):
    output = """\
not ok 1 should be deeply equivalent
  ---
    expected: |-
      { a: 3 }
    actual: |-
      { a: 4 }
    stack: |-
      Error: should be deeply equivalent
          at Test.<anonymous> (/app/cart.test.js:2:4)
"""
    detail = of_kind(diagnose(project({"cart.test.js": CART_TEST}), output), "error")[0]["detail"]
    assert detail.split("\n")[1:] == ["expected: { a: 3 }", "actual: { a: 4 }"]


JEST = """\
FAIL ./cart.test.js
  ● Console

    console.error
      Error: only logged
          at log (cart.test.js:1:23)

      at Object.log (cart.test.js:1:9)

  ● cart › adds up

    expect(received).toBe(expected) // Object.is equality

    Expected: 3
    Received: 4

      1 | const { total } = require('./cart')
    > 2 | test('adds up', () => expect(total(cart)).toBe(3))
        |                                           ^

      at Object.toBe (cart.test.js:2:43)
"""
VITEST = """\
 ❯ cart.test.js (1 test | 1 failed) 4ms

 FAIL  cart.test.js > cart > adds up
AssertionError: expected 4 to be 3 // Object.is equality

- Expected
+ Received

- 3
+ 4

 ❯ cart.test.js:2:43
      1| const { total } = require('./cart')
      2| test('adds up', () => expect(total(cart)).toBe(3))
       |                                           ^
"""
MOCHA = """\
  1) cart
       adds up:
     AssertionError [ERR_ASSERTION]: 4 == 3
      at Context.<anonymous> (cart.test.js:2:43)
      at process.processImmediate (node:internal/timers:483:21)
"""
CART_TEST = "const { total } = require('./cart')\ntest('adds up', () => expect(total(cart)).toBe(3))\n"


@pytest.mark.parametrize("output", [JEST, VITEST, MOCHA])
def test_a_failed_assertion_brings_the_function_under_test(project, output):
    result = diagnose(project({"cart.js": CART, "cart.test.js": CART_TEST}), output)
    assert errors(result) == [("AssertionError", "cart.test.js", 2)]
    assert {"3", "4"} <= set(of_kind(result, "error")[0]["detail"].split())
    assert "cart.owner.name" in result["evidence"][0]["text"]


@pytest.mark.parametrize("output", [JEST, VITEST])
def test_a_code_frame_shows_that_the_file_has_changed(project, output):
    result = diagnose(project({"cart.test.js": "\ntest.todo('adds up')\n"}), output)
    assert "has changed" in of_kind(result, "frame")[0]["detail"]


@pytest.mark.parametrize(
    "output",
    [
        "src/a.ts(3,7): error TS2304: Cannot find name 'cuont'.",
        "src\\a.ts(3,7): error TS2304: Cannot find name 'cuont'.\r\n",
        "\x1b[96msrc/a.ts\x1b[0m:\x1b[93m3\x1b[0m:\x1b[93m7\x1b[0m - \x1b[91merror\x1b[90m TS2304: \x1b[0m"
        "Cannot find name 'cuont'.\n\n\x1b[7m3\x1b[0m print(cuont)\n\x1b[7m \x1b[0m \x1b[91m      ~~~~~\n",
        "TSError: Unable to compile TypeScript:\nsrc/a.ts(3,7): error TS2304: Cannot find name 'cuont'.\n"
        "    at createTSError (/x/node_modules/ts-node/src/index.ts:859:12)",
        "Why do I get src/a.ts(3,7): error TS2304: Cannot find name 'cuont'.",
    ],
)
def test_tsc_plain_and_coloured(project, output):
    result = diagnose(project({"src/a.ts": "const count = 1\n\nprint(cuont)\n"}), output)
    assert errors(result) == [("TS2304", "src/a.ts", 3)]
    assert "`count`" in of_kind(result, "cause")[0]["detail"]


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("a.c:1:1: warning: unused\na.c:2:5: error: expected ';'", ("error", "a.c", 2)),
        ("./a.go:2:3: undefined: x", ("error", "a.go", 2)),
        ("panic: index out of range\n\nmain.main()\n\t/build/a.go:2 +0x1d", ("panic", "a.go", 2)),
        (
            "warning: unused\n --> src/a.rs:1:1\nerror[E0425]: no x\n --> src/a.rs:2:5",
            ("E0425", "src/a.rs", 2),
        ),
        ("thread 'main' panicked at src/a.rs:2:5:\nattempt to divide by zero", ("error", "src/a.rs", 2)),
        (
            'Exception in thread "main" java.lang.ArithmeticException: / by zero\n'
            "\tat java.base/java.util.List.of(List.java:9)\n\tat shop.Cart.total(Cart.java:2)",
            ("java.lang.ArithmeticException", "src/main/java/shop/Cart.java", 2),
        ),
        ("It crashes on line 2 of a.go", ("error", "a.go", 2)),
        ("I get a KeyError in `a.c` line 2", ("KeyError", "a.c", 2)),
    ],
)
def test_a_plain_place_from_anything_else(project, output, error):
    names = ["a.c", "a.go", "src/a.rs", "src/main/java/shop/Cart.java", "src/main/java/old/Cart.java"]
    assert errors(diagnose(project(dict.fromkeys(names, "one\ntwo\n")), output)) == [error]


def test_an_address_or_a_time_is_no_error(project):
    text = "Listening on http://example.com:8080 and db.local:5432 since 10:30"
    assert diagnose(project(), text)["findings"] == []
