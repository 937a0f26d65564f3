"""The page in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from handrail.graph.agent import Agent
from handrail.graph.mermaid import edges
from handrail.graph.wiring import EDITING
from handrail.models import address
from support.mock_ollama import MockServer
from support.model_servers import closed_address, wait_until
from support.scripted import ScriptedModel
from support.shop import ANSWER, QUESTION, WRONG
from support.terminal import PATIENCE
from support.web import button, finish, say, serving

pytestmark = pytest.mark.integration


def test_ask_unfold_a_call_open_a_source_and_look_into_a_node(page):
    assert "token" not in page.url
    editing = {node.__name__ for node in EDITING}
    expect(page.locator(".edge")).to_have_count(sum(editing.isdisjoint(edge[:2]) for edge in edges()))
    say(page, QUESTION)
    turn = finish(page)
    expect(turn.locator(".answer")).to_contain_text(ANSWER)
    expect(turn.locator(".status")).to_have_text("grounded")
    expect(turn.locator(".plan")).to_contain_text("conf/cache.toml")
    turn.locator(".call summary").first.click()
    expect(turn.locator(".call").first).to_contain_text("port = 6380")
    button(page, "conf/cache.toml:2").click()
    expect(page.locator("dialog .numbers .current")).to_have_text("2")
    expect(page.locator("dialog .hljs-number")).to_have_text("6380")
    page.keyboard.press("Escape")
    page.locator("[data-node=draft]").click()
    expect(page.locator(".visit .prompt")).to_contain_text("port = 6380")
    expect(page.locator(".visit")).to_contain_text(
        re.compile(r"1 model call · \d+ tokens in, \d+ out · [\d.]+ m?s")
    )
    expect(page.locator(".visit .reply")).to_have_text(ANSWER)


def test_a_draft_streams_through_a_reload_and_a_dropped_connection(page, ollama, held_reply):
    say(page, QUESTION)
    for _ in range(2):
        expect(page.locator(".draft")).to_contain_text(WRONG)
        expect(page.locator(".node.current")).to_have_text("draft")
        page.reload()
    expect(page.locator(".draft")).to_contain_text(WRONG)
    page.route("**/api/**", lambda route: route.abort())
    held_reply.set()
    expect(page.get_by_role("alert")).to_contain_text("The connection is lost")
    page.unroute("**/api/**")
    turn = finish(page)
    expect(turn.locator(".answer")).to_contain_text(ANSWER)
    expect(turn).not_to_contain_text("9999")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(page.locator("[data-node=review]")).to_contain_text("2/7")
    expect(page.locator('.taken[data-edge="review draft"]')).to_have_count(1)
    expect(page.locator('.taken[data-edge="select_tool approve"]')).to_have_count(0)
    assert len(ollama.model.prompts("draft")) == 2


def test_approve_after_a_reload_and_decline_from_a_second_tab(page, root):
    say(page, "/mark")
    expect(page.locator(".approval pre")).to_have_text("echo x >> marks")
    page.reload()
    button(page, "Run once").dblclick()
    expect(finish(page).locator(".findings")).to_contain_text("exit code 0")
    second = page.context.new_page()
    second.goto(page.url)
    finish(second)
    say(page, "/mark")
    button(second, "Decline").click()
    for tab in (second, page):
        expect(finish(tab, 2).locator(".findings")).to_contain_text("not run")
    assert (root / "marks").read_text() == "x\n"


def test_stop_a_reply_continue_it_and_stop_a_command(page, root, held_reply):
    say(page, QUESTION)
    expect(page.locator(".draft")).to_be_visible()
    button(page, "Stop").click()
    expect(finish(page).locator(".status")).to_have_text("cancelled")
    button(page, "Continue").click()
    expect(page.locator(".answer")).to_contain_text(ANSWER)
    say(page, "/nap")
    button(page, "Run once").click()
    wait_until((root / "napping").exists, PATIENCE)
    button(page, "Stop").click()
    expect(finish(page, 2).locator(".status")).to_have_text("cancelled")
    button(page, "Step back").click()
    expect(page.locator(".visit")).to_contain_text("cut off here")


def test_search_replay_verify_and_fork_a_terminals_session(page, root, ollama):
    with Agent(root, chat_model=ScriptedModel(draft=[WRONG, ANSWER, "Hello."])) as terminal:
        nodes = terminal.ask(QUESTION)["nodes"]
        terminal.ask("Hi, zebra")
        terminal.reset()
        terminal.ask("hello")
    expect(page.locator("#session-list a")).to_have_count(2)
    page.get_by_label("Search sessions").fill("zebra")
    expect(page.locator("#session-list a")).to_have_count(1)
    page.locator("#session-list a").click()
    finish(page, 2)
    button(page, "Replay").first.click()
    for position, node in enumerate(nodes[:-1]):
        expect(page.locator(".node.current")).to_have_attribute("data-node", node)
        expect(page.locator(".visit h2")).to_contain_text(f"{position + 1}. {node}")
        expect(page.locator(".card")).to_have_count(nodes[: position + 1].count("draft"))
        expect(page.locator(".answer:visible")).to_have_count(0)
        page.keyboard.press("ArrowRight")
    expect(page.locator(".answer:visible")).to_contain_text(ANSWER)
    rejected, passed = page.locator(".card").all()
    expect(rejected).to_contain_text(re.compile(f"{WRONG}.*RETRY.*9999", re.DOTALL))
    assert rejected.bounding_box()["y"] == passed.bounding_box()["y"]
    button(page, "Verify").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 turns. Paths and answers match.")
    page.keyboard.press("Escape")
    assert not ollama.bodies("/api/chat")
    parent = page.url
    button(page, "Fork at turn 1").click()
    page.wait_for_url(lambda url: url != parent)
    expect(page.locator(".turn")).to_have_count(1)
    page.get_by_label("Model", exact=True).select_option("other:3b")
    say(page, QUESTION)
    finish(page, 2)
    assert ollama.bodies("/api/chat")[-1]["model"] == "other:3b"


def test_verify_shows_where_a_changed_graph_leaves_the_record(page, monkeypatch):
    say(page, QUESTION)
    finish(page)
    monkeypatch.setattr("handrail.nodes.finish.describe_findings", lambda _: "Changed.")
    button(page, "Verify").click()
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile("Turn 1 differs at finish.*Changed", re.DOTALL)
    )


def test_markup_from_a_file_the_model_and_the_user_stays_text(page, root, ollama):
    with MockServer() as images:
        markup = (
            f'<img src="{images.url}/a" onerror="alert(1)"><script>alert(2)</script> ![b]({images.url}/b)'
        )
        prose = f"{markup} [c](javascript:alert(3)) __init__.py f(*args, **kwargs) handlers[name](event)"
        (root / "page.html").write_text(f"title = {markup}\n")
        code = "```html\n<b>bold</b>\n```\n\n| a | b |\n|:-|-:|\n| int | str | None |"
        ollama.model = ScriptedModel(draft=[f"The title is {markup}", f"{prose}\n\n{code}"])
        say(page, "What is the title in page.html?")
        turn = finish(page)
        turn.locator(".call summary").first.click()
        expect(turn.locator(".call").first).to_contain_text(markup)
        page.locator("[data-node=draft]").click()
        expect(page.locator(".visit .prompt").first).to_contain_text(markup)
        button(page, "page.html:1").click()
        expect(page.get_by_role("dialog")).to_contain_text(markup)
        page.keyboard.press("Escape")
        say(page, "Hi <i>there</i>")
        turn = finish(page, 2)
        expect(turn.locator(".question")).to_have_text("Hi <i>there</i>")
        for text in (prose, "<b>bold</b>", "None"):
            expect(turn).to_contain_text(text)
        expect(turn.locator(".hljs-name").first).to_have_text("b")
        expect(page.locator("body :is(script, b, i, img:not(h1 img), a[href^=javascript])")).to_have_count(0)
        assert images.received == []


def test_a_whole_turn_by_keyboard_at_400_pixels_in_both_themes(page, root):
    page.set_viewport_size({"width": 400, "height": 750})
    page.keyboard.type("/mark\n")
    expect(page.locator(".approval")).to_be_focused()
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    assert (root / "marks").read_text() == ""
    page.keyboard.press("Enter")
    finish(page)
    assert (root / "marks").read_text() == "x\n"
    for pane, shown in (("Sessions", "#search"), ("Chat", ".findings"), ("Graph", "#graph")):
        button(page, pane).press("Enter")
        box = page.locator(shown).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 400
    page.locator("[data-node=approve]").press("Enter")
    expect(page.locator(".visit")).to_contain_text("Answered: Run once")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")
    page.get_by_label("Switch between light and dark").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_errors_say_what_to_do_and_keep_the_message(blank, root):
    with closed_address() as down, serving(root, base_url=down) as server:
        blank.goto(server.url.partition("?")[0])
        expect(blank.get_by_role("alert")).to_contain_text("Open the address that")
        blank.goto(server.url + "#session=unknown")
        expect(blank.get_by_role("alert")).to_contain_text("There is no session unknown")
        button(blank, "New session").click()
        say(blank, "x" * 200_001)
        expect(blank.get_by_role("alert")).to_contain_text("over the limit")
        assert len(blank.get_by_label("Message", exact=True).input_value()) == 200_001
        say(blank, "hi")
        expect(finish(blank).locator(".answer")).to_contain_text(down)


def test_a_message_that_is_sent_while_the_page_loads_is_answered(blank, server):
    held = []
    blank.route(re.compile("/setup"), lambda route: held.append(route))
    blank.goto(server.url)
    say(blank, QUESTION)
    while not held:
        blank.wait_for_timeout(20)
    held[0].continue_()
    expect(blank.locator(".answer")).to_contain_text("6380")


def test_the_real_starter_model(blank, root, monkeypatch):
    with closed_address() as nobody, serving(root, model="starter", seed=1) as server:
        monkeypatch.setattr(address, "DEFAULT_URL", nobody)
        blank.goto(server.url)
        expect(blank.locator("#model")).to_contain_text("starter")
        say(blank, QUESTION)
        # The first run downloads and imports the model.
        # So small a model's review of its own answer is a toss-up.
        expect(blank.locator(".status")).to_have_text(re.compile("grounded|unconfirmed"), timeout=900_000)
        expect(blank.locator(".answer")).to_contain_text("6380")
        expect(blank.locator(".turn footer")).to_contain_text(re.compile(r"\d model call"))
