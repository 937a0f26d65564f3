import json

import pytest

from evals.fixes import humaneval
from evals.fixes.case import build_committed
from evals.fixes.editors import by_handrail
from evals.fixes.published import planted_cases, real_cases, request_cases
from handrail.edits import checking
from support.editing import reply, use_this_python, writing

ITEM = {
    "task_id": "Python/1",
    "entry_point": "double",
    "prompt": "def double(n):\n",
    "buggy_solution": "    return n\n",
    "example_test": "def check(double):\n    assert double(2) == 4\ncheck(double)\n",
    "test": "def check(double):\n    assert double(3) == 6\n\ncheck(double)",
}


def test_the_sets_have_their_sizes():
    assert [len(list(cases("test"))) for cases in (planted_cases, real_cases, request_cases)] == [30, 15, 20]
    assert [len(numbers.split()) for numbers in humaneval.ITEMS.values()] == [40, 20]


@pytest.mark.parametrize(("body", "is_right"), [("n * 2", True), ("n * n", False)])
def test_a_fix_that_passes_is_right_only_if_the_hidden_tests_pass(
    project, tmp_path, monkeypatch, body, is_right
):
    use_this_python(tmp_path, monkeypatch)
    monkeypatch.setattr(checking, "MAX_REPEATS", 1)
    monkeypatch.setattr(humaneval, "ITEMS", {"python": "1"})
    (case,) = humaneval.humaneval_cases(project({humaneval.DATA.format("python"): json.dumps(ITEM)}))
    build_committed(case, root := tmp_path / "case")
    model = writing(reply(f"def double(n):\n    return {body}"))
    result = by_handrail(case, root, {"chat_model": model, "commands": "always"})
    assert (result.proof, result.passes, result.is_undone, result.is_right) == (
        "proved",
        True,
        True,
        is_right,
    )
