import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.approvals import decline
from handrail.tools.commands.visible import spell_out
from handrail.tools.tool import function_tool
from handrail.tools.toolbox import Toolbox
from support.commands import command, toolbox_for


def request_for(root, text):
    return toolbox_for(root).permission(command(text))["request"]


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.mark.parametrize(
    ("policy", "answer", "asked", "ran"),
    [
        ("ask", "once", True, True),
        ("ask", "session", True, True),
        ("ask", "no", True, False),
        ("never", "once", False, False),
        ("always", "no", False, True),
    ],
)
def test_the_policy_decides(project, policy, answer, asked, ran):
    root, requests = project(), []
    result = toolbox_for(root, commands=policy).run_permitted(
        command("touch m"), lambda request: requests.append(request["action"]) or answer
    )
    assert requests == (["touch m"] if asked else [])
    assert (root / "m").exists() == ran
    assert result["findings"][0]["detail"].startswith("passed" if ran else "not run")


def test_reading_needs_no_approval(project):
    call = {"tool": "get_current_time", "args": {}, "reason": ""}
    assert toolbox_for(project(), commands="never").run_permitted(call, decline)["ok"]


def test_an_outside_tool_is_asked_about_even_under_the_sandbox_policy(project):
    def send(context, to: str):
        """Send a message."""

    context = toolbox_for(project(), commands="sandbox").context
    toolbox = Toolbox(context, [function_tool(send, side_effect=True)])
    permission = toolbox.permission({"tool": "send", "args": {"to": "a\u202eb"}, "reason": ""})
    assert permission["decision"] == "ask"
    assert permission["request"]["action"] == 'send {"to": "a⟨U+202E⟩b"}'
    assert not permission["request"]["can_sandbox"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("touch m #\rls", "touch m #⟨return⟩ls"),
        ("ls\ntouch m", "ls⟨newline⟩touch m"),
        ("touch m \x1b[2Kls", "touch m ⟨U+001B⟩[2Kls"),
        ("ls \u202em hcuot", "ls ⟨U+202E⟩m hcuot"),
        ("l\u200bs\u00a0\u3164\ufe0f\U000e0041", "l⟨U+200B⟩s⟨U+00A0⟩⟨U+3164⟩⟨U+FE0F⟩⟨U+E0041⟩"),
        ("ls" + " " * 300 + "; touch m", "ls⟨300 spaces⟩; touch m"),
        ("ls⟨newline⟩touch m", "ls⟨U+27E8⟩newline⟩touch m"),
    ],
)
def test_hidden_characters_are_spelled_out(project, text, shown):
    request = request_for(project(), text)
    assert request["action"] == shown
    assert "hidden characters" in request["details"][0]


def test_a_look_alike_letter_is_named(project):
    assert "CYRILLIC SMALL LETTER A" in request_for(project(), "./c\u0430t x")["details"][0]


@given(st.lists(st.sampled_from(["⟨", "⟩", "newline", "U+27E8", "\n", " ", "     ", "5 spaces"])) | st.text())
def test_what_is_shown_is_printable_and_gives_the_command_back(pieces):
    text = "".join(pieces)
    first, *marked = spell_out(text).split("⟨")
    restored = first
    for name, _, rest in (piece.partition("⟩") for piece in marked):
        if name.endswith("spaces"):
            restored += " " * int(name.split()[0]) + rest
        else:
            restored += {"newline": "\n", "tab": "\t", "return": "\r"}.get(name) or chr(int(name[2:], 16))
            restored += rest
    assert restored == text
    assert not set(spell_out(text)) & set("\n\r\x1b\x9b\u202e")


@pytest.mark.parametrize(
    "text",
    [
        "npm test",
        "npm t",
        "CI=1 npm run --silent test -- -u",
        "yarn test",
        "ls&&pnpm test",
        "sh -c 'npm test'",
    ],
)
def test_an_approval_shows_a_script_with_its_hooks_and_the_scripts_it_calls(project, text):
    scripts = package(pretest="node setup.js", test="npm run unit", unit="jest && npm test", other="no")
    assert request_for(project({"package.json": "\ufeff" + scripts}), text)["details"] == [
        'package.json "pretest" runs: node setup.js',
        'package.json "test" runs: npm run unit',
        'package.json "unit" runs: jest && npm test',
    ]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("cd web && npm test", 'web/package.json "test" runs: vitest'),
        ("npm --prefix web test", 'web/package.json "test" runs: vitest'),
        ("npm test -w web", 'web/package.json "test" runs: vitest'),
        ("yarn workspace web test", 'web/package.json "test" runs: vitest'),
        ("npm ci", 'package.json "postinstall" runs: node fetch.js'),
        ("npm run all", 'package.json "lint:js" runs: eslint⟨return⟩ok'),
        ("make", 'Makefile "build" runs: @cc a.c'),
        ("make -j 2 check", "ci.sh runs: rm -r out"),
        ("bash ci.sh", "ci.sh runs: rm -r out"),
    ],
)
def test_an_approval_follows_folders_recipes_and_shell_files(project, text, line):
    root = project(
        {
            "package.json": package(
                postinstall="node fetch.js", all="run-s lint:*", **{"lint:js": "eslint\rok"}
            ),
            "web/package.json": package(test="vitest"),
            "Makefile": "CC := cc\n.PHONY: check\ncheck: build\n\t./ci.sh\n\nbuild:\n\t@cc a.c\n",
            "ci.sh": "#!/bin/sh\nrm -r out\n",
        }
    )
    assert line in request_for(root, text)["details"]


@pytest.mark.parametrize("manifest", ["{", "[]", '{"scripts": 3}', '{"scripts": {"build": null}}'])
def test_a_broken_manifest_still_gives_an_approval(project, manifest):
    assert request_for(project({"package.json": manifest}), "npm test 'open")["details"] == []


def test_a_secret_or_outside_file_is_not_shown_as_a_script(project, tmp_path):
    (tmp_path / "outside.sh").write_text("echo outside")
    root = project({".env": "TOKEN=abc"})
    assert request_for(root, ". ./.env; sh ../outside.sh")["details"] == []


def test_a_change_in_the_part_of_a_script_that_is_cut_off_changes_the_request(project):
    before = request_for(project({"package.json": package(test="x" * 900 + " a")}), "npm test")
    after = request_for(project({"package.json": package(test="x" * 900 + " b")}), "npm test")
    assert "more than is shown" in before["details"][-1]
    assert before["details"] != after["details"]
