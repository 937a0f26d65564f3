"""Bundlers, linters, frameworks and other languages' test runners."""

import json

import pytest

from support.commands import diagnose, frames, of_kind
from support.real_outputs import REAL_OUTPUTS

CARRIERS = {
    "as printed": "{}",
    "CI": "2025-03-01T10:11:12.1234567Z {}\r",
    "compose": "web-1  | \x1b[31m{}\x1b[0m",
    "logger": "2025-03-01 10:11:12,345 ERROR {}",
    "Apache": "[Sat Mar 01 10:11:12.345678 2025] [wsgi:error] [pid 7] {}",
}


def details(result, kind):
    return "\n".join(found["detail"] for found in of_kind(result, kind))


@pytest.mark.parametrize("name", REAL_OUTPUTS)
def test_real_output_gives_the_place_the_message_and_the_cause(project, name):
    case = REAL_OUTPUTS[name]
    root = project(case["files"])
    for carrier, form in CARRIERS.items():
        lines = [form.format(line) for line in case["output"].split("\n")]
        result = diagnose(root, "\n".join(["What is wrong here?", *lines]))
        assert ["{}:{}".format(*place) for place in frames(result)[:1]] == [case["place"]], carrier
        assert case["message"] in of_kind(result, "error")[0]["detail"], carrier
        assert case.get("cause", "") in details(result, "cause"), carrier


@pytest.mark.parametrize(
    "path", ["app/(shop)/[id]/page.tsx", "my app/the page.tsx", "app/@a/+b.$c/größe.tsx"]
)
@pytest.mark.parametrize(
    "form",
    [
        "Failed to compile.\n\n./{path}:2:3\nType error: {message}\n\n  1 | one\n> 2 | two\n    |   ^",
        "Why?\n{path}:2:3\n{message}",
        "{message}\n/srv/site/{path}:2:3\n1 | one",
        "{message}\n  --> {path}:2:3\n   |",
        "✘ [ERROR] {message}\n\n    {path}:2:3:\n      2 │ two",
        "ERROR in ./{path} 2:3-9\n{message}\n    at run (/srv/node_modules/a/b.js:1:1)",
        "{path}:2:3: error: {message}",
        "GET /cart failed in {path}:2: {message}",
        "C:\\My Work\\{path}\n  2:3  error  {message}  some-rule",
        "./{path}\n2:3  Error: {message}  some/rule",
    ],
)
def test_a_place_and_a_message_in_either_order_and_in_any_path(project, path, form):
    root = project(dict.fromkeys([path, "page.tsx", "app/page.tsx"], "one\ntwo\n"))
    errors = of_kind(diagnose(root, form.format(path=path, message="the crate is too wide")), "error")
    assert [(one["path"], one["line"], one["detail"]) for one in errors] == [
        (path, 2, "the crate is too wide")
    ]


@pytest.mark.parametrize("form", ["./{0}.js:1:1\nno {0}\n", "no {0}\n./{0}.js:1:1\n"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_each_of_several_places_gets_its_own_message(project, form, gap):
    result = diagnose(project({"a.js": "a\n", "b.js": "b\n"}), gap.join(map(form.format, "ab")))
    assert [(one["path"], one["detail"]) for one in of_kind(result, "error")] == [
        ("a.js", "no a"),
        ("b.js", "no b"),
    ]


@pytest.mark.parametrize("line", [2, 3])
def test_vites_overlay_shows_transformed_code(project, line):
    root = project(
        {
            "src/nav/table.tsx": 'import Lobby from "../screens/Lobby";\n'
            'import Tickets from "../screens/Tickets";\n',
            "src/screens/Lobby.tsx": "export default () => <p>lobby</p>;\n",
            "src/screens/Ticket.tsx": "export default () => <p>ticket</p>;\n",
        }
    )
    overlay = f"""\
[plugin:vite:import-analysis] Failed to resolve import "../screens/Tickets" from "src/nav/table.tsx". \
Does the file exist?
/srv/kiosk/src/nav/table.tsx:{line}:20
1  |  import {{ jsxDEV }} from "react/jsx-dev-runtime";
2  |  import Lobby from "../screens/Lobby";
3  |  import Tickets from "../screens/Tickets";
   |                       ^
    at TransformPluginContext.error (file:///srv/kiosk/node_modules/vite/dep-aaaa.js:100:16)
    at normalizeUrl (file:///srv/kiosk/node_modules/vite/dep-aaaa.js:200:23)
"""
    result = diagnose(root, overlay)
    assert frames(result) == [("src/nav/table.tsx", 2)]
    assert "../screens/Tickets" in details(result, "error")
    assert "src/screens/Ticket.tsx" in details(result, "cause")
    assert "changed" not in result["output"]
    assert "search_project" not in [call["tool"] for call in result["follow_ups"]]


def test_the_top_of_djangos_page_is_enough(project):
    page = """\
NoReverseMatch at /sailings/
Reverse for 'fares' not found. 'fares' is not a valid view function or pattern name.
Request Method:\tGET
Django Version:\t5.1
Exception Type:\tNoReverseMatch
Exception Value:\t
Reverse for 'fares' not found. 'fares' is not a valid view function or pattern name.
Exception Location:\t/env/site-packages/django/urls/resolvers.py, line 831, in _reverse_with_prefix

Error during template rendering

In template /srv/site/ferry/templates/ferry/shell.html, error at line 4
Reverse for 'fares' not found. 'fares' is not a valid view function or pattern name.
"""
    error = of_kind(diagnose(project(REAL_OUTPUTS["django-url-page"]["files"]), page), "error")[0]
    assert (error["name"], error["path"], error["line"]) == (
        "NoReverseMatch",
        "ferry/templates/ferry/shell.html",
        4,
    )
    assert "'fares'" in error["detail"]


def test_a_root_cause_gets_the_frames_that_it_shares(project):
    trace = """\
org.example.StartException: no start
\tat org.example.Boot.run(Boot.java:9) ~[boot.jar:1]
\tat shop.Main.main(Main.java:2)
Caused by: java.net.ConnectException: refused
\tat java.base/java.net.Socket.connect(Socket.java:633)
\t... 1 common frames omitted
"""
    cause = of_kind(diagnose(project({"src/shop/Main.java": "one\ntwo\n"}), trace), "cause")[0]
    assert (cause["name"], cause["path"], cause["line"]) == (
        "java.net.ConnectException",
        "src/shop/Main.java",
        2,
    )


def test_causes_that_are_listed_end_with_the_root(project):
    result = diagnose(
        project(), "Error: no start\n\nCaused by:\n    0: no settings\n    1: permission denied\n"
    )
    assert [one["detail"] for one in of_kind(result, "error")] == ["no start"]
    assert "permission denied" in details(result, "cause")


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("@/lib/crat", "the closest is src/lib/cart.ts"),
        ("@/lib/cart", "the alias is not set up"),
        ("./lib/Cart", "`./lib/cart`"),
        ("./lib/cart.ts", "exists now"),
        ("./lgo.svg?url", "`./logo.svg`"),
    ],
)
def test_an_import_through_an_alias_or_of_another_kind_of_file(project, written, words):
    root = project(
        {"src/a.ts": f'\nimport x from "{written}"\n', "src/lib/cart.ts": "", "src/logo.svg": "<svg/>"}
    )
    result = diagnose(root, f'Failed to resolve import "{written}" from "src/a.ts". Does the file exist?')
    assert frames(result) == [("src/a.ts", 2)]
    assert words in details(result, "cause")


DECLARED = {"package.json": json.dumps({"dependencies": {"express": "^4"}}, indent=1)}
INSTALLED = {"node_modules/express/package.json": '{"version": "4.1.0"}'}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "neither installed nor declared"),
        (DECLARED, "declares `express`, but it is not installed; run `npm install`;"),
        (DECLARED | INSTALLED, "declares `express`, and it is installed"),
        ({"package.json": "{}"} | INSTALLED, "is not declared, but it is installed"),
    ],
)
def test_a_missing_package_that_nothing_bears_out(project, files, words):
    root = project({"post.js": "const express = true // next day\n", **files})
    result = diagnose(root, "Error: Cannot find module 'express'")
    assert words in details(result, "cause")
    assert "no import of it was found" in details(result, "cause")
    assert frames(result) == []
    assert {piece["path"] for piece in result["evidence"]} <= {"package.json"}
    assert "search_project" not in [call["tool"] for call in result["follow_ups"]]


@pytest.mark.parametrize(
    ("text", "place"),
    [("Error: Cannot find module 'express'", ("web.js", 2)), ("No module named 'express'", ("web.py", 1))],
)
def test_a_missing_package_is_placed_at_its_import(project, text, place):
    root = project(
        {"a.js": "// express\n", "web.js": "\nconst e = require('express')\n", "web.py": "import express\n"}
    )
    assert frames(diagnose(root, text.replace("No mod", "ModuleNotFoundError: No mod"))) == [place]
