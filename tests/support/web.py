"""The real web server on loopback, and a browser."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from handrail.core.settings import load_settings
from handrail.tools.workspace import Workspace
from handrail.web.server import WebServer
from support.terminal import PATIENCE


@contextmanager
def serving(root, port=0, **settings):
    with WebServer(Workspace(root), load_settings(**settings), port) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "These tests drive Chromium. On Debian: apt-get install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def tab_in(browser):
    """A script error or a breach of the content security policy fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
        yield context.new_page()
    assert faults == []


def message_box(page):
    return page.get_by_label("Message", exact=True)


def say(page, text):
    message_box(page).fill(text)
    page.keyboard.press("Enter")


def finish(page, turn=1):
    expect(page.locator(".turn .status")).to_have_count(turn)
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    return page.locator(".turn").last


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_session(page, name, turns=1):
    page.locator(f'#session-list a[href="#session={name}"]').click()
    return finish(page, turns)
