"""Claims, sources, findings and the graph on the page."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from handrail.core.evidence import finding
from handrail.core.findings import describe_findings
from support.agents import chatty, restate
from support.repositories import commit, git, write
from support.scripted import ScriptedModel
from support.shop import ANSWER, CLAIMED, CRASH, QUESTION, TRACE, WRONG
from support.web import button, finish, open_session, say

pytestmark = pytest.mark.integration


@pytest.fixture
def turn(page, root):
    """An answer with every kind of part."""
    commit(
        root, {"app.py": "def connect(port):\n    if port:\n        return 7\n"}, "Connect\n\nFor the cache."
    )
    with chatty(root, ANSWER, session="s") as agent:
        report = agent.ask(QUESTION)
    findings = [
        finding("reference", "connect", "if port:", "app.py", 2),
        finding("possible_reference", "connect", "return 7", "app.py", 3),
        finding("commit", git(root, "rev-parse", "--short", "HEAD"), "2024-03-05 Connect"),
    ]
    answer = f"{describe_findings(findings)}\n\n{CLAIMED['answer']}"
    restate("s", **CLAIMED | {"findings": findings, "answer": answer, "tool_calls": report["tool_calls"]})
    return open_session(page, "s")


def test_a_marker_opens_its_lines_beside_the_answer(page, turn):
    expect(turn.locator(".answer")).to_have_text("The port is 6380. [1] It is never changed. doubted [2]")
    expect(turn.locator(".doubted")).to_have_text("It is never changed.")
    expect(turn.locator(".sources .hljs-keyword").first).to_have_text("if")
    for marker, lines in (("[2] app.py:2", ["2", "3"]), ("[1] conf/cache.toml:2", ["2"])):
        button(turn, marker).click()
        expect(page.locator("dialog .current")).to_have_text(lines)
    answer, beside = turn.locator(".answer").bounding_box(), page.get_by_role("dialog").bounding_box()
    assert answer["x"] + answer["width"] <= beside["x"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(button(turn, "[1] conf/cache.toml:2")).to_be_focused()


def test_the_rows_of_uses_and_commits_open(page, turn):
    expect(turn.locator("table")).to_have_count(3)
    turn.get_by_role("row", name="return 7").click()
    expect(page.locator("dialog .current")).to_have_text("3")
    turn.get_by_role("row", name="2024-03-05").get_by_role("button").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile(r"Tester.*For the cache.*app\.py", re.DOTALL)
    )


def test_an_older_source_is_followed_through_an_edit(page, root, turn):
    write(root, {"conf/cache.toml": "# Ours\n\n[cache]\nport = 6380\n"})
    button(turn, "conf/cache.toml:2").click()
    expect(page.locator("dialog .current")).to_have_text("4")
    expect(page.get_by_role("dialog")).to_contain_text("line 2 is now line 4")


def test_findings_come_before_the_model_ends_and_no_place_breaks_in_its_number(page, root, held_reply):
    path = "src/a_rather_long_name/app.py"
    write(root, {path: CRASH["app.py"]})
    say(page, TRACE.replace("app.py", path))
    expect(page.locator(".findings")).to_contain_text("KeyError")
    expect(page.locator(".sources")).to_contain_text(path)
    expect(page.locator(".status")).to_have_count(0)
    held_reply.set()
    expect(finish(page).locator(".findings")).to_have_count(1)
    number = page.locator(".findings .place .whole", has_text=":816").first
    for width in range(1180, 1340, 4):
        page.set_viewport_size({"width": width, "height": 800})
        assert number.evaluate("(it) => it.getClientRects().length") == 1


def test_the_edge_that_ends_the_reviews_gives_the_true_reason(page, ollama):
    for number, (draft, reason) in enumerate([(WRONG, "gave up"), (ANSWER, "OK")], 1):
        ollama.model = ScriptedModel(draft=draft)
        say(page, QUESTION)
        finish(page, number)
        expect(page.locator('.taken[data-edge="review finish"]')).to_have_text(reason)


def test_the_slider_keeps_prompt_and_reply_in_view(page, ollama):
    ollama.model = ScriptedModel(draft=ANSWER + "\n\nThe port is 6380." * 30)
    say(page, QUESTION)
    button(finish(page), "Replay").click()
    while "draft" not in page.locator(".visit h2").inner_text().partition("→")[0]:
        before = page.locator(".visit h2").inner_text()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".visit h2")).not_to_have_text(before)
    for part in (".visit .prompt", ".visit .reply", ".node.current"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 1280), ("light", 400)])
def test_axe_finds_no_fault(page, turn, theme, width):
    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()

    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})
    expect(page.locator("#project")).to_be_in_viewport(ratio=1)
    assert page.locator("#project").evaluate(
        "(it) => it.scrollWidth <= it.clientWidth && it.checkVisibility()"
    )
    turn.locator(".call summary").first.click()
    check()
    for opener in ("[2] app.py:2", "Rename"):
        button(page, opener).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        check()
        page.keyboard.press("Escape")
    say(page, "/mark")
    expect(button(page, "Decline")).to_be_enabled()
    check()
    button(page, "Decline").click()
    button(finish(page, 2), "Replay").click()
    for pane in ("Sessions", "Graph") if width == 400 else ():
        button(page, pane).click()
        check()
    page.locator("[data-node=detect_skill]").click()
    expect(page.locator(".visit")).to_be_visible()
    check()
