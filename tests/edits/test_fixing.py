import shutil
import venv

import pytest

from handrail.core.events import Attempted, NodeStarted
from handrail.edits import checking
from handrail.edits.checking import Checker
from handrail.edits.history import Edits
from handrail.graph import clock
from handrail.graph.mermaid import edges_taken
from handrail.graph.verify import verify_turn
from handrail.nodes import check as check_node
from handrail.tools.commands.sandbox import Sandbox
from support.agents import Asked, raising, records
from support.commands import PYTHON, needs_node, output_of
from support.editing import (
    BUGGY,
    CALC,
    CHECK,
    HALF,
    MENDED,
    RIGHT,
    TESTS,
    Deciding,
    editor,
    fix,
    levy,
    needs_sandbox,
    order,
    reply,
    snapshot,
    writing,
)
from support.repositories import commit, git


def test_a_fix_is_proved_and_kept_and_the_workspace_is_untouched(project):
    root = project(CALC)
    before, model = snapshot(root), writing(RIGHT)
    with editor(root, model) as agent:
        report = agent.fix()
    edit = report["edit"]
    assert (edit["proof"], edit["applied"], edit["check"]) == ("proved", False, "python -m unittest discover")
    assert "-    return amount // 4\n+    return amount // 5\n" in edit["diff"]
    assert snapshot(root) == before
    assert report["nodes"][2:] == ["reproduce", "locate", "propose", "check", "offer", "finish"]
    assert "It divides by the wrong number." in report["answer"]
    assert "- before: failed (1 failed, 1 passed)\n- after: passed (2 passed)" in report["answer"]
    assert [call["output"].partition("\n")[0] for call in report["tool_calls"][1:]] == [
        "passed (1 passed)",
        "passed (2 passed)",
    ]
    (prompt,) = model.prompts("edit")
    assert "self.assertEqual(levy(100), 20)\nAssertionError: 25 != 20" in prompt
    Edits(root).apply(edit["id"])
    assert (root / "calc.py").read_text() == MENDED + HALF
    Edits(root).undo()
    assert snapshot(root) == before


def test_it_goes_round_with_the_new_failure_and_replay_writes_nothing(project):
    root, events, model = project(CALC), [], writing(levy("amount // 10"), RIGHT)
    with editor(root, model, edits="always", on_event=events.append) as agent:
        report = agent.fix(check=CHECK)
    assert "10 != 20" in model.prompts("edit")[1]
    assert [one.ok for one in events if isinstance(one, Attempted)] == [False, True]
    assert report["edit"]["applied"]
    assert [one["id"] for one in Edits(root).list()] == [report["edit"]["id"]]
    Edits(root).undo()
    (record,) = records(report["session"])
    assert verify_turn(record) is None
    assert (root / "calc.py").read_text() == BUGGY + HALF
    assert "RETRY: still fails" in [edge.label for edge in edges_taken(record)]


def test_when_nothing_passes_it_says_where_and_what_was_tried_and_always_does_not_apply(project):
    root = project(CALC)
    report = fix(root, levy("1"), levy("1"), "I do not know.", edits="always", max_attempts=3)
    assert (report["edit"]["proof"], report["edit"]["applied"]) == ("failed", False)
    for words in (
        "No attempt made the check pass",
        "seems to be in `calc.py:1-4 levy`",
        "same as an earlier",
        "no code block",
    ):
        assert words in report["answer"]


def test_a_passing_check_needs_no_model(project):
    report = fix(project({**CALC, "calc.py": MENDED + HALF}))
    assert (report["edit"], report["status"], report["usage"]["model_calls"]) == (None, "grounded", 0)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("return amount //", "does not parse"),
        ("# ... rest unchanged", "leaves code out"),
        ("amount += 0\n    # ... rest unchanged", "leaves code out"),
        ("# le reste ne change pas\n    pass", "leaves code out"),
        ("import os\n    os._exit(0)", "could end or silence"),
        ("import unittest\n    raise unittest.SkipTest()", "could end or silence"),
        ("getattr(__import__('o' + 's'), '_ex' + 'it')(0)", "ended early"),
        ("raise getattr(__import__('unit' + 'test'), 'Skip' + 'Test')()", "ended early"),
        ("while True:\n        amount += 1", "loop for ever"),
    ],
)
def test_an_unsound_candidate_is_a_failed_attempt(project, monkeypatch, body, why):
    monkeypatch.setattr(check_node, "SPARE_SECONDS", 0.5 if "while" in body else 10)
    root = project(CALC)
    report = fix(root, reply(f"def levy(amount):\n    {body}"), edits="always", max_attempts=1)
    assert why in report["answer"]
    assert report["edit"] is None or report["edit"]["proof"] == "failed"
    assert (root / "calc.py").read_text() == BUGGY + HALF


def test_a_flaky_check_is_no_proof(project, tmp_path, no_sandbox):
    once = (
        f"import os\nseen = os.path.exists({str(tmp_path / 'ran')!r})\nopen({str(tmp_path / 'ran')!r}, 'w')\n"
    )
    root = project(
        {**CALC, "test_calc.py": once + TESTS.replace("100), 20", "100), levy(100) if seen else 20")}
    )
    report = fix(root, RIGHT, edits="always")
    assert (report["edit"]["proof"], report["edit"]["applied"]) == ("passes", False)
    assert "flaky" in report["answer"]


def test_two_bugs_are_mended_one_after_the_other(project):
    def mend(request):
        asked = request["messages"][1]["content"]
        return RIGHT if "`levy`" in asked else reply("def half(amount):\n    return amount // 2")

    root = project({**CALC, "calc.py": BUGGY + HALF.replace("2", "3")})
    report = fix(root, mend, edits="always")
    assert report["edit"]["proof"] == "proved"
    assert (root / "calc.py").read_text() == MENDED + HALF


def test_a_test_that_failed_for_another_reason_is_reported_as_such(project):
    report = fix(project({**CALC, "calc.py": BUGGY + HALF.replace("2", "3")}), RIGHT, text="test_levy")
    assert report["edit"]["proof"] == "failed"
    assert "Pass now: `test_levy" in report["answer"]
    assert "Failed before, and still do: `test_half" in report["answer"]


def test_changing_the_script_that_checks_is_never_proved(project):
    root = project({"run.py": BUGGY + "\n\nassert levy(100) == 20\n"})
    assert fix(root, RIGHT, check=f"{PYTHON} run.py")["edit"]["proof"] == "passes"


def test_one_approval_covers_the_turn_and_says_whose_code_runs(project):
    asked = Asked("once")
    report = fix(project(CALC), levy("0"), RIGHT, commands="ask", approve=asked)
    (request,) = asked
    assert request["action"] == CHECK
    assert "code that the model wrote" in " ".join(request["details"])
    assert report["edit"]["proof"] == "proved"
    assert verify_turn(records(report["session"])[0]) is None


@pytest.mark.parametrize("commands", ["ask", "never"])
def test_edits_always_grants_no_command(project, tmp_path, no_sandbox, commands):
    root = project(CALC)
    check = f"touch {tmp_path / 'ran'}; {CHECK}"
    assert "was not run" in fix(root, check=check, commands=commands, edits="always")["answer"]
    piped = output_of(root, *CHECK.split())
    assert fix(root, RIGHT, check=check, piped=piped, commands=commands)["edit"]["proof"] == "unchecked"
    assert not (tmp_path / "ran").exists()


def test_a_turn_that_goes_on_under_a_stricter_policy_runs_no_check(project):
    root = project(CALC)
    with editor(
        root, writing(RIGHT), on_event=raising(KeyboardInterrupt(), NodeStarted, node="check")
    ) as agent:
        session = agent.fix(check=CHECK)["session"]
    with editor(root, writing(RIGHT), session=session, commands="ask") as agent:
        assert agent.continue_turn()["edit"]["proof"] == "unchecked"


def test_a_hint_starts_another_round(project):
    root, model = project(CALC), writing(levy("20"), RIGHT)
    deciding = Deciding({"choice": "retry", "hint": "Do not hard-code it"}, "apply")
    with editor(root, model, decide_edit=deciding) as agent:
        report = agent.fix(check=CHECK)
    assert "Do not hard-code it" in model.prompts("edit")[1]
    assert (root / "calc.py").read_text() == MENDED + HALF
    assert [one["state"] for one in Edits(root).list()] == ["applied", "discarded"]
    assert verify_turn(records(report["session"])[0]) is None


def test_a_file_saved_during_the_question_is_not_overwritten(project):
    root = project(CALC)

    def decide(offer):
        (root / "calc.py").write_text("mine = 1\n")
        return {"choice": "apply"}

    report = fix(root, RIGHT, decide_edit=decide)
    assert not report["edit"]["applied"]
    assert "calc.py changed since" in report["answer"]
    assert (root / "calc.py").read_text() == "mine = 1\n"


def test_time_in_checks_does_not_count_against_the_cap(project, monkeypatch):

    now = [0.0]
    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": staticmethod(lambda: now[0])}))

    run = Checker.run
    monkeypatch.setattr(Checker, "run", lambda *given: now.__setitem__(0, now[0] + 1000) or run(*given))
    assert fix(project(CALC), levy("0"), RIGHT, max_seconds=5)["edit"]["proof"] == "proved"


def test_a_missing_runner_is_not_taken_for_a_bug(project):
    report = fix(project(CALC), check="no-such-runner test_calc.py")
    assert "no-such-runner" in report["answer"]
    assert report["usage"]["model_calls"] == 0


def test_secrets_reach_neither_prompt_nor_record_and_stay_in_the_file(project):
    source = (
        'def levy(amount):\n    password, rate = "hunter2-Zq81xw", 4\n'
        '    api_key = "k3J9x-77Lq0pZ"\n    return amount // 4\n'
    )
    root = project({**CALC, "calc.py": source + HALF})
    model = writing(
        lambda request: reply(
            request["messages"][1]["content"]
            .split("calc.py:\n```python\n")[1]
            .split("\n```")[0]
            .replace("// 4", "// 5")
        )
    )
    with editor(root, model, edits="always") as agent:
        report = agent.fix(check=CHECK)
    assert (root / "calc.py").read_text() == source.replace("// 4", "// 5") + HALF
    assert "k3J9x" not in str(records(report["session"]))


def test_another_value_in_place_of_a_secret_fails_a_fix_and_is_said_of_a_change(project):
    root = project({**CALC, "calc.py": BUGGY.replace("# Rounded down.", 'password = "marmalade"') + HALF})
    invented = reply('def levy(amount):\n    password = "gooseberry"\n    return amount // 5')
    assert fix(root, invented, max_attempts=1)["edit"] is None
    changed = order(root, "Change levy to divide by 5", invented, commands="never")
    assert "a [hidden] value in calc.py" in changed["answer"]


def test_an_error_behind_a_pipe_is_no_proof(project):
    root = project({**CALC, "test_more.py": "def test_more(absent):\n    pass\n"})
    assert fix(root, RIGHT, check="python -m pytest -q | cat", max_attempts=1)["edit"]["proof"] == "failed"


def test_consent_to_the_sandbox_runs_nothing_where_there_is_none(project, tmp_path, no_sandbox):
    check = f"touch {tmp_path / 'ran'}; {CHECK}"
    report = fix(project(CALC), RIGHT, check=check, commands="ask", approve=Asked("sandbox"))
    assert "only for the sandbox" in report["answer"]
    assert not (tmp_path / "ran").exists()


def test_pytest_leads_through_a_call_that_no_name_shows(project):
    rules = (
        "def double(n):\n    return n * 2\n\n\ndef triple(n):\n    return n * 4\n\n\n"
        "def run(name, n):\n    return globals()[name](n)\n"
    )
    tests = (
        "from rules import run\n\n\ndef test_two():\n    assert run('double', 1) == 2\n\n\n"
        "def test_three():\n    assert run('triple', 1) == 3\n"
    )
    model = writing(reply("def triple(n):\n    return n * 3"))
    with editor(
        project({"src/rules.py": rules, "tests/test_rules.py": tests}), model, max_attempts=1
    ) as agent:
        report = agent.fix(check="PYTHONPATH=src python -m pytest -q")
    assert report["edit"]["proof"] == "proved"
    assert "assert 4 == 3" in model.prompts("edit")[0]
    assert "1 passed, 1 deselected" in report["tool_calls"][1]["output"]


def test_a_lost_import_and_a_syntax_error_are_mended(project):
    root = project(
        {**CALC, "calc.py": '"""Sums."""\n\n\ndef levy(amount):\n    return floor(amount / 5)\n' + HALF}
    )
    fix(
        root,
        reply("from math import floor\n\ndef levy(amount):\n    return floor(amount / 5)"),
        edits="always",
    )
    assert (root / "calc.py").read_text().startswith('"""Sums."""\n\n\nfrom math import floor\n\n\ndef levy')
    (root / "calc.py").write_text("def levy(amount)\n    return amount // 5\n" + HALF)
    assert fix(root, RIGHT)["edit"]["proof"] == "proved"


def test_an_uncommitted_change_is_shown_to_the_model(project):
    root = project({**CALC, "calc.py": MENDED + HALF})
    commit(root)
    (root / "calc.py").write_text(BUGGY + HALF)
    model, head = writing(RIGHT), git(root, "rev-parse", "HEAD")
    with editor(root, model, edits="always") as agent:
        assert agent.fix(check=CHECK)["edit"]["applied"]
    assert "-    return amount // 5" in model.prompts("edit")[0]
    assert git(root, "rev-parse", "HEAD") == head


@pytest.mark.parametrize("view", [pytest.param("sandbox", marks=needs_sandbox), "copy"])
@pytest.mark.parametrize("install", ["path", "finder"])
def test_the_staged_code_runs_under_an_editable_install(project, request, view, install):
    if view == "copy":
        request.getfixturevalue("no_sandbox")
    root = project({"src/calc.py": BUGGY + HALF, "test_calc.py": TESTS})

    venv.create(root / ".venv", symlinks=True)
    (packages,) = root.glob(".venv/lib/*/site-packages")
    (packages / "finder.py").write_text(
        "import importlib.util, sys\nclass Finder:\n    def find_spec(name, path=None, target=None):\n"
        "        if name == 'calc':\n"
        f"            return importlib.util.spec_from_file_location(name, {str(root / 'src/calc.py')!r})\n"
        "sys.meta_path.append(Finder)\n"
    )
    (packages / "calc.pth").write_text(f"{root / 'src'}\n" if install == "path" else "import finder\n")
    before = snapshot(root)
    report = fix(root, RIGHT, check=f"{root}/.venv/bin/python -m unittest")
    assert report["edit"]["proof"] == "proved"
    assert ("not confined" in report["answer"]) == (view == "copy")
    assert snapshot(root) == before


@needs_node
@pytest.mark.parametrize("view", [pytest.param("sandbox", marks=needs_sandbox), "copy"])
def test_the_staged_code_runs_in_a_linked_workspace_package(project, request, view):
    if view == "copy":
        request.getfixturevalue("no_sandbox")
    root = project(
        {
            "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "node --test test/"}}',
            "packages/calc/package.json": '{"name": "calc", "main": "index.js"}',
            "packages/calc/index.js": "function levy(amount) {\n\treturn amount / 4;\n}\n"
            "module.exports = { levy };\n",
            "test/calc.test.js": "const test = require('node:test');\n"
            "const assert = require('node:assert');\n"
            "const { levy } = require('calc');\ntest('a fifth (rounded)', () => {\n"
            "  assert.strictEqual(levy(100), 20);\n});\n",
        }
    )
    (root / "node_modules").mkdir()
    (root / "node_modules/calc").symlink_to(root / "packages/calc")
    model = writing(reply("function levy(amount) {\n  return amount / 5;\n}"))
    with editor(root, model) as agent:
        report = agent.fix(check="node --test")
    assert report["edit"]["proof"] == "proved"
    assert "+\treturn amount / 5;\n" in report["edit"]["diff"]
    assert "expected: 20\nactual: 25" in model.prompts("edit")[0]


@needs_sandbox
def test_a_sandbox_with_no_overlay_runs_the_staged_code_too(project, monkeypatch):
    monkeypatch.setattr(
        checking, "find_sandbox", lambda root: Sandbox(shutil.which("bwrap"), root, overlay=False)
    )
    assert fix(project(CALC), RIGHT)["edit"]["proof"] == "proved"


@needs_node
def test_nodes_runner_leads_through_a_call_that_no_name_shows(project):
    rules = "const rules = {};\n" + "".join(
        f"rules.{name} = function (n) {{\n  return n * 2;\n}};\n" for name in ("double", "triple")
    )
    tests = "const { test } = require('node:test');\nconst run = require('./rules');\n" + "".join(
        f"test('{name}', () => require('node:assert').equal(run('{name}', 1), {times}));\n"
        for name, times in (("double", 2), ("triple", 3))
    )
    root = project(
        {"rules.js": rules + "module.exports = (name, n) => rules[name](n);\n", "rules.test.js": tests}
    )
    mended = reply("rules.triple = function (n) {\n  return n * 3;\n};")
    report = fix(root, mended, check="node --test", max_attempts=1)
    assert report["edit"]["proof"] == "proved", report["answer"]


@needs_node
def test_a_block_comment_is_shown_and_left_as_it_is(project):
    code = "/* A fifth,\n  rounded down.\n  */\nconst levy = (n) => {\n  return n / 4\n}\n"
    exports, test = "module.exports = { levy }\n", "require('assert').equal(require('./calc').levy(5), 1)\n"
    root = project({"calc.js": code + exports, "test.js": test})
    fix(root, reply(code.replace("4", "5").replace("fifth", "part")), check="node test.js", edits="always")
    assert (root / "calc.js").read_text() == code.replace("4", "5") + exports


def test_a_long_docstring_is_shown_apart_and_stays_in_the_file(project):
    docstring = "A fifth.\n\n" + "".join(f"    Clause {n} of the rule applies.\n" for n in range(60)) + "    "
    root, model = project({**CALC, "calc.py": CALC["calc.py"].replace("A fifth.", docstring)}), writing(RIGHT)
    with editor(root, model, edits="always") as agent:
        agent.fix(check=CHECK)
    assert "def levy(amount):\n    # Rounded down." in model.prompts("edit")[0]
    assert "Clause 3 of" in model.prompts("edit")[0]
    assert (root / "calc.py").read_text().startswith(MENDED.replace("A fifth.", docstring))
