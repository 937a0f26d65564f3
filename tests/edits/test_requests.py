import json
import subprocess
import tomllib
from textwrap import dedent

import pytest

from handrail.graph.verify import verify_turn
from support.agents import records
from support.editing import (
    CALC,
    HALF,
    MENDED,
    RIGHT,
    TESTS,
    Deciding,
    agreeing,
    order,
    reply,
    snapshot,
    writing,
)

SOUND = {**CALC, "calc.py": MENDED + HALF}


def renaming(root, old, new, words=None, **options):
    model = writing(locate={"old": old, "new": new})
    return order(
        root,
        words or f"Rename {old} to {new}",
        model=model,
        **{"edits": "always", "commands": "never", **options},
    )


def test_a_rename_takes_every_reference_and_nothing_else(project):
    use = (
        "from calc import levy as fee\nimport calc\n\n__all__ = ['levy']\n"
        "n = fee(calc.levy(calc.levy(1)))  # levy\n\n\ndef f(levy):\n    return levy\n"
    )
    root = project({**SOUND, "use.py": use.replace("\n", "\r\n")})
    report = renaming(root, "levy", "toll", commands="always")
    assert (report["edit"]["proof"], report["edit"]["applied"]) == ("passes", True)
    wanted = (
        use.replace("import levy", "import toll")
        .replace("calc.levy", "calc.toll")
        .replace("'levy'", "'toll'")
    )
    assert (root / "use.py").read_bytes() == wanted.replace("\n", "\r\n").encode()
    assert "self.assertEqual(toll(100), 20)" in (root / "test_calc.py").read_text()
    assert "Left as it is, in text or where it may mean something else: use.py:5" in report["answer"]
    assert verify_turn(records(report["session"])[0]) is None


def test_a_method_is_renamed_with_its_overrides(project):
    text = (
        "class A:\n    def total(self):\n        return 1\n\n\nclass B(A):\n"
        "    def total(self):\n        return super().total()\n\n\ndef f(cart):\n"
        "    return cart.total()\n"
    )
    root = project({"a.py": text})
    renaming(root, "total", "amount")
    assert (root / "a.py").read_text() == text.replace("total", "amount")


def test_a_javascript_rename_keeps_keys_and_moves_exports(project):
    root = project(
        {
            "a.js": "function levy() {}\nconst row = { levy };\nmodule.exports = { levy, row };\n",
            "b.js": "const { levy } = require('./a');\nlevy();\n",
        }
    )
    renaming(root, "levy", "toll")
    assert (
        root / "a.js"
    ).read_text() == "function toll() {}\nconst row = { levy: toll };\nmodule.exports = { toll, row };\n"
    assert (root / "b.js").read_text() == "const { toll } = require('./a');\ntoll();\n"


def test_renaming_a_secret_keeps_its_value_in_the_file_and_out_of_the_diff(project):
    root = project({"a.py": 'API_KEY = "k3J9x-77Lq0pZ"\n'})
    report = renaming(root, "API_KEY", "DOOR")
    assert (root / "a.py").read_text() == 'DOOR = "k3J9x-77Lq0pZ"\n'
    assert "k3J9x" not in json.dumps(report)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("levy", "half", "already in use"),
        ("levy", "amount", "already in use"),
        ("levy", "class", "does not parse"),
        ("levee", "toll", "no function"),
        ("twin", "toll", "Say which"),
    ],
)
def test_a_rename_that_cannot_be_made_says_why(project, old, new, why):
    root = project({**SOUND, "a.py": "def twin(): ...\n", "b.py": "def twin(): ...\n"})
    before, report = snapshot(root), renaming(root, old, new)
    assert why in report["answer"]
    assert (report["edit"], snapshot(root)) == (None, before)


def test_a_default_is_changed(project):
    root = project(
        {
            **SOUND,
            "net.py": "import os\n\n# Seconds.\nDEFAULT_TIMEOUT = 30\nRETRIES = 2\n"
            + "\n\ndef get():\n    return 1\n",
        }
    )
    report = order(root, "Change the default timeout to 60", reply("DEFAULT_TIMEOUT = 60"), edits="always")
    assert report["edit"]["proof"] == "passes"
    assert "# Seconds.\nDEFAULT_TIMEOUT = 60\nRETRIES = 2\n" in (root / "net.py").read_text()


def test_a_retry_may_not_please_the_tests_by_dropping_the_request(project):
    asked, dropped = (
        reply(f"def levy(amount):\n    return {one}") for one in ("int(amount / 10)", "int(amount / 5)")
    )
    report = order(
        project(SOUND), "Change levy so that it divides by 10", asked, dropped, edits="always", max_attempts=2
    )
    assert (report["edit"]["proof"], report["edit"]["applied"]) == ("failed", False)
    assert "/ 10" in report["edit"]["diff"]
    assert "Fail now, and were not reported before: `test_levy" in report["answer"]


def test_a_new_value_is_not_tried_again_because_tests_expect_the_old_one(project):
    model = writing(reply(MENDED.replace("// 5", "// 10")))
    report = order(project(SOUND), "Change levy so that it divides by 10", model=model)
    assert (report["edit"]["proof"], len(model.prompts("edit"))) == ("failed", 1)
    assert "may expect the old one" in report["answer"]


@pytest.mark.parametrize(
    "words",
    [
        "Wrap the result in an int in `levy`",
        "`levy` should never return a fraction",
        "give `levy` a floor",
        "Log a warning in `levy` when the amount is zero",
    ],
)
def test_an_order_is_known_whatever_its_verb(project, words):
    def doubting(request):
        names = request["schema"]["properties"]["pick"]["enum"]
        return {"pick": "explain" if "explain" in names else names[0]}

    model = writing(reply("def levy(amount):\n    return int(amount / 5)"), read=doubting, draft="No.")
    assert order(project(SOUND), words, model=model)["edit"]["proof"] == "passes"


@pytest.mark.parametrize(
    "words",
    [
        "Walk me through `levy`",
        "Locate the caller of `levy`",
        "`levy` fails when I pass a string",
        "levy rate",
    ],
)
def test_a_question_needs_no_question_mark(project, words):
    report = order(project(SOUND), words, model=writing(RIGHT, draft="It divides."))
    assert "locate" not in report["nodes"]


@pytest.mark.parametrize(
    ("words", "attempts"), [("Make `levy` return an int", 2), ("Make `levy` stop printing", 1)]
)
def test_a_call_is_dropped_only_if_that_was_asked_for(project, words, attempts):
    root = project(
        {**SOUND, "calc.py": "def levy(amount):\n    print(amount)\n    return amount // 5\n" + HALF}
    )
    body = "    return int(amount // 5)"
    model = writing(*(reply(f"def levy(amount):\n{kept}{body}") for kept in ("", "    print(amount)\n")))
    order(root, words, model=model, edits="always")
    assert len(model.prompts("edit")) == attempts
    assert ("print" in (root / "calc.py").read_text()) == (attempts == 2)


def test_a_list_in_a_docstring_does_not_set_the_indentation(project):
    told = '    """Takes:\n\n     an amount\n\n    Gives:\n\n     a fifth\n    """\n'
    root = project({**SOUND, "calc.py": f"def levy(amount):\n{told}    return amount // 5\n{HALF}"})
    new = "    return int(amount // 5)"
    order(root, "Make `levy` return an int", reply(f"def levy(amount):\n{new}"), edits="always")
    assert (root / "calc.py").read_text() == f"def levy(amount):\n{told}{new}\n{HALF}"


def test_a_test_that_goes_round_in_circles_is_kept_up_to_there(project):
    root = project(
        {"calc.py": MENDED, "test_calc.py": "from calc import levy\n\n\ndef test_a():\n    pass\n"}
    )
    line = "    assert levy(5) == 1\n"
    order(root, "Write a test for levy", f"```python\ndef test_levy():\n{line * 9}    asse", edits="always")
    assert (root / "test_calc.py").read_text().endswith(f"def test_levy():\n{line}")


def test_a_written_test_is_run_before_it_is_shown(project):
    not_run = reply("def check_levy():\n    assert levy(5) == 1")
    test = (
        "import unittest\nfrom calc import levy\n\ndef levy(amount):\n    return 0\n\n"
        "class Zero(unittest.TestCase):\n    def test_zero(self):\n"
        "        self.assertEqual(levy(0), 0)"
    )
    root, model = project(SOUND), writing(not_run, reply(test))
    report = order(root, "Write a test for levy", model=model, edits="always")
    assert "did not run the new test" in model.prompts("edit")[1]
    assert report["edit"]["proof"] == "passes"
    assert (root / "test_calc.py").read_text() == f"{TESTS}\n\n{test[test.index('class') :]}\n"


def test_a_new_test_whose_name_is_taken_gets_a_number_and_hides_no_old_one(project):
    test = "def test_levy():\n    assert levy({}) == {}\n"
    old = f"from calc import levy\n\n\n{test.format(100, 20)}"
    root = project({"calc.py": MENDED, "test_calc.py": old, "pytest.ini": "[pytest]\n"})
    report = order(root, "Write a test for levy", reply(test.format(5, 1)), edits="always")
    assert "after: passed (2 passed)" in report["answer"]
    assert (root / "test_calc.py").read_text() == f"{old}\n\ndef test_levy_2():\n    assert levy(5) == 1\n"


def test_the_first_test_of_a_project_is_run_too(project):
    test = (
        "import unittest\nfrom calc import levy\n\nclass T(unittest.TestCase):\n"
        "    def test_it(self):\n        self.assertEqual(levy(5), 1)"
    )
    report = order(project({"calc.py": MENDED}), "Write a test for levy", reply(test))
    assert (report["edit"]["check"], report["edit"]["proof"]) == (
        "python -m unittest tests/test_calc.py",
        "passes",
    )


def test_a_new_test_gets_the_import_that_it_forgot_and_loses_what_was_cut_off(project):
    old = "def test_nothing():\n    assert 1 + 1 == 2\n"
    root = project(
        {"calc.py": MENDED, "tests/test_calc.py": old, "tests/calc_data.py": "", "conftest.py": ""}
    )
    new = "def test_levy():\n    assert levy(5) == 1\n"
    order(root, "Write a test for levy", f"```python\n{new}\ndef test_more():\n    assert le", edits="always")
    assert (root / "tests/test_calc.py").read_text() == f"from calc import levy\n\n\n{old}\n\n{new}"


CARTS = {
    "cart.py": (
        "class Cart:\n    def clear(self):\n        self.items = []\n{}\n\nclass Till:\n    pass\n",
        "@property\ndef is_empty(self):\n    return not self.items",
        "\n    @property\n    def is_empty(self):\n        return not self.items\n",
    ),
    "cart.js": (
        "class Cart {\n  clear() {\n    this.items = [];\n  }\n{}}\n\nclass Till {\n}\n",
        "is_empty() {\n  return !this.items.length;\n}",
        "\n  is_empty() {\n    return !this.items.length;\n  }\n",
    ),
}


@pytest.mark.parametrize("path", CARTS)
def test_a_new_method_goes_into_the_class_that_is_named(project, path):
    text, written, added = CARTS[path]
    root = project({path: text.replace("{}", "")})
    order(root, "Add a method is_empty to Cart", reply(written), edits="always", commands="never")
    assert (root / path).read_text() == text.replace("{}", added)


def test_a_new_function_goes_beside_the_code_that_it_is_about(project):
    root, new = (
        project({**SOUND, "mail.py": "def send():\n    pass\n"}),
        "def net(n):\n    return n - levy(n)",
    )
    order(root, "Add a function net that gives an amount without its levy", reply(new), edits="always")
    assert (root / "calc.py").read_text() == f"{SOUND['calc.py']}\n\n{new}\n"


@pytest.mark.parametrize(
    "body",
    [
        "return amount // 2",
        "try:\n        return amount // 2\n    except TypeError:\n        raise",
        "if amount:\n        return amount // 2\n    else:\n        return 0",
    ],
)
def test_a_change_that_can_never_run_is_a_failed_attempt(project, body):
    guard = "    if amount < 0:\n        raise ValueError\n"
    late, early = f"def half(amount):\n    {body}\n{guard}", f"def half(amount):\n{guard}    {body}\n"
    root, model = project(SOUND), writing(reply(late), reply(early))
    order(root, "Make half() raise ValueError if the amount is negative", model=model, edits="always")
    assert "can never run" in model.prompts("edit")[1]
    assert (root / "calc.py").read_text().endswith(early)


def test_a_file_is_added(project):
    root = project({"calc.py": MENDED})
    report = order(
        root,
        "Create util/text.py with a function that shouts",
        reply("def shout(s):\n    return s.upper()"),
        edits="always",
    )
    assert report["edit"]["diff"].startswith("--- /dev/null\n+++ b/util/text.py\n")
    assert report["edit"]["proof"] == "unchecked"
    assert (root / "util/text.py").read_text() == "def shout(s):\n    return s.upper()\n"


@pytest.mark.parametrize("path", ["../out.py", ".git/hooks/x.sh", "secrets.json", ".env"])
def test_a_request_for_a_guarded_file_is_refused(project, tmp_path, path):
    root = project({**SOUND, ".env": "A=1\n"})
    before, report = (
        snapshot(tmp_path),
        order(root, f"Create a file {path} that holds 1", reply("1"), edits="always", commands="never"),
    )
    assert (report["edit"], snapshot(tmp_path)) == (None, before)
    assert "No file was changed" in report["answer"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "click"),
        ("pyproject.toml", '[project]\nname = "a"\ndependencies = [\n  "click",\n]\n'),
        ("pyproject.toml", '[project]\nname = "a"\ndependencies = ["click"]\n'),
        ("pyproject.toml", '[project]\nname = "a"\n\n[tool.x]\ndependencies = []\n'),
        ("package.json", '{\n  "name": "a",\n  "dependencies": {\n    "ms": "2"\n  }\n}\n'),
        ("package.json", '{\n\t"name": "a"\n}\n'),
        ("package.json", '{"name": "a", "dependencies": {}}'),
    ],
)
def test_a_missing_dependency_is_declared_by_code(project, name, text):
    code = {"a.js": "require('dayjs');\n"} if name == "package.json" else {"a.py": "import yaml\n"}
    root = project({name: text, **code})
    report = order(root, "Declare the missing dependency", edits="always", commands="never")
    written = (root / name).read_text()
    if name == "package.json":
        assert json.loads(written)["dependencies"]["dayjs"] == "*", report["answer"]
    else:
        listed = (
            written.split() if name.endswith("txt") else tomllib.loads(written)["project"]["dependencies"]
        )
        assert "pyyaml" in map(str.lower, listed), report["answer"]


def test_an_order_with_no_place_says_so(project):
    model = writing(locate=lambda request: {"place": request["schema"]["properties"]["place"]["enum"][-1]})
    report = order(project(SOUND), "Change the default frobnication to 9", model=model)
    assert report["edit"] is None
    assert "Name the file or the function" in report["answer"]
    assert report["tool_calls"] == []


@pytest.mark.parametrize(
    "words",
    [
        "fix the failing test",
        "/fix",
        'Fix this\nTraceback (most recent call last):\n  File "calc.py", line 4\nValueError: no',
    ],
)
def test_a_fix_can_be_asked_for_in_words(project, words):
    assert order(project(CALC), words, RIGHT, edits="always")["edit"]["applied"]


@pytest.mark.parametrize(
    "words",
    [
        "How would I fix the failing test?",
        "can you fix it?",
        "what breaks if I rename levy to toll",
        "why does the test fail",
        "what would I have to change to make levy a tenth",
    ],
)
def test_a_question_changes_no_file_even_if_the_model_takes_it_for_an_order(project, words):
    root = project(CALC)
    before = snapshot(root)
    order(root, words, model=writing(RIGHT, draft="It divides."), edits="always", commands="sandbox")
    assert snapshot(root) == before


def test_what_the_model_takes_for_a_question_is_answered(project):
    def doubting(request):
        return {"pick": "explain"} if "- code:" in request["messages"][0]["content"] else agreeing(request)

    report = order(
        project(CALC),
        "make the levy clear",
        model=writing(read=doubting, draft="It divides."),
        edits="always",
    )
    assert "draft" in report["nodes"]
    assert report["edit"] is None


@pytest.mark.parametrize(("edits", "answer"), [("never", "apply"), ("ask", "yes"), ("ask", "discard")])
def test_only_a_plain_yes_applies_an_edit(project, edits, answer):
    report = order(
        project({"calc.py": MENDED}),
        "Change levy to divide by 6",
        reply(MENDED.replace("5", "6")),
        edits=edits,
        decide_edit=Deciding(answer),
    )
    assert not report["edit"]["applied"]


@pytest.mark.parametrize(
    "wrapper", ["", "class Calc(unittest.TestCase):\n    def test_half(self):\n        pass\n\n"]
)
def test_a_new_method_joins_the_class_that_is_there(project, wrapper):
    method = "    def test_zero(self):\n        self.assertEqual(levy(0), 0)\n"
    root = project(SOUND)
    order(
        root,
        "Write a test for levy",
        reply(wrapper + method if wrapper else dedent(method)),
        edits="always",
        commands="never",
    )
    assert (root / "test_calc.py").read_text() == f"{TESTS}\n{method}"


def test_a_file_name_may_be_only_a_value(project):
    root = project({"conf.py": 'CONFIG_NAME = "a.toml"\n'})
    model = writing(reply('CONFIG_NAME = "app.toml"'), locate={"place": 2})
    order(root, "Change CONFIG_NAME to app.toml", model=model, edits="always")
    assert [(file.name, file.read_text()) for file in root.iterdir()] == [
        ("conf.py", 'CONFIG_NAME = "app.toml"\n')
    ]


def test_git_takes_the_reports_diff_of_a_windows_file(project):
    root = project({"calc.py": MENDED.replace("\n", "\r\n").removesuffix("\r\n").encode("utf-8-sig")})
    diff = order(root, "Change levy to divide by 6", reply(MENDED.replace("5", "6")))["edit"]["diff"]
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=root, check=True)
    assert (root / "calc.py").read_bytes().endswith(b"down.\r\n    return amount // 6")


def test_a_copy_whose_check_never_reads_the_edit_leaves_it_unchecked(project, no_sandbox):
    root = project({**SOUND, "other.py": "LIMIT = 1\n"})
    assert order(root, "Set LIMIT to 2", reply("LIMIT = 2"))["edit"]["proof"] == "unchecked"


REMARKED = (
    "def levy(amount):\n    # Rounded down.\n    whole = int(amount)  # noqa: X1\n"
    "    # A fifth.\n    return whole // 5\n"
)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            "def levy(amount):\n    whole = int(amount)\n    return whole // 10",
            REMARKED.replace("// 5", "// 10"),
        ),
        (
            "def levy(amount):\n    whole = int(amount)\n    # A tenth.\n    return whole // 10",
            "def levy(amount):\n    # Rounded down.\n    whole = int(amount)  # noqa: X1\n"
            "    # A tenth.\n    return whole // 10\n",
        ),
        (
            "def levy(amount):\n    whole = int(amount)\n    return whole // 5",
            "def levy(amount):\n    whole = int(amount)\n    return whole // 5\n",
        ),
        (
            "def levy(amount):\n    whole = int(amount)\n    return whole",
            REMARKED.replace(" // 5", ""),
        ),
    ],
    ids=["dropped", "reworded", "removed, and nothing else", "a division is no comment"],
)
def test_a_request_keeps_the_comments_that_the_model_merely_dropped(project, written, expected):
    root = project({"calc.py": REMARKED})
    order(root, "Change levy so that it is simpler", reply(written), edits="always", commands="never")
    assert (root / "calc.py").read_text() == expected


SERVER = {
    "defaults.py": "DEFAULT_RESULT_TTL = 500\n",
    "job.py": "def result(job):\n    return job.result_ttl\n",
    "palette.py": 'SHADES = {\n    "50": "white",\n    "DEFAULT": "red",\n}\n',
    "cli.py": "parser.add_argument(\n    '--max-redirects',\n    type=int,\n    default=30,\n)\n",
    "app.js": "class App {\n  constructor(options) {\n"
    "    this.listenPort = options.port || process.env.PORT || 80;\n  }\n}\n",
}


@pytest.mark.parametrize(
    ("words", "written", "path", "old", "new"),
    [
        ("Change the default result TTL to 900", "DEFAULT_RESULT_TTL = 900", "defaults.py", "500", "900"),
        ("Raise the default max redirects to 50", "`default=50`", "cli.py", "30", "50"),
    ],
)
def test_a_new_value_is_written_on_its_line_alone(project, words, written, path, old, new):
    root, model = project(SERVER), writing(written)
    order(root, words, model=model, edits="always", commands="never")
    assert (root / path).read_text() == SERVER[path].replace(old, new)
    assert model.prompts("edit")[0].split("```")[1].count("\n") == 2


def test_a_new_default_leaves_what_overrides_it(project):
    root = project(SERVER)
    kept = "this.listenPort = options.port || process.env.PORT || 8080;"
    model = writing(reply(kept.replace(" process.env.PORT ||", "")), reply(kept))
    order(root, "Change the default listen port to 8080", model=model, edits="always", commands="never")
    assert kept in (root / "app.js").read_text()
    assert "It drops `process.env.PORT`" in model.prompts("edit")[1]


def test_a_method_of_an_object_keeps_its_comma_and_one_copy_of_its_comment(project):
    text = (
        "module.exports = {\n  /** Leaves. */\n  goAway(url) {\n    this.to = url;\n  },\n  stay() {},\n};\n"
    )
    root, written = project({"reply.js": text}), "/** Leaves. */\ngoAway(url) {\n  this.to = url.trim();\n}"
    order(root, "Make goAway trim the url", reply(written), edits="always", commands="never")
    assert (root / "reply.js").read_text() == text.replace("= url", "= url.trim()")


@pytest.mark.parametrize(
    "words",
    [
        "Add an is_even(number) function to calc.py that says whether it divides by two",
        "Change the levy to 10",
    ],
)
def test_a_plain_order_needs_no_word_from_the_model(project, words):
    model = writing(reply("def is_even(number):\n    return True"))
    order(project(SOUND), words, model=model, commands="never")
    assert model.prompts("edit")
    assert not any("coding assistant" in prompt for prompt in model.prompts("read"))
