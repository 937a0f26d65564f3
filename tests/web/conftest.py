import threading

import pytest
from playwright.sync_api import expect

from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel
from support.shop import ANSWER, SHOP, WRONG
from support.terminal import PATIENCE
from support.web import chromium, serving, tab_in

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def root(project):
    return project(SHOP)


@pytest.fixture
def ollama():
    with MockOllama(
        ScriptedModel(draft=ANSWER), models={"scripted:latest": {}, "other:3b": {"size": 1}}
    ) as mock:
        yield mock


@pytest.fixture
def server(root, ollama):
    with serving(root, base_url=ollama.url, review="checks") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def blank(browser):
    with tab_in(browser) as tab:
        yield tab


@pytest.fixture
def page(server, blank):
    blank.goto(server.url)
    expect(blank.locator("#model")).to_contain_text("scripted")
    return blank


@pytest.fixture
def held_reply(ollama):
    """The first draft is wrong, and does not end until the event is set."""
    go_on, real = threading.Event(), ollama.routes["/api/chat"]
    ollama.model = ScriptedModel(draft=[WRONG, ANSWER])

    def reply(exchange):
        send = exchange.send

        def hold_the_end(value):
            if value["done"] and len(ollama.model.prompts("draft")) == 1:
                ollama.routes["/api/chat"] = real
                while not go_on.is_set():
                    exchange.pause(0.05)
            send(value)

        exchange.send = hold_the_end
        real(exchange)

    ollama.routes["/api/chat"] = reply
    return go_on
