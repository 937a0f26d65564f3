"""The page when something is stopped, deleted, restarted or clicked twice."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from handrail.cli.main import handrail
from handrail.graph.agent import Agent
from handrail.models import client
from support.agents import chatty, reports
from support.model_servers import wait_until
from support.scripted import ScriptedModel
from support.shop import ANSWER, QUESTION
from support.terminal import PATIENCE
from support.web import button, finish, message_box, open_session, say, serving

pytestmark = pytest.mark.integration


def terminal(*args):
    return CliRunner().invoke(handrail, args, catch_exceptions=False).stdout


def session_of(page):
    return page.locator("#about h2").inner_text()


def test_a_stopped_command_stays_stopped_after_continue_and_decline(page, root):
    say(page, "/nap")
    button(page, "Run once").click()
    expect(message_box(page)).to_be_focused()
    wait_until((root / "napping").exists, PATIENCE)
    button(page, "Stop").click()
    stopped = page.locator(".turn .call", has_text="touch napping").first
    expect(finish(page)).to_contain_text("started, then stopped")
    button(page, "Continue").click()
    expect(button(page, "Decline")).to_be_enabled()
    expect(stopped).to_contain_text("started, then stopped")
    button(page, "Decline").click()
    expect(page.locator(".findings")).to_contain_text("started, then stopped; not run again")
    page.reload()
    expect(stopped).to_contain_text("started, then stopped")
    assert "Started, then stopped: run_command" in terminal("replay", session_of(page))


def test_a_double_click_is_one_action_and_a_declined_command_has_not_failed(page):
    message_box(page).fill("/mark")
    button(page, "Send").dblclick(delay=100)
    button(page, "Decline").dblclick(delay=100)
    turn = finish(page)
    expect(turn.locator(".call .badge")).to_have_text("not run")
    expect(turn.locator(".bad")).to_have_count(0)
    expect(turn).not_to_contain_text(re.compile("--commands|cancelled"))
    expect(page.get_by_role("alert")).to_be_empty()
    button(page, "Fork at turn 1").dblclick(delay=150)
    expect(page.locator("#notice")).to_contain_text("a new fork")
    finish(page)
    assert len(terminal("sessions").splitlines()) == 3


def test_nothing_runs_in_a_session_that_the_terminal_deleted(page, tmp_path):
    (tmp_path / "other").mkdir()
    with chatty(tmp_path / "other", session="s") as agent:
        agent.ask("Hello")
    open_session(page, "s")
    terminal("sessions", "delete", "s", "--yes")
    say(page, QUESTION)
    expect(page.get_by_role("alert")).to_contain_text(
        "Session s was deleted or renamed, so nothing was sent."
    )
    expect(message_box(page)).to_have_value(QUESTION)
    assert terminal("sessions", "--json").strip() == "[]"
    button(page, "Start a new one").click()
    expect(page.locator("#project")).to_have_text("project")


@pytest.mark.parametrize("arrives", [False, True])
def test_a_message_sent_while_the_server_is_away_is_sent_or_back_in_the_box(page, arrives):
    lost = []
    page.route("**/api/ask", lambda route: (arrives and route.fetch(), route.abort(), lost.append(route)))
    say(page, QUESTION)
    while not lost:
        page.wait_for_timeout(20)
    page.reload()
    expect(page.locator("#model")).to_contain_text("scripted")
    expect(message_box(page)).to_have_value("" if arrives else QUESTION)
    expect(page.locator("#session-list a")).to_have_count(int(arrives))


def test_an_old_tab_says_what_to_open_and_recovers_after_a_restart(blank, root, ollama):
    alert = blank.get_by_role("alert")
    with serving(root, base_url=ollama.url) as old:
        blank.goto(old.url)
        say(blank, "/mark")
        expect(button(blank, "Decline")).to_be_enabled()
    expect(alert).to_contain_text("start it and open the address")
    expect(alert.locator("code")).to_have_text("handrail web")
    with serving(root, urlsplit(old.url).port, base_url=ollama.url) as new:
        reloaded = blank.context.new_page()
        reloaded.goto(blank.url)
        for tab in (blank, reloaded):
            expect(tab.get_by_role("alert")).to_contain_text("Open the address that handrail web printed")
        for address in (new.url, old.url):
            other = blank.context.new_page()
            other.goto(address)
            expect(other.locator("#session-list a")).to_have_count(1)
        for tab in (reloaded, blank):
            tab.bring_to_front()
            expect(finish(tab).locator(".status")).to_have_text("cancelled")
            expect(tab.get_by_role("alert")).to_be_empty()
        say(blank, QUESTION)
        expect(finish(blank, 2)).to_contain_text(ANSWER)


def test_the_theme_outlasts_a_restart_on_another_port(page, root):
    page.get_by_label("Switch between light and dark").click()
    with serving(root) as other:
        page.goto(other.url)
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_a_turn_that_runs_in_a_terminal_is_running(page, root):
    go_on = threading.Event()
    model = ScriptedModel(draft=lambda _: go_on.wait(PATIENCE) and ANSWER)
    with Agent(root, session="s", chat_model=model) as agent, ThreadPoolExecutor() as pool:
        pool.submit(agent.ask, QUESTION)
        try:
            expect(page.locator("#session-list")).to_contain_text("running")
            expect(open_session(page, "s").locator(".status")).to_have_text("running")
            expect(button(page, "Fork at turn 1")).to_be_disabled()
            assert "Answer (running)" in terminal("replay", "s")
        finally:
            go_on.set()
    expect(page.locator(".turn .status")).to_have_text("grounded")


def test_a_model_server_that_fails_and_one_that_hangs(page, ollama, monkeypatch):
    real = ollama.routes["/api/chat"]
    ollama.routes["/api/chat"] = lambda exchange: exchange.reply({"error": "out of memory"}, 500)
    say(page, QUESTION)
    expect(finish(page).locator(".answer")).to_contain_text("out of memory")

    monkeypatch.setattr(client, "NOTICE_SECONDS", 0)
    ollama.routes["/api/chat"] = lambda exchange: exchange.pause()
    button(page, "Continue").click()
    expect(page.locator(".progress")).to_contain_text("to load")
    button(page, "Stop").click()
    expect(page.locator(".turn .status")).to_have_text("cancelled")
    expect(page.locator(".turn footer")).to_contain_text(re.compile(r"\d model call"))

    ollama.routes["/api/chat"] = real
    button(page, "Continue").click()
    expect(page.locator(".answer")).to_contain_text(ANSWER)
    assert len(reports(session_of(page))) == 1


def test_the_loading_notice_goes_when_the_model_writes(page, ollama, held_reply, monkeypatch):
    loaded, real = threading.Event(), ollama.routes["/api/chat"]
    ollama.routes["/api/chat"] = lambda exchange: loaded.wait(PATIENCE) and real(exchange)
    monkeypatch.setattr(client, "NOTICE_SECONDS", 0)
    say(page, QUESTION)
    expect(page.locator(".turn")).to_contain_text("to load")
    loaded.set()
    expect(page.locator(".draft")).to_be_visible()
    expect(page.locator(".turn")).not_to_contain_text("to load")
    held_reply.set()
