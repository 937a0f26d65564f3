import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support.editing import BUGGY, CALC, HALF, MENDED, RIGHT, levy, use_this_python
from support.scripted import ScriptedModel
from support.web import button, finish, say

pytestmark = pytest.mark.integration


@pytest.fixture
def root(project, tmp_path_factory, monkeypatch):
    use_this_python(tmp_path_factory.mktemp("programs"), monkeypatch)
    return project(CALC)


def test_an_edit_is_applied_once_from_two_tabs_and_undone(page, root, ollama):
    ollama.model = ScriptedModel(draft=[levy("0"), RIGHT])
    say(page, "/fix")
    expect(page.locator(".approval")).to_contain_text("code that the model wrote")
    button(page, "Run once").click()
    expect(page.locator(".attempt").first).to_contain_text("Attempt 1, calc.py:1-4 levy: the check failed")
    turn = finish(page)
    expect(turn.locator(".edit .hljs-addition")).to_have_text("+    return amount // 5")
    expect(turn.locator(".edit .badge")).to_have_text("proved")
    expect(page.locator('.taken[data-edge="check propose"]')).to_have_count(1)
    assert (root / "calc.py").read_text() == BUGGY + HALF

    second = page.context.new_page()
    second.goto(page.url)
    expect(button(second, "Apply")).to_be_enabled()
    button(page, "Discard").click()
    expect(page.locator(".standing")).to_have_text("Discarded")
    button(page, "Apply").dblclick()
    expect(page.locator(".standing")).to_have_text("Applied")
    button(second, "Apply").click()
    expect(second.locator(".edit")).to_contain_text("already applied")
    assert (root / "calc.py").read_text() == MENDED + HALF

    page.reload()
    expect(button(page, "Undo edit")).to_be_enabled()
    assert Axe().run(page).violations_count == 0
    button(page, "Undo edit").click()
    expect(page.locator(".standing")).to_have_text("Undone")
    assert (root / "calc.py").read_text() == BUGGY + HALF
