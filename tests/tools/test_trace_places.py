"""Mapping a trace from another machine, or from an older version, onto the project."""

import sys

import pytest

from support.commands import diagnose, frames, of_kind

BASKET = "\n" * 6 + "  go(item.price)\n"


def python_trace(*places, error="ZeroDivisionError: division by zero"):
    lines = [
        f'  File "{path}", line {line}, in f\n' + (quote and f"    {quote}\n") for path, line, quote in places
    ]
    return f"Traceback (most recent call last):\n{''.join(lines)}{error}\n"


@pytest.mark.parametrize(
    "frame",
    [
        r"at go (D:\My Work (old)\shop\src\basket.js:7:3)",
        r"at D:\My Work (old)\shop\SRC\Basket.js:7:3",
        r"at go (\\server\share\shop\src\basket.js:7:3)",
        "at async Basket.go [as run] (/home/runner/work/shop/shop/src/basket.js:7:3)",
        "at go (file:///C:/My%20Work/shop/src/basket.js:7:3)",
        "at go (webpack-internal:///(app-pages)/./src/basket.js:7:3)",
        "at go (http://localhost:5173/src/basket.js?t=1712:7:3)",
        "go@http://localhost:5173/src/basket.js:7:3",
        "at go (../../src/basket.js:7:3)",
    ],
)
def test_a_path_from_another_system(project, frame):
    root = project({"src/basket.js": BASKET, "old/basket.js": BASKET, "basket.js": BASKET})
    assert frames(diagnose(root, frame)) == [("src/basket.js", 7)]


def test_only_the_right_file_of_that_name_is_opened(project, tmp_path):
    library = tmp_path / "site-packages/lib/util.py"
    library.parent.mkdir(parents=True)
    library.write_text("outside = 1\n")
    root = project(dict.fromkeys(["api/util.py", "cli/util.py", "lib/util.py", "util.py"], "a / b\n"))
    opened = []
    # An audit hook cannot be removed, so it listens only for this test's folder.
    sys.addaudithook(
        lambda event, args: event == "open" and str(library) == str(args[0]) and opened.append(args)
    )
    result = diagnose(root, python_trace(("/code/api/util.py", 1, "a / b"), (library, 1, "outside = 1")))
    assert frames(result) == [("api/util.py", 1)]
    assert [evidence["path"] for evidence in result["evidence"]] == ["api/util.py"]
    assert not opened


@pytest.mark.parametrize(
    "path", ["/usr/lib/python3.12/json/util.py", r"C:\Python312\Lib\json\util.py", "/code/other/util.py"]
)
def test_a_strangers_file_with_the_same_name_is_not_the_projects(project, path):
    result = diagnose(project({"api/util.py": "a / b\n"}), python_trace((path, 1, "x / y")))
    assert frames(result) == []
    assert "no frame of its trace is in this project" in of_kind(result, "error")[0]["detail"]


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("/app/util.py", "worker/util.py"),
        ("/ci/.tox/lib/python3.12/site-packages/shop/a.py", "src/shop/a.py"),
    ],
)
def test_the_quoted_line_finds_a_file_that_was_copied_or_installed(project, path, wanted):
    root = project({"worker/util.py": "a / b\n", "web/util.py": "pass\n", "src/shop/a.py": "a / b\n"})
    assert frames(diagnose(root, python_trace((path, 1, "a / b")))) == [(wanted, 1)]


def test_a_path_that_fits_two_files_is_not_guessed(project):
    root = project({"web/src/a.ts": "x\n", "api/src/a.ts": "x\n"})
    result = diagnose(root, "src/a.ts(1,1): error TS2304: Cannot find name 'x'.")
    assert frames(result) == []
    assert "api/src/a.ts, web/src/a.ts" in of_kind(result, "note")[0]["detail"]
    assert "no frame" not in result["output"]


def test_an_ignored_file_can_be_the_place(project):
    root = project({".gitignore": "dist/", "dist/basket.js": BASKET})
    assert frames(diagnose(root, "at go (/app/dist/basket.js:7:3)")) == [("dist/basket.js", 7)]


def test_a_trace_cannot_lead_outside_or_to_a_secret(project, tmp_path):
    (tmp_path / "outside.py").write_text("hush = 1\n")
    root = project({".env": "TOKEN=hush\n", "a.py": "pass\n"})
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    paths = [tmp_path / "outside.py", "../outside.py", "link.py", ".env", "/app/.env"]
    result = diagnose(root, python_trace(*((path, 1, "") for path in paths)))
    assert (frames(result), result["evidence"]) == ([], [])
    assert "hush" not in str(result)


@pytest.mark.parametrize("now", ["\n" * 8 + "    return 0\n", "short\n"])
def test_a_changed_line_is_not_blamed(project, now):
    result = diagnose(project({"calc.py": now}), python_trace(("calc.py", 9, "total / n")))
    assert "the file has changed" in of_kind(result, "frame")[0]["detail"]
    assert "total / n" in result["output"]
    assert "return 0" not in str(result)
    assert not of_kind(result, "cause")


def test_a_line_that_only_moved_is_followed(project):
    result = diagnose(
        project({"calc.py": "\n\nx = total / n\n"}), python_trace(("calc.py", 9, "x = total / n"))
    )
    assert frames(result) == [("calc.py", 3)]
    assert "where this was line 9" in of_kind(result, "frame")[0]["detail"]
    assert of_kind(result, "cause")[0]["name"] == "n"


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")]
)
def test_a_source_as_people_save_it_gives_the_same_findings(project, encoding, line_end):
    source = "n = 0\n\x0c\n# Größe der Käufe, früher größer\nprint('für', total / n)\n"
    trace = python_trace(("calc.py", 4, "print('für', total / n)"))
    clean = diagnose(project({"calc.py": source}), trace)
    saved = diagnose(project({"calc.py": source.replace("\n", line_end).encode(encoding)}), trace)
    assert saved["findings"] == clean["findings"]
    assert "line 1 sets it" in of_kind(saved, "cause")[0]["detail"]


def test_a_quote_that_a_console_garbled_is_no_change(project):
    result = diagnose(
        project({"a.py": "print('für', a / n)\n"}), python_trace(("a.py", 1, "print('f\ufffdr', a / n)"))
    )
    assert "changed" not in result["output"]


def test_a_secret_on_the_line_is_hidden_and_is_no_change(project):
    token = "ghp_" + "x7Kq2mPz9LwB" * 3
    line = f'send(total / n, password="{token}")'
    error = f"ValueError: {'a ' * 140}{token}"
    result = diagnose(project({"a.py": f"{line}\n"}), python_trace(("a.py", 1, line), error=error))
    assert frames(result) == [("a.py", 1)]
    assert "changed" not in result["output"]
    assert token[:10] not in str(result)


def test_a_named_log_is_read(project):
    root = project({"calc.py": "a / b\n", "logs/run.log": python_trace(("calc.py", 1, "a / b"))})
    assert frames(diagnose(root, "Debug the error in logs/run.log.")) == [("calc.py", 1)]


def test_a_sentence_is_placed_only_where_one_line_fits(project):
    root = project({"a.py": "total = 1\nprint(totl)\n", "b.py": "print(nme)\nprint(nme)\n"})
    result = diagnose(root, "I get NameError: name 'totl' is not defined")
    assert frames(result) == [("a.py", 2)]
    assert "not from a trace" in of_kind(result, "frame")[0]["detail"]
    unsure = diagnose(root, "I get NameError: name 'nme' is not defined")
    assert frames(unsure) == []
    assert unsure["follow_ups"][0]["tool"] == "search_project"
