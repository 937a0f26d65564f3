import codecs
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.masking import mask
from handrail.edits.diffs import FileChange, exact_patch, shown_diff
from handrail.edits.document import Document
from handrail.edits.errors import EditError
from handrail.edits.fitting import splices_for
from handrail.edits.objections import require_sound
from handrail.edits.parts import parts_of
from handrail.edits.replies import cause_in, code_in
from handrail.edits.splicing import Splice, spliced
from support.invented import GITHUB_TOKEN, noise

SOURCE = "# café\ndef levy(amount):  \n    return amount // 4\n\nx = 'é'"
SAVED = {
    "utf-8": lambda text: text.encode(),
    "a final newline": lambda text: (text + "\n").encode(),
    "a mark and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "cp1252": lambda text: (text + "  # €").encode("cp1252"),
    "declared": lambda text: text.replace("café", "coding: koi8-r").replace("é", "ж").encode("koi8-r"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "a form feed": lambda text: text.replace("\n\n", "\n\f\n").encode(),
}


def git_applied(folder, name, before, patch):
    (folder / name).write_bytes(before)
    subprocess.run(["git", "apply", "-"], input=patch, cwd=folder, check=True, capture_output=True)
    return (folder / name).read_bytes()


@pytest.mark.parametrize("form", SAVED)
def test_a_file_stays_as_it_was_saved_and_git_takes_the_patch(tmp_path, form):
    before, wanted = SAVED[form](SOURCE), SAVED[form](SOURCE.replace("4", "5"))
    document = Document.of("my calc.py", before)
    splice = Splice(2, document.texts[1:3], ["def levy(amount):", "    return amount // 5"])
    assert spliced(document, [splice]).to_bytes() == wanted
    change = [FileChange("my calc.py", before, wanted)]
    assert git_applied(tmp_path, "my calc.py", before, exact_patch(change)) == wanted
    if document.encoding == "utf_8" and form != "CR":
        assert shown_diff(change).encode() == exact_patch(change)


LINES = st.lists(st.text("ab é\t", max_size=4).map(str.rstrip), max_size=6)


@given(
    LINES,
    LINES,
    LINES,
    LINES,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_a_splice_changes_its_lines_and_nothing_else(head, old, new, tail, end, encoding, is_ended):
    def saved(middle):
        return (end.join(["first", *head, *middle, *tail, "last"]) + end * is_ended).encode(encoding)

    document = Document.of("a.txt", saved(old))
    assert spliced(document, [Splice(len(head) + 2, old, new)]).to_bytes() == saved(new)


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(EditError, match="has no"):
        spliced(Document.of("a.py", "x = 'é'\n".encode("latin-1")), [Splice(2, [], ["y = '→'"])]).to_bytes()


def test_a_changed_line_gets_its_secret_back_and_the_diff_hides_it():
    real = b'connect(password="Zq81-xw77k", timeout=3)\n'
    shown = ['connect(password="[hidden]", timeout=3)']
    after = spliced(Document.of("a.py", real), [Splice(1, shown, [shown[0].replace("3", "9")])]).to_bytes()
    assert after == real.replace(b"3", b"9")
    assert "Zq81" not in shown_diff([FileChange("a.py", real, after.replace(b"password", b"word"))])


@pytest.mark.parametrize(
    "new", [['token = "[hidden]"', 'print("[hidden]")'], ['f(secret="[hidden]", token="[hidden]")']]
)
def test_hidden_is_never_written_where_its_value_is_not_plain(new):
    document = Document.of("a.py", b'f(token="one", secret="two")\n')
    with pytest.raises(EditError, match="in place of a real value"):
        spliced(document, [Splice(1, ['f(token="[hidden]", secret="[hidden]")'], new)])


@pytest.mark.parametrize(
    "text",
    [
        'if live:\n    password = "marmalade"\nelse:\n    password = "gooseberry"',
        f"-----BEGIN PRIVATE KEY-----\n{noise(64, 1)}\n{noise(64, 2)}\n-----END PRIVATE KEY-----",
    ],
    ids=["branches", "key"],
)
def test_lines_that_look_alike_do_not_get_each_others_secret(text):
    shown = mask(text, "a.py").split("\n")
    with pytest.raises(EditError, match="in place of a real value"):
        spliced(Document.of("a.py", text.encode()), [Splice(1, shown, [f"  {line}" for line in shown])])


def test_a_line_that_does_not_parse_is_masked_before_it_is_cut():
    line = f'open("{"a" * 45}", "{GITHUB_TOKEN}");\n'
    old, new = (Document.of("a.js", text.encode()) for text in (line, line.replace(")", ")))")))
    with pytest.raises(EditError, match=r"does not parse.*\[hidden\]") as raised:
        require_sound(old, new, is_fix=True)
    assert GITHUB_TOKEN[:8] not in str(raised.value)


def rewritten(path, text, first, last, name, code):
    lines = text.split("\n")[:-1]
    target = {
        "shape": "definition",
        "path": path,
        "first": first,
        "name": name,
        "text": "\n".join(lines[first - 1 : last]),
    }
    splices = splices_for({"target": target, "code": code}, lines, is_fix=True)
    return spliced(Document.of(path, text.encode()), splices).text


STEPS = """function go(a) {
  start(a);
  if (a > 1) {
    left(a);
  }
  if (a.done) {
    right(a, 1);
  }
  finish(a);
}
"""


@pytest.mark.parametrize(
    "code", ["if (a.done) {\n  right(a, 2);\n}", "right(a, 2);", "if (a.done) {\n    right(a, 2);"]
)
def test_a_reply_of_only_the_changed_lines_replaces_only_those(code):
    assert rewritten("a.js", STEPS, 1, 10, "go", code) == STEPS.replace("a, 1", "a, 2")


def test_lines_that_are_like_none_of_the_definition_are_refused():
    with pytest.raises(EditError, match="does not hold go"):
        rewritten("a.js", STEPS, 1, 10, "go", "throw new Error('no');")


@pytest.mark.parametrize("most", range(3, 12))
def test_no_part_of_a_long_function_ends_inside_a_block(most):
    loop = "for (x of y) {\n  if (x) {\n    a();\n  }\n  else if (z) {\n    b();\n  }\n  c();\n  d();\n}"
    lines = f"before();\n{loop}\nafter();".split("\n")
    parts = parts_of(lines, range(1, len(lines) + 1), lambda part: len(part) <= most)
    texts = ["\n".join(lines[part.start - 1 : part.stop - 1]) for part in parts]
    assert all(len(part) <= most for part in parts)
    assert all(text.count("{") == text.count("}") or text == "for (x of y) {" for text in texts)
    assert "".join(texts).count("(") == "".join(lines).count("(")


CART = (
    'import os\n\n\nclass Cart:\n  @property\n  def total(self):\n    """Sum."""\n'
    '    # All.\n\n    sql = """\nselect\n"""\n    return 1\n\n  def other(self): ...\n'
)


@pytest.mark.parametrize(
    "code",
    [
        'def total(self):\n    sql = """\nselect\n"""\n    return 2',
        (
            "import os\nimport sys\nclass Cart:\n    @property\n    def total(self):\n"
            '        """Reworded."""\n        sql = """\nselect\n"""\n        return 2\n\n'
            "print(Cart().total)"
        ),
    ],
)
def test_only_the_change_is_taken_from_a_loose_reply(code):
    assert rewritten("a.py", CART, 5, 13, "Cart.total", code) == CART.replace("return 1", "return 2")


def test_new_imports_and_helpers_come_along():
    code = "import math\n\ndef up(x):\n    return math.ceil(x)\n\ndef f(x):\n    return up(x)"
    assert rewritten("a.py", "import os\n\n\ndef f(x):\n    return x\n", 4, 5, "f", code) == (
        "import os\nimport math\n\n\ndef up(x):\n    return math.ceil(x)\n\n\ndef f(x):\n    return up(x)\n"
    )


def test_a_javascript_method_and_an_export_keep_their_place():
    text = "export function f() {\n  return 1;\n}\nclass A {\n  g() {\n    return 1;\n  }\n}\n"
    assert rewritten("a.js", text, 1, 3, "f", "function f() {\n    return 2;\n}") == text.replace("1", "2", 1)
    assert rewritten("a.js", text, 5, 7, "A.g", "g() {\n  return 2;\n}") == text.replace(
        "    return 1", "    return 2"
    )


def test_the_new_code_is_told_from_a_quotation_and_an_example():
    old = "def f():\n    return 1"
    reply = (
        f"It is off by one. The code:\n```python\n{old}\n```\n```python\ndef f():\n"
        "    return 2\n```\n```\nf()\n```"
    )
    assert code_in(reply, old, "f") == "def f():\n    return 2"
    assert cause_in(reply) == "It is off by one."
    assert code_in("```python\ndef f():\n    ret", old, "f") is None
