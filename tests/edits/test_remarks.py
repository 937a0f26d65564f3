import pytest

from handrail.edits.remarks import with_remarks
from handrail.edits.replies import code_in
from support.editing import order, reply, writing


@pytest.mark.parametrize(
    ("path", "old", "written", "expected"),
    [
        ("a.py", "TTL = 500  # seconds", "TTL = 900", "TTL = 900  # seconds"),
        ("a.py", "a()  # one\nb(1)\na()  # two", "a()\nb(2)\na()", "a()  # one\nb(2)\na()  # two"),
        ("a.js", "/* One\ntwo */\na();\nb(1);", "a();\nb(2);", "/* One\ntwo */\na();\nb(2);"),
        ("a.py", "a()\n# log(x)\nb()", "a()\nlog(x)\nb()", None),
        ("a.py", "x = (\n    a\n    * rate\n)\nb(1)", "x = (\n    a\n)\nb(2)", None),
        ("a.py", 'x = """\n# Title\nText\n"""\nb(1)', 'x = """\nText\n"""\nb(2)', None),
        ("a.js", "class A {\n  #b = 2;\n  c = 1;\n}", "class A {\n  c = 3;\n}", None),
    ],
    ids=["beside", "twice", "block", "revived", "a product", "a string", "a private field"],
)
def test_comments_come_back_and_nothing_else_does(path, old, written, expected):
    assert "\n".join(with_remarks(written.split("\n"), old.split("\n"), path, False)) == (expected or written)


def test_a_fix_may_change_a_line_that_starts_like_a_comment():
    new = ["x = (a", "     * tax)"]
    assert with_remarks(new, ["x = (a", "     * rate)"], "a.py", True) == new


@pytest.mark.parametrize(
    ("written", "expected"),
    [("TTL = 9", "TTL = 9"), ("`TTL = 9`", "TTL = 9"), ("TTL = `a`", "TTL = `a`"), ("TTL is now 9", None)],
)
def test_one_line_needs_no_block_but_prose_is_no_line(written, expected):
    assert code_in(written, "TTL = 5", "TTL") == expected


@pytest.mark.parametrize(
    ("old", "written", "expected"),
    [
        ("RESULT_TTL = 500  # in seconds,\n", "RESULT_TTL = 900", "RESULT_TTL = 900  # in seconds,\n"),
        ("f(\n    result_ttl=500,\n)\n", "result_ttl=900  # up", "f(\n    result_ttl=900,  # up\n)\n"),
    ],
)
def test_a_comma_in_a_comment_is_none(project, old, written, expected):
    root = project({"a.py": old, "b.py": "pass\n"})
    order(root, "Change the result TTL to 900", reply(written), edits="always", commands="never")
    assert (root / "a.py").read_text() == expected


def test_a_reply_of_only_a_comment_is_a_failed_attempt(project):
    root = project({"a.js": "module.exports = {\n  goAway(url) {\n    this.to = url;\n  },\n};\n"})
    report = order(root, "Make goAway trim the url", reply("// goAway is fine"), commands="never")
    assert "does not hold goAway" in report["answer"]


@pytest.mark.parametrize(
    "words", ["Clarify the 404 handling", "Identify the 3 slowest functions", "Verify that the timeout is 30"]
)
def test_a_number_alone_makes_no_order(project, words):
    def doubting(request):
        names = request["schema"]["properties"]["pick"]["enum"]
        return {"pick": "explain" if "explain" in names else names[0]}

    model = writing(read=doubting, draft="It is 30.")
    assert "locate" not in order(project({"a.py": "TIMEOUT = 30\n"}), words, model=model)["nodes"]
