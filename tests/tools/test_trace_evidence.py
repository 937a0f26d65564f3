"""What the model is shown for an error, and in which order."""

import sys

import pytest

from support.commands import diagnose, of_kind, output_of
from support.real_outputs import REAL_OUTPUTS
from support.repositories import commit

CLOCK = '''\
MINUTE = 60


def unrelated():
    return 0


def pad(number):
    return f"{number:02d}"


# For people to read.
def format_interval(seconds):
    """As minutes and seconds."""
    minutes, rest = divmod(seconds, MINUTE)
    sign = "-" if seconds > 0 else ""
    return sign + pad(minutes) + ":" + pad(rest)


class Timer:
    def __init__(self):
        self.laps = []

    def add(self, seconds):
        self.laps.append(-seconds)

    @property
    def total(self):
        return sum(self.laps)
'''
HEAD = "import pytest\nfrom clock import Timer, format_interval, unrelated\nimport clock as c\n\n\n"


def failing(root):
    return diagnose(root, output_of(root, sys.executable, "-m", "pytest", "-p", "no:cacheprovider"))


def labels(result):
    return [piece["label"] for piece in result["evidence"]]


def lines_of(text, first, last):
    return "\n".join(text.split("\n")[first - 1 : last])


def test_the_function_comes_whole_then_the_test_then_what_it_leans_on(project):
    test = 'def test_it():\n    assert unrelated() == 0\n    assert format_interval(60) == "01:00"\n'
    result = failing(project({"clock.py": CLOCK, "test_clock.py": HEAD + test}))
    assert labels(result) == ["format_interval", "test_it", "MINUTE", "pad"]
    function, shown = result["evidence"][:2]
    assert (function["line"], function["text"], function["hits"]) == (12, lines_of(CLOCK, 12, 17), [17])
    assert (shown["text"], shown["hits"]) == (test.rstrip(), [8])
    assert [(one["name"], one["line"]) for one in of_kind(result, "under_test")] == [("format_interval", 13)]
    assert "clock.py:12-17 format_interval\n12: # For people" in result["output"]


@pytest.mark.parametrize(
    ("test", "first"),
    [
        (
            "def test_it():\n    a = c.format_interval(60)\n    unrelated()\n"
            "    b = a[0]\n    assert b == '0'",
            1,
        ),
        ("def test_it():\n    assert [\n        1,\n        format_interval(60),\n    ] == []", 1),
        ("def check(n):\n    assert format_interval(n) == ''\ndef test_it():\n    check(1)", 1),
        ("def shown(n):\n    return format_interval(n)\ndef test_it():\n    assert shown(1) == ''", 1),
        ("def test_it():\n    with pytest.raises(ValueError):\n        format_interval(1)", 1),
        ("def test_it():\n    timer = Timer()\n    timer.add(2)\n    assert timer.total == 2", 2),
        (
            "@pytest.fixture\ndef timer(): return Timer()\n"
            "def test_it(timer):\n    timer.add(2)\n    assert timer.laps == [2]",
            3,
        ),
    ],
    ids=["variables", "several lines", "checking helper", "calling helper", "raises", "object", "fixture"],
)
def test_it_is_found_however_the_test_reaches_it(project, test, first):
    wanted = {1: ["format_interval"], 2: ["Timer.total", "Timer.add"], 3: ["Timer.add"]}[first]
    result = failing(project({"clock.py": CLOCK, "test_clock.py": f"{HEAD}{test}\n"}))
    assert [one["name"] for one in of_kind(result, "under_test")] == wanted
    assert labels(result)[: len(wanted)] == wanted


def test_of_a_long_test_only_the_lines_that_lead_to_the_assertion(project):
    others = "    assert unrelated() == 0\n" * 20
    test = f"def test_it():\n{others}    shown = format_interval(60)\n{others}    assert shown == ''\n"
    result = failing(project({"clock.py": CLOCK, "test_clock.py": HEAD + test}))
    assert [piece["text"].strip() for piece in result["evidence"] if piece["label"] == "test_it"] == [
        "def test_it():",
        "shown = format_interval(60)",
        "assert shown == ''",
    ]


@pytest.mark.parametrize(
    ("old", "new", "name", "line"),
    [("> 0", "< 0", "format_interval", 16), (":02d", ":03d", "pad", 9), ("= 60", "= 6", "MINUTE", 1)],
)
def test_an_uncommitted_change_follows_the_test(project, old, new, name, line):
    test = 'def test_it():\n    assert format_interval(60) == "-01:00"\n'
    root = project({"clock.py": CLOCK, "test_clock.py": HEAD + test, "other.py": "a = 1\n"})
    commit(root)
    project({"clock.py": CLOCK.replace(old, new), "other.py": "a = 2\n"})
    result = failing(root)
    hunk = result["evidence"][2]
    assert labels(result)[:2] == ["format_interval", "test_it"]
    assert [row[0] for row in hunk["text"].split("\n") if old in row or new in row] == ["-", "+"]
    assert [(one["name"], one["line"]) for one in of_kind(result, "uncommitted")] == [(name, line)]
    assert result["evidence"][labels(result).index(name)]["hits"] == [line]
    assert "other.py" not in result["output"]


def test_a_change_comes_before_a_function_that_would_hide_it(project):
    long = CLOCK.replace("    minutes,", "    seconds += 0\n" * 150 + "    minutes,")
    test = 'def test_it():\n    assert format_interval(60) == "-01:00"\n'
    root = commit(project({"clock.py": long, "test_clock.py": HEAD + test}))
    project({"clock.py": long.replace(":02d", ":03d")})
    assert labels(failing(root))[:3] == ["clock.py:6-12 uncommitted change", "format_interval", "test_it"]


def test_an_exception_gives_the_whole_definition_around_its_deepest_frame(project):
    result = failing(
        project({"clock.py": CLOCK, "test_clock.py": f"{HEAD}def test_it():\n    format_interval(1.5)\n"})
    )
    assert [(piece["label"], piece["hits"]) for piece in result["evidence"][:2]] == [
        ("pad", [9]),
        ("format_interval", [17]),
    ]
    assert result["evidence"][0]["text"] == lines_of(CLOCK, 8, 9)


def test_a_question_beside_the_trace_gets_what_the_line_checks_and_no_search(project):
    source = "from units import UNITS\ndef pick(unit):\n    if unit not in UNITS:\n"
    source += "        raise ValueError(unit)\n"
    root = project({"a.py": f"{source}pick('day')\n", "units.py": "UNITS = ['hour']\n"})
    result = diagnose(root, f"Which values are allowed?\n{output_of(root, sys.executable, 'a.py')}")
    assert {"pick", "UNITS"} <= set(labels(result))
    assert result["follow_ups"] == []


def test_a_giant_definition_is_cut_around_its_line(project):
    root = project(
        {"a.py": "def f(n):\n" + "    n += 0\n" * 900 + "    1 / n\n" + "    n += 0\n" * 900 + "f(0)\n"}
    )
    piece = diagnose(root, output_of(root, sys.executable, "a.py"))["evidence"][0]
    assert piece["text"].split("\n")[piece["hits"][0] - piece["line"]] == "    1 / n"
    assert piece["text"].count("\n") < 200


def test_an_error_that_an_assertion_only_quotes_is_not_explained(project):
    test = "def test_it():\n    assert format_interval(1) == 1, \"No module named 'yaml'\"\n"
    result = failing(project({"clock.py": CLOCK, "test_clock.py": HEAD + test}))
    assert (of_kind(result, "cause"), labels(result)[0]) == ([], "format_interval")


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("go-assertion", "Total"),
        ("go-subtest-verbose", "Total"),
        ("maven-assertion", "Shelf.total"),
        ("maven-chain", "Shelf.parse"),
        ("others-cargo-assertion", "total"),
    ],
)
def test_in_other_languages(project, name, function):
    case = REAL_OUTPUTS[name]
    assert labels(diagnose(project(case["files"]), case["output"]))[0] == function
