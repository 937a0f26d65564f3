from unittest.mock import Mock

import pytest

from handrail.core.events import Attempted
from handrail.edits import checking
from handrail.edits.history import Edits
from handrail.edits.swaps import swaps_in
from handrail.graph.verify import verify_turn
from handrail.tools.commands.sandbox import NoSandbox
from support.agents import records
from support.editing import CALC, CHECK, RIGHT, Deciding, editor, fix, levy, needs_sandbox, snapshot, writing

MANY = "".join(
    f"\n    def test_half_{n}(self):\n        self.assertEqual(half({2 * n}), {n})\n" for n in range(10)
)
WELL_TESTED = {**CALC, "test_calc.py": CALC["test_calc.py"] + MANY}


def lines_after(path, text, number=1):
    return [swap.line for swap in swaps_in(path, text.split("\n"), {number}).get(number, [])]


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("a.py", "x = a is not b", ["x = a is b"]),
        ("a.py", "x = a not in b", ["x = a in b"]),
        ("a.py", "x = not a", ["x = a"]),
        ("a.py", "x = 'é' + b  # 1 < 2", ["x = 'é' - b  # 1 < 2", "x = 'é' * b  # 1 < 2"]),
        ("a.py", "x = min(0)", ["x = max(0)", "x = min(1)", "x = min(-1)"]),
        ("a.py", "x = 'a < 1 or True'", []),
        ("a.py", "x = 0o17, 1.5, 007", []),
        ("a.py", "x = f('[hidden]', 1)", []),
        ("a.js", "if (ok) go(/a+1/)", ["if (not ok) go(/a+1/)", "if (!ok) go(/a+1/)"]),
        ("a.go", "var x = a != b", ["var x = a == b"]),
        ("a.py", "x = a[i]", ["x = a[i - 1]", "x = a[i + 1]"]),
        ("a.py", "x = a[:len(b)]", ["x = a[:len(b) - 1]", "x = a[:len(b) + 1]"]),
        ("a.py", "x = a['i']", []),
        ("a.js", "x = a[b.length]", ["x = a[b.length - 1]", "x = a[b.length + 1]"]),
        ("a.txt", "1 < 2", []),
    ],
)
def test_a_line_allows_these_swaps(path, line, expected):
    assert lines_after(path, line) == expected


def test_only_the_wanted_lines_are_swapped():
    assert list(swaps_in("a.py", ["a = 1", "b = (2 +", "     3)"], {3})) == [3]


@needs_sandbox
def test_with_many_tests_code_finds_a_one_word_fix_and_no_model_is_asked(project):
    root, model = project(WELL_TESTED), writing()
    (root / "calc.py").write_bytes(b"\xef\xbb\xbf" + CALC["calc.py"].replace("\n", "\r\n").encode())
    before, saved = snapshot(root), (root / "calc.py").read_bytes()
    with editor(root, model, swap_seconds=60) as agent:
        report = agent.fix(check=CHECK)
    assert (report["edit"]["proof"], report["usage"]["model_calls"]) == ("proved", 0)
    assert "Line 4 of `calc.py` has `4`, and the tests want `5` in its place." in report["answer"]
    assert "The model says" not in report["answer"]
    assert snapshot(root) == before
    assert verify_turn(records(report["session"])[0]) is None
    Edits(root).apply(report["edit"]["id"])
    assert (root / "calc.py").read_bytes() == saved.replace(b"// 4", b"// 5")


@needs_sandbox
def test_with_few_tests_the_model_goes_first(project):
    events = []
    report = fix(project(CALC), levy("1"), levy("2"), swap_seconds=60, on_event=events.append)
    attempts = [(one.place, one.ok) for one in events if isinstance(one, Attempted)]
    assert attempts == [("calc.py:1-4 levy", False), ("calc.py:1-4 levy", False), ("calc.py:4 levy", True)]
    assert report["edit"]["proof"] == "proved"


@needs_sandbox
def test_a_swap_that_breaks_another_test_is_passed_over_and_costs_the_model_no_attempt(project):
    code = "def levy(amount):\n    return half(amount) - 0\n\n\ndef half(amount):\n    return amount // 2\n"
    tests = WELL_TESTED["test_calc.py"].replace("levy(100), 20", "levy(99), 33")
    events, root = [], project({"calc.py": code, "test_calc.py": tests})
    report = fix(root, levy("amount // 3"), swap_seconds=60, max_attempts=1, on_event=events.append)
    swept, written = (one for one in events if isinstance(one, Attempted))
    assert (swept.place, swept.ok, written.ok) == ("one-word changes", False, True)
    assert "+    return amount // 3" in report["edit"]["diff"]
    assert "The model says" in report["answer"]


@needs_sandbox
def test_after_a_swap_is_turned_down_the_model_tries(project):
    decide = Deciding("retry", "keep")
    fix(project(WELL_TESTED), levy("int(amount / 5)"), swap_seconds=60, decide_edit=decide)
    assert ["int(amount / 5)" in offer["edit"]["diff"] for offer in decide] == [False, True]


def test_no_swap_is_run_outside_the_sandbox(project, monkeypatch):
    monkeypatch.setattr(checking, "find_sandbox", Mock(side_effect=NoSandbox("There is no sandbox.")))
    report = fix(project(WELL_TESTED), RIGHT, swap_seconds=60)
    assert (report["edit"]["proof"], report["usage"]["model_calls"]) == ("proved", 1)
