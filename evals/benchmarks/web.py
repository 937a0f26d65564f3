"""How quickly the web page paints, and how it copes with a long session: `python -m evals.benchmarks.web`."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, Page

from handrail.graph.agent import Agent

from .instant import InstantModel

TURNS, LOADS, STEPS = 200, 5, 100
ANSWER = "The cache uses port **6380**. To read it:\n\n```python\nport = int(config['cache']['port'])\n```"
FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
NEXT_FRAME = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


def cost(page: Page, action: Callable[[], object], times: int = 1) -> str:
    """Each time, up to the frame that shows the result. CPU is that of the page's main thread."""
    session: Any = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    began = time.perf_counter()
    for _ in range(times):
        action()
        page.evaluate(NEXT_FRAME)
    wall = time.perf_counter() - began
    metrics = session.send("Performance.getMetrics")["metrics"]
    cpu = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
    session.detach()
    return f"{wall / times * 1000:6.0f} ms wall {cpu / times * 1000:6.1f} ms CPU"


def measure(browser: Browser, url: str) -> None:
    paints: list[float] = []
    for _ in range(LOADS):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url)
            while not (paint := page.evaluate(FIRST_PAINT)):
                page.evaluate(NEXT_FRAME)
            paints.append(paint)
    print(f"{f'First paint, median of {LOADS}':32}{median(paints):6.0f} ms wall")

    page = browser.new_page()
    page.goto(url)
    page.locator("#session-list a").wait_for()

    def open_session() -> None:
        page.locator("#session-list a").click()
        page.locator(f".turn:nth-child({TURNS}) .status").wait_for(timeout=120_000)

    print(f"{f'Opening {TURNS} turns':32}{cost(page, open_session)}")
    page.locator("#message").focus()
    print(f"{'A typed key':32}{cost(page, lambda: page.keyboard.press('a'), STEPS)}")
    page.locator("#scroller").hover()
    print(f"{'A turn of the wheel':32}{cost(page, lambda: page.mouse.wheel(0, -600), STEPS)}")
    page.locator("#slider").focus()
    print(f"{'A step of the slider':32}{cost(page, lambda: page.keyboard.press('ArrowLeft'), STEPS)}")


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
    web, mocks = import_module("support.web"), import_module("support.mock_ollama")
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
        os.environ["HANDRAIL_HOME"] = home
        Path(root, "cache.toml").write_text("[cache]\nport = 6380\n" + "# More settings may follow.\n" * 250)
        with Agent(root, chat_model=InstantModel(ANSWER), review="checks") as agent:
            for _ in range(TURNS):
                agent.ask("Which port does the cache use in cache.toml?")
        with (
            mocks.MockOllama() as ollama,
            web.serving(root, base_url=ollama.url) as server,
            web.chromium() as browser,
        ):
            measure(browser, server.url)


if __name__ == "__main__":
    main()
