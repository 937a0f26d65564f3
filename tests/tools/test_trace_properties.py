"""Seeded properties of the trace parsers."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handrail.core.text import estimate_tokens
from handrail.tools.traces.reading import read_failures
from support.commands import diagnose, frames

words = st.from_regex(r"[a-z][a-z0-9_]{2,8}", fullmatch=True)
folders = st.sampled_from(["src", "My Work (old)", "größe", "a-b.c", "[id]", "@x"]) | words
paths = st.builds(lambda parts, name: "/".join([*parts, name]), st.lists(folders, max_size=3), words)
stacks = st.lists(st.tuples(paths, st.integers(1, 99_999)), min_size=1, max_size=6, unique=True)
names = st.sampled_from(["TypeError", "KeyError", "shop.errors.CartError", "Exception"])
messages = st.sampled_from(["bad: 'x' (got 3)", "no such user", "at most 3", "größe > 5"])


def python(name, message, stack):
    body = "".join(
        f'  File "{path}.py", line {line}, in f\n    g(x)\n    ^^^^\n' for path, line in stack[::-1]
    )
    return f"Traceback (most recent call last):\n{body}{name}: {message}", ".py"


def pytest_long(name, message, stack):
    outer = "".join(f">       g(x)\n\n{path}.py:{line}: \n_ _ _ _ \n" for path, line in stack[:0:-1])
    return (
        f"___ test_a ___\n{outer}>   g(x)\nE   {name}: {message}\n\n{stack[0][0]}.py:{stack[0][1]}: X",
        ".py",
    )


def pytest_short(name, message, stack):
    body = "".join(f"{path}.py:{line}: in f\n    g(x)\n" for path, line in stack[::-1])
    return f"___ test_a ___\n{body}E   {name}: {message}", ".py"


def node(name, message, stack):
    return f"{name}: {message}" + "".join(
        f"\n    at new A.f ({path}.js:{line}:3)" for path, line in stack
    ), ".js"


def jest(name, message, stack):
    body = "".join(f"\n      at f ({path}.js:{line}:3)" for path, line in stack)
    return f"  ● a › b\n\n    {name}: {message}\n\n    > {stack[0][1]} | g(x)\n        | ^\n{body}", ".js"


def vitest(name, message, stack):
    body = "".join(f"\n ❯ A.f {path}.ts:{line}:3\n    {line}| g(x)\n     | ^" for path, line in stack)
    return f" FAIL  a.test.ts > b\n{name}: {message}{body}", ".ts"


def each_line(form):
    return lambda text: "\n".join(form.format(line) for line in text.split("\n"))


printers = st.sampled_from([python, pytest_long, pytest_short, node, jest, vitest])
carriers = st.sampled_from(
    [
        str,
        each_line("{}\r"),
        each_line("{}   "),
        each_line("\x1b[31m{}\x1b[0m"),
        each_line("2025-03-01T10:11:12.1234567Z {}"),
        each_line("test\tRun tests\t2025-03-01T10:11:12.1234567Z {}"),
        each_line("web-1  | {}"),
        each_line("#12 3.456 {}"),
        each_line("> {}"),
        each_line("    {}"),
        lambda text: text.replace("  ", "\xa0\xa0"),
        lambda text: f"Why does this happen?\n```\n{text}\n```\nThanks",
    ]
)


def told(failures):
    return [(one.name, one.message, [(frame.path, frame.line) for frame in one.frames]) for one in failures]


@settings(max_examples=120)
@given(printers, carriers, names, messages, stacks)
def test_what_was_printed_is_read_back_however_it_travelled(printer, carry, name, message, stack):
    text, ending = printer(name, message, stack)
    assert told(read_failures(carry(text))) == [
        (name, message, [(path + ending, line) for path, line in stack])
    ]


@pytest.mark.parametrize("printer", printers.elements)
def test_every_format_survives_every_carrier(printer):
    text, ending = printer("TypeError", "no such user", [("src/a", 1), ("b", 5)])
    for carry in carriers.elements:
        expected = [("TypeError", "no such user", [(f"src/a{ending}", 1), (f"b{ending}", 5)])]
        assert told(read_failures(carry(text))) == expected


folds = st.sampled_from(
    [lambda text: json.dumps({"stack": text, "level": 50}), lambda text: text.replace("\n", " ")]
)


@given(
    st.sampled_from([python, node]),
    folds,
    st.lists(st.tuples(words, st.integers(1, 999)), min_size=1, unique=True),
)
def test_a_trace_folded_into_one_line_keeps_its_frames(printer, fold, stack):
    text, ending = printer("TypeError", "bad", stack[:6])
    assert told(read_failures(fold(text))) == [("TypeError", "bad", [(p + ending, n) for p, n in stack[:6]])]


SOURCE = "import os\ndef f(x):\n    return g(x) / x.y[0]\n"
PIECES = [
    line
    for printer in (python, pytest_long, pytest_short, node, jest, vitest)
    for name, message in [
        ("ZeroDivisionError", "x"),
        ("NameError", "name 'g' is not defined"),
        ("TypeError", "Cannot read properties of null (reading 'y')"),
        ("Error", "Cannot find module './x'"),
    ]
    for line in printer(name, message, [("a", 3), ("a", 0), ("a", 77)])[0].split("\n")
] + [
    "a.ts(3,99): error TS2554: x",
    "  stack: |-",
    "  error: 'x'",
    "During handling of the above exception",
    "[cause]:",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.text(), max_size=30))
def test_any_jumble_gives_bounded_evidence_that_is_really_in_the_project(project, pieces):
    result = diagnose(project(dict.fromkeys(["a.py", "a.js", "a.ts"], SOURCE)), "\n".join(pieces))
    assert {path for path, _ in frames(result)} <= {"a.py", "a.js", "a.ts"}
    assert sum(estimate_tokens(evidence["text"]) for evidence in result["evidence"]) < 400
    for evidence in result["evidence"]:
        assert "\n".join(SOURCE.split("\n")[evidence["line"] - 1 :]).startswith(evidence["text"])
