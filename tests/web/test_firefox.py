"""The main jobs in a stock Firefox, which Playwright cannot drive."""

import shutil
from urllib.parse import urlsplit

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from support.model_servers import closed_address
from support.shop import ANSWER, QUESTION
from support.terminal import PATIENCE

pytestmark = pytest.mark.integration
NOT_YET = (
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementNotInteractableException,
    errors.ElementClickInterceptedException,
)


class Tab:
    def __init__(self, firefox):
        self.firefox = firefox

    def until(self, condition, what):
        return Wait(self.firefox, PATIENCE, ignored_exceptions=NOT_YET).until(condition, message=what)

    def find(self, selector, text=""):
        def shown(firefox):
            found = firefox.find_elements(By.CSS_SELECTOR, selector)
            return next((one for one in found if one.is_displayed() and text in one.text), None)

        return self.until(shown, f"{selector} {text}")

    def click(self, text, selector="button:enabled"):
        self.until(lambda _: self.find(selector, text).click() or True, text)

    def say(self, text):
        self.find("#message").send_keys(text + Keys.ENTER)


@pytest.fixture
def tab(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test drives Firefox. On Debian: apt-get install firefox-esr"
    with closed_address() as address:
        port = urlsplit(address).port
    folder = tmp_path_factory.mktemp("firefox")
    firefox = Marionette(bin=program, port=port, headless=True, gecko_log=str(folder), workspace=str(folder))
    try:
        firefox.start_session()
        firefox.set_window_rect(width=1280, height=900)
        yield Tab(firefox)
    finally:
        firefox.cleanup()


def test_ask_open_lines_approve_replay_verify_fork_rename_and_undo(server, root, tab):
    tab.firefox.navigate(server.url)
    tab.find("#welcome")
    tab.say(QUESTION)
    tab.find(".answer", ANSWER)
    tab.click("[1]")
    tab.find("dialog .current", "2")
    tab.click("Close")
    tab.say("/mark")
    tab.find(".approval")
    tab.firefox.refresh()
    tab.click("Run once")
    tab.find(".turn:nth-child(2) .status")
    tab.find(".findings", "exit code 0")
    assert (root / "marks").read_text() == "x\n"
    tab.click("Replay")
    tab.find(".visit h2", "1. detect_skill")
    tab.find("#slider").send_keys(Keys.ARROW_RIGHT)
    tab.find(".visit h2", "2. plan")
    tab.click("Verify")
    tab.find("dialog", "Paths and answers match")
    tab.click("Close")
    tab.click("Fork at turn 1")
    tab.find("#about", "fork of")
    tab.click("Rename")
    tab.find("dialog input").clear()
    tab.find("dialog input").send_keys("notes" + Keys.ENTER)
    tab.find("#about h2", "notes")
    tab.click("Undo")
    tab.find("#about", "fork of notes")
    assert tab.find("#message").get_property("value") == QUESTION
