import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handrail.core.errors import ToolError
from handrail.core.text import estimate_tokens
from handrail.index.paths import paths_like
from handrail.tools.search_project import search_project
from handrail.tools.workspace import Workspace
from support.file_tools import context_for, link

STEPS = "".join(f"        step_{number}(self)\n" for number in range(40))
SHOP = {
    "shop/cache.py": f'''from .limits import MAX_AGE


class Cache:
    """Keeps prices for a while."""

    def connect(self, host, port=6380):
        """Open the connection. The port is the cache's port, and has a default."""
        return open_socket(host, port)

    def is_stale(self, age):
        return age > MAX_AGE

    def warm_up(self):
{STEPS}        self.batch_size = 250
{STEPS}''',
    "shop/limits.py": "# In seconds.\nMAX_AGE = 900\nMAX_ITEMS = 12\n",
    "shop/errors.py": "class ShopError(Exception):\n    exit_code = 3\n\n\n"
    "class OutOfStock(ShopError):\n    pass\n",
    "shop/basket.py": """from .prices import add_tax


def checkout(items):
    # add_tax rounds for us.
    return add_tax(sum(items))


def open_store(config):
    return connect_to(config["STORE_FILE"])
""",
    "shop/prices.py": "def add_tax(price):\n    return round(price * 1.2, 2)\n",
    "shop/defaults.py": 'def defaults():\n    return dict(\n        STORE_FILE="shop.db",\n    )\n',
    "shop/cli.py": "def main(dry_run=False):\n    parseWidget(color='red')  # See github.\n",
    "tests/test_prices.py": "def test_add_tax():\n    assert add_tax(10) == 12\n",
    "docs/prices.md": "# Prices\n\nCall `add_tax` to add tax. add_tax rounds.\n\n"
    "# 配置\n\n缓存端口写在配置文件里。\n",
    "CHANGELOG.md": "# 1.1\n\n- add_tax was introduced.\n",
    "package.json": '{\n  "version": "2.0.0",\n  "dependencies": {\n    "cookie": "0.7.1",\n'
    '    "cookie-parser": "1.4.6",\n    "qs": "6.13.0"\n  }\n}\n',
    "package-lock.json": '{\n  "qs": {\n    "version": "6.13.9"\n  }\n}\n',
    "pyproject.toml": "[tool.black]\nline-length = 88\n\n[tool.ruff]\nline-length = 110\n",
    "assets/logo.png": b"\x89PNG\0\0",
}


@pytest.fixture
def search(project):
    context = context_for(project(SHOP))
    return lambda query, path=".": search_project(context, query, path)


def places(result):
    return [(piece["path"], piece["label"]) for piece in result["evidence"]]


def texts(result):
    return [piece["text"] for piece in result["evidence"]]


@pytest.mark.parametrize(
    "query",
    ["Where is add_tax defined?", "add_tax", "Wo ist add_tax definiert?", "add_tax函数在哪里", "add tax"],
)
def test_a_definition_beats_its_uses_tests_and_docs(search, query):
    assert search(query)["evidence"][0] == {
        "kind": "file",
        "label": "add_tax",
        "path": "shop/prices.py",
        "line": 1,
        "text": "def add_tax(price):\n    return round(price * 1.2, 2)",
        "hits": [1],
    }


def test_each_piece_starts_with_its_place(search):
    assert search("add_tax")["output"].startswith("shop/prices.py:1-2 (add_tax)\n1: def add_tax(price):\n")


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("Which test checks adding tax?", "tests/test_prices.py"),
        ("What do the docs say on adding tax?", "docs/prices.md"),
        ("In which release was the tax introduced?", "CHANGELOG.md"),
        ("Which qs is in package-lock.json?", "package-lock.json"),
        ("缓存端口在哪里配置", "docs/prices.md"),
    ],
)
def test_a_question_can_point_at_other_files_than_source(search, query, path):
    assert places(search(query))[0][0] == path


@pytest.mark.parametrize(
    ("query", "path", "label", "text"),
    [
        ("What is the cookie version?", "package.json", "dependencies", '"cookie": "0.7.1",'),
        ("What line length does ruff use?", ".", "tool.ruff", "line-length = 110"),
        ("What is MAX_AGE?", "shop", "MAX_AGE", "# In seconds.\nMAX_AGE = 900"),
    ],
)
def test_a_setting_comes_with_its_table_or_its_comment(search, query, path, label, text):
    best = search(query, path)["evidence"][0]
    assert best["label"] == label and text in best["text"]


def test_a_long_function_gives_its_signature_and_the_lines_around_its_hit(search):
    signature, body, *_ = search("How big is the batch size?")["evidence"]
    assert signature["label"] == body["label"] == "Cache.warm_up"
    assert signature["text"] == "    def warm_up(self):"
    assert body["hits"] == [55] and "batch_size = 250" in body["text"] and "step_39(" in body["text"]
    assert body["text"].count("\n") < 80


def test_what_was_cut_from_the_best_hit_comes_later(project, search):
    project({"shop/ship.py": f"def ship(self):\n        pay_customs()\n{STEPS * 2}"})
    found = [piece for piece in search("customs")["evidence"] if piece["label"] == "ship"]
    assert len(found) == 2 and found[1]["line"] == found[0]["text"].count("\n") + 2


def test_a_cut_keeps_the_conditions_around_a_hit(project, search):
    nested = "".join(f"    {line}\n" for line in STEPS.splitlines()) * 2
    project({"shop/ship.py": f"def ship(self):\n    if self.abroad:\n{nested}            pay_customs()\n"})
    assert texts(search("customs"))[0] == "def ship(self):\n    if self.abroad:"


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("refund.py", 'def refund(order):\n    """Give money back.\n\n{}    """\n    return order.total\n'),
        ("refund.js", "/**\n{} */\nfunction refund(order) {{\n  return order.total\n}}\n"),
    ],
)
def test_long_documentation_is_cut_before_code(project, search, path, form):
    project({path: form.format("    * A remark that goes on and on, as remarks do.\n" * 80)})
    shown = "\n".join(piece["text"] for piece in search("refund")["evidence"] if piece["path"] == path)
    assert "refund(order)" in shown and "return order.total" in shown and "remark" not in shown


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("When is_stale, how old is a price?", "age > MAX_AGE", "MAX_AGE = 900"),
        ("What does checkout return?", "return add_tax", "price * 1.2"),
        ("OutOfStock", "class OutOfStock", "class ShopError"),
    ],
)
def test_what_the_best_hit_leans_on_comes_next(search, query, first, second):
    found = texts(search(query))
    assert first in found[0] and second in found[1]


def test_a_package_that_the_best_line_uses_comes_with_its_import(project, search):
    project(
        {"lib/files.js": "const kindOf = require('mime')\n\n\nconst labelFile = (name) => kindOf(name)\n"}
    )
    assert texts(search("labelFile"))[1] == "const kindOf = require('mime')"


def test_the_owner_tells_namesakes_apart(project, search):
    project({"shop/queue.py": "class Queue:\n    def connect(self):\n        return 1\n"})
    for owner in ("Queue", "Cache"):
        labels = [label for _, label in places(search(f"{owner}.connect")) if label.endswith(".connect")]
        assert labels[0] == f"{owner}.connect"


@pytest.mark.parametrize("place", ["shop/cache.py:35", 'File "C:\\work\\shop\\cache.py", line 35'])
def test_a_named_line_is_the_first_hit(search, place):
    pieces = search(f"What happens at {place}?")["evidence"]
    assert any(35 in piece["hits"] and "step_19(" in piece["text"] for piece in pieces[:2])


def test_a_named_file_with_no_text_is_said_to_exist(search):
    assert "assets/logo.png exists" in search("Is there a logo.png?")["output"]


@pytest.mark.parametrize("typo", ["chekout", "chcekout", "checkkout"])
def test_a_small_typo_is_mended(search, typo):
    assert places(search(f"the {typo}"))[0] == ("shop/basket.py", "checkout")


@pytest.mark.parametrize(
    ("query", "absent"),
    [
        ("Where is parse_gadget defined?", ["parse_gadget"]),
        ("parseWidget parseWidgets MAX_AGE MAX_PRICE", ["parseWidgets", "MAX_PRICE"]),
        ("How is the Kafka connection configured?", ["Kafka"]),
        ("Are prices rounded? Is there a logo, or GitHub?", []),
        ("colour database chekout conection", []),
        ("docker shopping `left-pad` `cookie-parser`", ["docker", "left-pad"]),
        ("What do --dry-run and --no-cache do?", ["no-cache", "--no-cache"]),
        ("What happens in cache.flush?", ["flush", "cache.flush"]),
    ],
)
def test_absent_words(search, query, absent):
    note = search(query)["search"]
    assert (note["absent"], note["complete"]) == (absent, True)


def test_a_scope_bounds_hits_and_absence(project, search):
    project({"shop2/a.py": "kafka = 1", "shop.py": "kafka = 2"})
    assert search("kafka")["search"]["absent"] == []
    result = search("kafka add_tax", "shop")
    assert result["search"]["absent"] == ["kafka"]
    assert all(path.startswith("shop/") for path, _ in places(result))


def test_a_skipped_file_is_counted_and_absence_is_unproved(project, search):
    project({"dump.sql": "x\n" * 5_000_001, "film.mp4": b"\0" * 10_000_001})
    for _ in range(2):
        result = search("kafka")
        assert not result["search"]["complete"]
        gap = result["search"]["unsearched"][0]
        assert "dump.sql" in gap and "film.mp4" not in gap and gap in result["output"]


def test_a_giant_line_is_searched_to_its_end_and_shown_in_part(project, search):
    project({"app.min.js": "var a=1;" * 150_000 + "var retryBudget=77;" + "var b=2;" * 100})
    best = search("retryBudget")["evidence"][0]
    assert "retryBudget=77" in best["text"] and len(best["text"]) < 500


def test_links_give_no_hits(project, tmp_path, search):
    (tmp_path / "away").mkdir()
    (tmp_path / "away/a.py").write_text("kafka = 1")
    link(project() / "out", tmp_path / "away")
    link(project() / "self", "self")
    assert search("kafka")["search"]["absent"] == ["kafka"]
    with pytest.raises(ToolError, match="outside"):
        search("kafka", "out")


def test_a_tiny_project_is_shown_though_no_word_matches(project):
    context = context_for(project({"a.py": "def levy(x):\n    return x * 1.2\n"}))
    assert texts(search_project(context, "How is sales duty computed?")) == [
        "def levy(x):\n    return x * 1.2"
    ]


def test_the_evidence_is_bounded(project):
    files = {f"m{number}.py": f"def step(self):\n{STEPS}" for number in range(60)}
    found = search_project(context_for(project(files)), "step")
    assert 1500 < sum(map(estimate_tokens, texts(found))) < 4000


def test_an_empty_query_or_project(project):
    context = context_for(project())
    assert search_project(context, "port")["output"].startswith("Nothing in the project matches.")
    with pytest.raises(ToolError, match="query is empty"):
        search_project(context, " ")


QUERY_WORDS = [
    "where",
    "used",
    "Cache",
    "add_tax",
    "port",
    "qs",
    "step",
    "cache.py",
    "_",
    "-",
    '"',
    "*",
    "OR",
    "\0",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(QUERY_WORDS) | st.text(max_size=6), max_size=6))
def test_evidence_is_always_true_lines_with_no_overlap(project, words):
    result = search_project(context_for(project(SHOP)), " ".join(words) + "?")
    seen = []
    for piece in result["evidence"]:
        if piece["kind"] == "file":
            lines, start = piece["text"].split("\n"), piece["line"] - 1
            assert SHOP[piece["path"]].split("\n")[start : start + len(lines)] == lines
            assert all(start < hit <= start + len(lines) for hit in piece["hits"])
            seen += [(piece["path"], start + at) for at in range(len(lines)) if "gives_value" not in piece]
    assert len(seen) == len(set(seen))


def test_paths_like_puts_close_paths_before_top_level_files(project):
    workspace = Workspace(project(SHOP))
    expected = ["shop/prices.py", "docs/prices.md", "tests/test_prices.py", "CHANGELOG.md"]
    assert paths_like(workspace, "How is a price made?", 4) == expected


def test_a_docstrings_paragraph_is_shown_whole_or_not_at_all(project):
    told = "    If a hook returns a value, then that\n    is the response, and the rest is skipped."
    text = (
        f'def run():\n    """Starts.\n\n{told}\n\n    :param a: One.\n    :param b: Two.\n    """\n    go()\n'
    )
    pieces = search_project(context_for(project({"a.py": text})), "hook returns")["evidence"]
    assert any(told in piece["text"] for piece in pieces)


def test_tests_beside_the_code_rank_below_it(project):
    tests = "mod tests {\n    fn parse_size() {\n        if parse(size) { check(size) }\n    }\n}\n"
    root = project({"src/size.rs": f"fn read(size: u64) {{\n    parse(size)\n}}\n\n{tests}"})
    assert search_project(context_for(root), "parse the size")["evidence"][0]["label"] == "read"


def test_a_value_in_an_exported_table_is_a_definition(project):
    root = project({"a.js": "module.exports = {\n  other,\n  MAGIC: 'x1',\n};\n"})
    assert search_project(context_for(root), "MAGIC")["evidence"][0]["label"] == "MAGIC"


def test_a_topic_gets_each_of_its_files_and_a_question_the_best_places(project):
    jar = "".join(
        f"def {verb}_cookie(cookie):\n    if cookie:\n        return cookie\n\n\n" for verb in ("add", "drop")
    )
    context = context_for(project({"jar.py": jar, "http.py": "def send(cookie):\n    return post(cookie)\n"}))

    def paths(query):
        return [path for path, _ in dict.fromkeys(places(search_project(context, query)))][:2]

    assert paths("cookie handling") == ["jar.py", "http.py"]
    assert paths("how is a cookie handled?") == ["jar.py", "jar.py"]


@pytest.mark.parametrize(("query", "absent"), [("What does `q` hold?", ["q"]), ("the cache's q port", [])])
def test_a_lone_letter_is_absent_only_as_a_name(search, query, absent):
    assert search(query)["search"]["absent"] == absent
