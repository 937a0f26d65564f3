"""Tidying sessions on the page, and the chat's commands there."""

import pytest
from playwright.sync_api import expect

from handrail.sessions.exporting import read_export
from handrail.sessions.renaming import rename_session
from support.agents import chatty, opened, records, reports
from support.shop import ANSWER, QUESTION
from support.web import button, finish, message_box, open_session, say

pytestmark = pytest.mark.integration


@pytest.fixture(autouse=True)
def stored(root):
    with chatty(root, ["Hello, zebra.", ANSWER], session="s", review="off") as agent:
        agent.ask("Hello")
        agent.ask(QUESTION)


def test_forks_show_their_name_parent_and_latest_question_and_search_covers_answers(page):
    open_session(page, "s", 2)
    names = ["s"]
    for _ in range(4):
        button(page, "Fork at turn 2").click()
        expect(page.locator("#notice")).to_contain_text(f"a new fork of {names[-1]} at turn 2")
        expect(page.locator("#about")).to_contain_text(f"fork of {names[-1]}{QUESTION}")
        names.append(page.locator("#about h2").inner_text())
        expect(page.locator("#session-list [aria-current]")).to_contain_text(
            f"{QUESTION}{names[-1]} · fork of {names[-2]}"
        )
    for words, found in (("giraffe", 0), ("zebra", 5)):
        page.get_by_label("Search sessions").fill(words)
        expect(page.locator("#session-list a")).to_have_count(found)


def test_copy_rename_export_and_delete(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(open_session(page, "s", 2), "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == ANSWER

    button(page, "Rename").click()
    page.keyboard.type("x" * 101 + "\n")
    expect(page.get_by_role("dialog")).to_contain_text("1 to 100 characters")
    page.get_by_label("Name", exact=True).fill("<b>cache</b> & #1")
    page.keyboard.press("Enter")
    expect(page.locator("#about h2")).to_have_text("<b>cache</b> & #1")
    with opened() as database:
        rename_session(database, "<b>cache</b> & #1", "notes")
    expect(page.locator("#about h2")).to_have_text("notes")

    saved = {}
    for kind in ("Markdown", "JSON"):
        button(page, "Export").click()
        with page.expect_download() as download:
            button(page, kind).click()
        saved[download.value.suggested_filename] = download.value.path()
    assert ANSWER in saved["notes.md"].read_text()
    assert len(read_export(saved["notes.json"])["turns"]) == 2

    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.locator("#notice")).to_contain_text("Session notes was deleted.")
    expect(page.locator("#session-list a")).to_have_count(0)


def test_retry_and_undo_move_to_forks(page):
    open_session(page, "s", 2)
    button(page, "Retry").click()
    expect(page.locator("#about")).to_contain_text("fork of s")
    expect(finish(page, 2).locator(".status")).to_have_text("grounded")
    retried = page.locator("#about h2").inner_text()
    say(page, "/undo")
    expect(page.locator("#about")).to_contain_text(f"fork of {retried}")
    expect(page.locator(".turn")).to_have_count(1)
    expect(message_box(page)).to_have_value(QUESTION)
    assert [turn["status"] for turn in reports("s")][1:] == ["unchecked"]


def test_a_file_is_pinned_before_the_first_message_and_let_go(page):
    say(page, "/pin missing.txt")
    expect(page.get_by_role("alert")).to_contain_text("Cannot pin it")
    button(page, "Pin a file").click()
    page.keyboard.type("conf/cache.toml\n")
    expect(page.locator("#pins code")).to_have_text("conf/cache.toml")
    say(page, "Which port?")
    finish(page)
    (record,) = records(page.locator("#about h2").inner_text())
    assert record["entries"]["start"]["pins"] == ["conf/cache.toml"]
    button(page, "Unpin conf/cache.toml").click()
    expect(page.locator("#pins li")).to_have_count(0)
