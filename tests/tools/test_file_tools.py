import os
import random

import pytest

from handrail.core.errors import ToolError
from handrail.tools.list_dir import list_dir
from handrail.tools.read_file import read_file
from handrail.tools.search_in_file import search_in_file
from support.file_tools import context_for, link


def test_a_file_is_read_with_line_numbers(project):
    result = read_file(context_for(project({"a.py": "one\ntwo\x0c\nthree\n"})), "./a.py", 2, 99)
    assert result["output"] == "a.py (lines 2 to 3 of 3)\n2: two\x0c\n3: three"
    piece = result["evidence"][0]
    assert (piece["path"], piece["line"], piece["text"]) == ("a.py", 2, "two\x0c\nthree")


def test_a_long_file_is_cut_at_a_line_and_says_how_to_read_on(project):
    context = context_for(project({"a.txt": "123456789\n" * 50}), max_file_chars=100)
    assert read_file(context, "a.txt")["output"].endswith(
        "Cut after line 10 of 50. Read on with start_line 11."
    )


@pytest.mark.parametrize(
    ("args", "message"),
    [(["a.py", 9], "has 2 lines"), (["a.py", 2, 1], "before start_line"), (["src"], "is a folder")],
)
def test_bad_reads_name_the_cause(project, args, message):
    with pytest.raises(ToolError, match=message):
        read_file(context_for(project({"a.py": "1\n2\n", "src/b.py": ""})), *args)


def test_an_empty_file_says_so(project):
    assert read_file(context_for(project({"a.py": ""})), "a.py")["output"] == "a.py is empty."


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [("requirements.txt", "flask==3.0\n", "utf-16"), ("package.json", '{"name": "a"}\n', "utf-8-sig")],
)
def test_utf16_and_bom_files_give_the_same_as_clean_ones(project, name, text, encoding):
    def results(data):
        context = context_for(project({name: data}))
        return read_file(context, name), search_in_file(context, ".", '^(flask|."name)')

    assert results(text.encode(encoding)) == results(text.encode())


def test_latin1_with_crlf_has_one_hit_on_the_right_line(project):
    context = context_for(
        project({"a.py": "# René\r\nimport flask\r\nimport flask_cors\r\n".encode("latin-1")})
    )
    assert search_in_file(context, ".", "flask$")["output"].split("\n")[1:] == ["a.py:2: import flask"]


def test_binary_is_refused_with_its_size_and_chinese_is_read(project):
    files = {"blob.txt": random.Random(1).randbytes(25_000), "zh.md": "服务器的配置文件\n" * 5000}
    context = context_for(project(files))
    with pytest.raises(ToolError, match=r"binary \(25,000 bytes\)"):
        read_file(context, "blob.txt")
    assert "1: 服务器的配置文件" in read_file(context, "zh.md")["output"]


def test_generated_giant_and_special_files_give_bounded_output(project):
    root = project(
        {"a.min.js": "x=1;" * 500_000 + "needle=2;" + "y=1;" * 1000, "big.log": "needle\n" * 1_500_000}
    )
    os.mkfifo(root / "pipe")
    context = context_for(root)
    assert "is cut at 8,000" in (output := read_file(context, "a.min.js")["output"])
    assert len(output) < 8200
    found = search_in_file(context, ".", "needle")["output"]
    assert "needle=2" in found and "Not searched: big.log (over 10 MB)" in found and len(found) < 600
    for name, message in [("big.log", "over the limit"), ("pipe", "not an ordinary file")]:
        with pytest.raises(ToolError, match=message):
            read_file(context, name)
    assert "pipe (special file)" in list_dir(context)["output"]


def test_links_are_refused_unsearched_and_listed(project, tmp_path):
    root = project({"a.txt": "text"})
    (tmp_path / "away").mkdir()
    (tmp_path / "away/b.txt").write_text("needle")
    for name, target in [("out", tmp_path / "away"), ("self", "self"), ("here", ".")]:
        link(root / name, target)
    context = context_for(root)
    for path in ("out/b.txt", "self"):
        with pytest.raises(ToolError):
            read_file(context, path)
    with pytest.raises(ToolError, match="outside"):
        list_dir(context, "out")
    assert search_in_file(context, ".", "needle")["output"].startswith("No matching lines")
    assert list_dir(context)["output"].split("\n")[1:] == [
        "a.txt",
        "here (link)",
        "out (link)",
        "self (link)",
    ]


def test_a_listing_marks_what_is_not_walked(project):
    names = ["src/a.py", "node_modules/x.js", "env3/pyvenv.cfg", "gen/g.py", ".env", "two\nlines"]
    context = context_for(project({".gitignore": "gen/", **dict.fromkeys(names, "needle")}))
    assert list_dir(context)["output"].split("\n") == [
        "The project's top folder holds 4 folders and 3 files:",
        "src/",
        ".env (secret, not read)",
        ".gitignore",
        "'two\\nlines'",
        "env3/ (ignored)",
        "gen/ (ignored)",
        "node_modules/ (ignored)",
    ]
    assert search_in_file(context, ".", "needle")["output"].startswith("2 matching lines")


def test_capped_results_say_how_many_are_left_off(project):
    context = context_for(project({f"{number}.txt": "needle" for number in range(230)}))
    assert list_dir(context)["output"].endswith("and 30 more, left off")
    assert search_in_file(context, ".", "needle")["output"].endswith("180 more matching lines left off.")


def test_a_named_ignored_file_is_read_and_searched(project):
    context = context_for(project({".gitignore": "*.log", "build.log": "failed\n"}))
    assert "1: failed" in read_file(context, "build.log")["output"]
    assert "build.log:1: failed" in search_in_file(context, "build.log", "fail")["output"]


def test_secret_values_stay_out_and_the_example_is_readable(project):
    context = context_for(project({".env.staging": "TOKEN=hunter2\n", ".env.example": "TOKEN=changeme\n"}))
    with pytest.raises(ToolError, match="holds secrets"):
        read_file(context, ".env.staging")
    with pytest.raises(ToolError, match="holds secrets"):
        search_in_file(context, ".env.staging", "TOKEN")
    assert "changeme" in read_file(context, ".env.example")["output"]
    found = str(search_in_file(context, ".", "TOKEN"))
    assert "changeme" in found and "hunter2" not in found


def test_case_matters_only_with_a_capital_in_the_pattern(project):
    context = context_for(project({"a.py": "PORT = 1\nport = 2\n"}))
    assert search_in_file(context, ".", r"port\W")["output"].startswith("2 matching lines")
    assert search_in_file(context, ".", "PORT")["output"].startswith("1 matching line ")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("connect(", "not a valid regex"),
        ("(" * 450 + ")" * 450, "not a valid regex"),
        ("", "is empty"),
        ("((a{999}){999}){999}", "repeats too much"),
        ("(a|aa)+$", r"takes too long on a\.txt:1"),
    ],
    ids=["invalid", "deep", "empty", "huge", "explosive"],
)
def test_bad_patterns_are_refused(project, pattern, message):
    with pytest.raises(ToolError, match=message):
        search_in_file(context_for(project({"a.txt": "a" * 80 + "!"})), ".", pattern)
