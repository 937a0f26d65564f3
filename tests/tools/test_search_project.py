import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handrail.core.errors import ToolError
from handrail.tools.search.paths import paths_like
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
    context = context_for(project(SHOP), context_tokens=200)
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
        "label": "def add_tax",
        "path": "shop/prices.py",
        "line": 1,
        "text": "def add_tax(price):\n    return round(price * 1.2, 2)",
    }


@pytest.mark.parametrize(
    "query", ["Where is add_tax used?", "Who calls add_tax?", "Find the callers of add_tax"]
)
def test_uses_come_first_when_asked_for_labelled_by_the_caller(search, query):
    result = search(query)
    assert places(result)[0] == ("shop/basket.py", "def checkout")
    assert ("tests/test_prices.py", "def test_add_tax") in places(result)


def test_a_name_that_nothing_uses_or_that_many_use_says_so(project, search):
    assert texts(search("Where is MAX_ITEMS used?"))[0].startswith("No searched code mentions MAX_ITEMS")
    project({f"more/{number}.py": "print(MAX_ITEMS)" for number in range(11)})
    assert "at least 3 more mentions of MAX_ITEMS" in search("Where is MAX_ITEMS used?")["output"]


def test_what_a_function_calls_is_not_a_question_about_its_callers(search):
    assert places(search("Which function does add_tax call?"))[0] == ("shop/prices.py", "def add_tax")


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("Which test checks adding tax?", "tests/test_prices.py"),
        ("What do the docs say on adding tax?", "docs/prices.md"),
        ("In which release was the tax introduced?", "CHANGELOG.md"),
        ("Which qs is in the lock file?", "package-lock.json"),
        ("缓存端口在哪里配置", "docs/prices.md"),
    ],
)
def test_a_question_can_point_at_other_files_than_source(search, query, path):
    assert places(search(query))[0][0] == path


@pytest.mark.parametrize(
    ("query", "path", "label", "text"),
    [
        ("Which version of qs is used?", ".", "dependencies", '"qs": "6.13.0"'),
        ("What is the cookie version?", "package.json", "dependencies", '"cookie": "0.7.1",'),
        ("What is the version in package.json?", "package.json", "", '"version": "2.0.0",'),
        ("What line length does ruff use?", ".", "[tool.ruff]", "line-length = 110"),
        ("What is MAX_AGE?", "shop", "MAX_AGE", "# In seconds.\nMAX_AGE = 900"),
    ],
)
def test_a_setting_is_shown_without_its_neighbours(search, query, path, label, text):
    best = search(query, path)["evidence"][0]
    assert (best["label"], best["text"].strip()) == (label, text)


def test_a_long_definition_is_cut_to_the_lines_that_matter(search):
    best = search("How big is a batch when the cache warms up?")["evidence"][0]
    assert best["label"] == "class Cache > def warm_up"
    assert "batch_size = 250" in best["text"] and best["text"].count("\n") < 20


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("When is_stale, how old is a price?", "age > MAX_AGE", "MAX_AGE = 900"),
        ("What does checkout return?", "return add_tax", "price * 1.2"),
        ("Which file does open_store open?", 'config["STORE_FILE"]', 'STORE_FILE="shop.db"'),
    ],
)
def test_what_the_best_hit_refers_to_comes_next(search, query, first, second):
    found = texts(search(query))
    assert first in found[0] and second in found[1]


LINKED = {
    "package.json": '{\n  "scripts": {\n    "prepare": "npm run bundle",\n    "bundle": "rollup -c"\n  },\n'
    '  "dependencies": {\n    "mime-kinds": "^2.4.0",\n    "@acme/mail": "^7.1.0"\n  }\n}\n',
    "lib/files.js": "const kindOf = require('mime-kinds')\n\nfunction labelFile (name) {\n"
    "  return kindOf(name)\n}\n\nfunction notify () {\n  return require('@acme/mail').send()\n}\n",
    "shop/late.py": "class LateError(ShopError):\n    pass\n",
    "shop/__init__.py": '__all__ = [\n    "LateError",\n]\n',
}


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("Which package does labelFile rely on?", [("lib/files.js", 1)]),
        (
            "Which version of the package behind labelFile is needed?",
            [("lib/files.js", 1), ("package.json", 7)],
        ),
        ("What does the prepare script run?", [("package.json", 4)]),
        ("What does LateError inherit from?", [("shop/errors.py", 1)]),
    ],
)
def test_the_best_lead_has_the_trail_of_what_it_refers_to(project, search, query, lines):
    project(LINKED)
    trail = search(query)["search"]["leads"][0]["trail"]
    assert [(one["path"], one["line"]) for one in trail][: len(lines)] == lines


def test_a_package_with_a_slash_in_its_name_does_not_break_the_search(project, search):
    project(LINKED)
    assert "@acme/mail" in texts(search("What does notify return?"))[0]


def test_leads_are_chances_in_falling_order(search):
    leads = search("What is the default port of connect?")["search"]["leads"]
    chances = [lead["chance"] for lead in leads]
    assert (leads[0]["path"], leads[0]["line"]) == ("shop/cache.py", 7)
    assert chances == sorted(chances, reverse=True) and chances[0] > 0.5 and sum(chances) < 1.01


def test_an_everyday_word_finds_the_codes_word_and_still_counts_as_absent(project, search):
    project({"shop/pulse.py": "PING_SECONDS = 20\n"})
    result = search("How long is the heartbeat?")
    assert (places(result)[0][0], result["search"]["absent"]) == ("shop/pulse.py", ["heartbeat"])


def test_a_named_line_brings_its_surroundings(search):
    assert "step_19(" in "".join(texts(search("What happens at shop/cache.py:35?"))[:2])


def test_an_inherited_value_comes_with_the_class_that_was_asked_about(search):
    found = "\n".join(texts(search("What exit code does OutOfStock have?"))[:2])
    assert "class OutOfStock" in found and "exit_code = 3" in found


def test_a_long_class_comes_with_its_members(search):
    assert "def connect, def is_stale, def warm_up" in texts(search("What can Cache do?"))[:3]


def test_a_question_about_a_whole_file_gets_its_top_and_its_names(search):
    top, names = search("Summarize cache.py", "shop/cache.py")["evidence"]
    assert (top["line"], names["text"]) == (1, "class Cache")
    assert "assets/logo.png exists" in search("Is there a logo.png?")["output"]


@pytest.mark.parametrize(
    ("query", "absent"),
    [
        ("Where is parse_widget defined?", ["parse_widget"]),
        ("parseWidget parseWidgets addTax MAX_AGE MAX_PRICE", ["parseWidgets", "addTax", "MAX_PRICE"]),
        ("How is the Kafka connection configured?", ["Kafka"]),
        ("Are prices rounded? Is there a logo, or GitHub?", []),
        ("colour database chekout conection", []),
        ("docker shopping `left-pad` `cookie-parser`", ["docker", "left-pad"]),
        ("What do --dry-run and --no-cache do?", ["no-cache", "--no-cache"]),
        ("What is cache.flush?", ["flush", "cache.flush"]),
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


def test_coverage_tells_a_full_match_from_a_chance_one(search):
    assert search("cache port")["search"]["coverage"] == 1
    assert search("Which French port exports cheese?")["search"]["coverage"] < 0.4


def test_a_skipped_file_is_counted_and_absence_is_unproved(project, search):
    project({"dump.sql": "x\n" * 5_000_001, "film.mp4": b"\0" * 10_000_001})
    for _ in range(2):
        result = search("kafka")
        assert not result["search"]["complete"]
        assert result["output"].endswith("Skipped 1 file over 10 MB: dump.sql")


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


@pytest.mark.parametrize(("budget", "is_whole"), [(2000, True), (100, False)])
def test_weak_hits_bring_all_of_a_project_that_fits(project, budget, is_whole):
    files = {
        "a.py": "def levy(x):\n    return x * 1.2\n",
        "b.py": "".join(f"N{n} = {n}\n" for n in range(40)),
    }
    result = search_project(context_for(project(files), context_tokens=budget), "How is sales duty computed?")
    assert texts(result) == ([text.strip() for text in files.values()] if is_whole else [])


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
@given(st.lists(st.sampled_from(QUERY_WORDS) | st.text(max_size=6), max_size=6), st.sampled_from([100, 9000]))
def test_evidence_is_always_true_lines_with_no_overlap(project, words, budget):
    result = search_project(context_for(project(SHOP), context_tokens=budget), " ".join(words) + "?")
    seen = []
    for piece in result["evidence"]:
        if piece["kind"] == "file":
            lines, start = piece["text"].split("\n"), piece["line"] - 1
            assert SHOP[piece["path"]].split("\n")[start : start + len(lines)] == lines
            seen += [(piece["path"], start + at) for at in range(len(lines))]
    assert len(seen) == len(set(seen))
    assert 0 <= result["search"]["coverage"] <= 1


def test_paths_like_puts_close_paths_before_top_level_files(project):
    workspace = Workspace(project(SHOP))
    expected = ["shop/prices.py", "docs/prices.md", "tests/test_prices.py", "CHANGELOG.md"]
    assert paths_like(workspace, "How is a price made?", 4) == expected
